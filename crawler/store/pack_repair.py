"""Forgetting the photos that a damaged pack has lost, so that they are imported or fetched again."""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path

from crawler.store.packs import CHECKED, pack_path, photo_id_of
from menuset.console import say
from menuset.files.atomic import atomic_file


def forget_damaged_photos(db: sqlite3.Connection, folder: Path) -> None:
    """Reads only the packs that changed since `note_checked`, or all once a reader has met damage."""
    checked, stamps = {}, _stamps(folder)
    with suppress(OSError, ValueError, TypeError):
        checked = dict(json.loads((folder / CHECKED).read_bytes()))
    lost = []
    for (number,) in db.execute("SELECT DISTINCT pack FROM photos").fetchall():
        path = pack_path(folder, number)
        query = "SELECT photo_id, offset, size FROM photos WHERE pack = ? ORDER BY offset"
        if path.name not in stamps:
            lost += [photo_id for photo_id, _, _ in db.execute(query, (number,))]
        elif stamps[path.name] != checked.get(path.name):
            with path.open("rb") as file:
                for photo_id, offset, size in db.execute(query, (number,)):
                    file.seek(offset)
                    if photo_id_of(file.read(size)) != photo_id:
                        lost.append(photo_id)
    if lost:
        say(f"{len(lost):,} photos in {folder} are damaged. Each is read again where its original is found.")
        among, ids = "WHERE photo_id IN (SELECT value FROM json_each(?))", (json.dumps(lost),)
        with db:
            db.execute(f"UPDATE tasks SET status = 'pending', photo_id = NULL {among}", ids)
            db.execute(f"DELETE FROM photos {among}", ids)


def note_checked(folder: Path) -> None:
    with suppress(OSError), atomic_file(folder / CHECKED) as scratch:  # On a full disk they are read again.
        scratch.write_text(json.dumps(_stamps(folder)))


def _stamps(folder: Path) -> dict[str, list[int]]:
    found = {path.name: path.stat() for path in folder.glob("*.pack")}
    return {name: [stat.st_size, stat.st_mtime_ns] for name, stat in found.items()}
