"""Looking at each file of a camera roll once, and remembering what it showed."""

import json
import os
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from crawler.imports.listing import SYSTEM_FOLDERS
from crawler.imports.photo_files import PHOTO_SUFFIXES
from crawler.store.packs import MAX_PHOTO_BYTES, photo_id_of
from crawler.tasks import task_key
from curation.decoding import UnreadablePhotoError
from curation.report.thumbnails import thumbnail
from menuset.compute.cached_map import worker_count
from menuset.console import progress, say
from menuset.errors import UserError
from menuset.files.text import encodable
from recognition.encoder.base import Encoder
from recognition.food import not_food_probability
from recognition.journal.file_names import time_in_name
from recognition.prediction.metadata import photo_metadata

# Results under another name are made anew, so the number goes up when a `Shot` would change.
TABLE = "shots_1_{revision}"


@dataclass(frozen=True)
class Shot:
    """A photo of food. `time` is the wall clock where it was taken."""

    path: Path
    photo_id: str
    time: datetime
    time_source: str  # camera, name, name_date or file. With name_date, `time` is that day's midnight.
    point: tuple[float, float] | None
    embedding: np.ndarray

    @property
    def is_timed(self) -> bool:
        """Copying a folder gives all its files one time, and a bare date gives a whole day one."""
        return self.time_source in ("camera", "name")


@dataclass
class ScannedFolder:
    shots: list[Shot]
    thumbnails: dict[str, dict]  # By photo id.
    not_food: int = 0
    unreadable: int = 0
    new: int = 0


def table_of(encoder: Encoder) -> str:
    return TABLE.format(revision=encoder.identity["revision"][:12])


def scan_folder(folder: Path, memory: Path, encoder: Encoder) -> ScannedFolder:
    table = table_of(encoder)
    encoder.load_for_photos()
    files = dict(_photo_files(folder))
    if not _is_sound(memory):
        memory.unlink()
    with closing(sqlite3.connect(memory, timeout=60)) as db:
        db.execute(f"CREATE TABLE IF NOT EXISTS {table} (file TEXT PRIMARY KEY, seen TEXT, embedding BLOB)")
        _forget_others(db, table, list(files))
        new = sorted(
            files.keys() - {key for (key,) in db.execute(f"SELECT file FROM {table}")}, key=files.__getitem__
        )
        pool = ThreadPoolExecutor(worker_count())
        try:
            with progress("journal", len(new)) as advance:
                for key, row in zip(new, pool.map(lambda key: _look(files[key], encoder), new), strict=True):
                    if row:
                        with db:
                            db.execute(f"REPLACE INTO {table} VALUES (?, ?, ?)", (key, *row))
                    advance()
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C should not wait for the other files.
        rows = {key: row for key, *row in db.execute(f"SELECT * FROM {table}") if key in files}
    scanned = ScannedFolder([], {}, unreadable=len(files) - len(rows), new=len(new))
    for key in sorted(rows, key=files.__getitem__):
        _add(scanned, files[key], json.loads(rows[key][0]), rows[key][1])
    return scanned


def _is_sound(memory: Path) -> bool:
    try:
        with closing(sqlite3.connect(memory, timeout=60)) as db:
            return db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    except sqlite3.OperationalError as error:  # Locked, or out of reach.
        raise UserError(f"cannot use {memory}: {error}") from error
    except sqlite3.DatabaseError:
        return False


def _forget_others(db: sqlite3.Connection, table: str, keys: list[str]) -> None:
    """A deleted photo's position and thumbnail go from the file's free pages too."""
    db.execute("PRAGMA secure_delete = ON")
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'shots_*' AND name != ?"
    with db:
        for (earlier,) in (tables := db.execute(query, (table,)).fetchall()):
            db.execute(f'DROP TABLE "{earlier}"')
        deleted = db.execute(
            f"DELETE FROM {table} WHERE file NOT IN (SELECT value FROM json_each(?)) OR NOT json_valid(seen)",
            (json.dumps(keys),),
        ).rowcount
    if tables or deleted:
        db.execute("VACUUM")


def _photo_files(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each photo, with a key that changes when the file does."""
    for parent, folders, names in os.walk(folder.resolve()):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in SYSTEM_FOLDERS]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            with suppress(OSError):
                if path.suffix.lower() in PHOTO_SUFFIXES and path.is_file():
                    found = path.stat()
                    yield task_key(path.name, found.st_size, found.st_mtime_ns, parent), path


def _look(path: Path, encoder: Encoder) -> tuple[str, bytes] | None:
    """What to remember of a file. Nothing, if it may be readable next time."""
    try:
        found = path.stat()
        content = path.read_bytes() if found.st_size <= MAX_PHOTO_BYTES else b""
    except OSError as error:
        say(f"Skipped {encodable(str(path))}: {error.strerror}.")
        return None
    try:
        embedding = encoder.embed_photos([content])[0].astype(np.float16)
    except UnreadablePhotoError:
        say(f"Skipped {encodable(str(path))}: not a photo, or a damaged or oversized one.")
        return json.dumps({"kind": "unreadable"}), b""
    if not_food_probability(embedding[None], encoder)[0] > 0.5:
        return json.dumps({"kind": "not_food"}), b""
    metadata, small = photo_metadata(content), thumbnail(content)
    time = metadata.taken or datetime.fromtimestamp(found.st_mtime)
    seen = {
        "kind": "food",
        "photo_id": photo_id_of(content),
        "time": time.replace(tzinfo=None).isoformat(timespec="seconds"),
        "time_source": "camera" if metadata.taken else "file",
        "point": metadata.point,
        "thumbnail": small and asdict(small),
    }
    return json.dumps(seen), embedding.tobytes()


def _when(path: Path, seen: dict) -> tuple[datetime, str]:
    """The name is read on every run, so that a form newly understood needs no new look at the photo."""
    if seen["time_source"] == "camera" or not (named := time_in_name(path.name)):
        return datetime.fromisoformat(seen["time"]), seen["time_source"]
    if isinstance(named, datetime):
        return named, "name"
    return datetime(named.year, named.month, named.day), "name_date"


def _add(scanned: ScannedFolder, path: Path, seen: dict, embedding: bytes) -> None:
    scanned.not_food += seen["kind"] == "not_food"
    scanned.unreadable += seen["kind"] == "unreadable"
    if seen["kind"] == "food" and seen["photo_id"] not in scanned.thumbnails:
        scanned.thumbnails[seen["photo_id"]] = seen["thumbnail"]
        point = seen["point"] and tuple(seen["point"])
        vector = np.frombuffer(embedding, np.float16)
        scanned.shots.append(Shot(path, seen["photo_id"], *_when(path, seen), point, vector))
