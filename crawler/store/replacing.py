"""Storing what a task gave in place of what it gave before, with the days on which each record was seen."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable

from crawler.records import Record
from menuset.files.text import encodable

# What makes a record the same one after its price, its description or its page has changed.
IDENTITY = (
    "iif(records.kind = 'Restaurant', json_extract(data, '$.key'),"
    " json_extract(data, '$.restaurant', '$.name', '$.dish', '$.source'))"
)
# A file's task changes with its time stamp, so a photo is compared by its bytes.
# Earlier formats lack the other two fields.
CONTENTS = (
    "SELECT json_remove(data, '$.task', '$.alt_text', '$.label_source'), photo_id, first_seen, last_seen"
    " FROM records LEFT JOIN tasks ON tasks.key = json_extract(data, '$.task')"
    " WHERE task = ? ORDER BY position"
)


def stored_form(record: Record) -> tuple[str, str]:
    return type(record).__name__, encodable(json.dumps(vars(record), ensure_ascii=False))


def replace_records(
    db: sqlite3.Connection,
    task: str,
    records: Iterable[tuple[str, str]],
    today: str,
    keeps_former: bool = False,
    is_local: bool = False,
) -> None:
    """`records` are kinds with their JSON.

    With `keeps_former`, those that the task no longer gives stay, at negative positions. With `is_local`,
    giving the same again is no new sighting, so that a snapshot does not change with the day.
    """
    before = _contents(db, task) if is_local else None
    query = f"SELECT {IDENTITY}, kind, data, first_seen, last_seen FROM records WHERE task = ?"
    former = db.execute(f"{query} ORDER BY position", (task,)).fetchall() if keeps_former else []
    remember_first_days(db, task)
    db.execute("DELETE FROM records WHERE task = ?", (task,))
    insert = "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)"
    db.executemany(insert, ((task, n, *record, today, today) for n, record in enumerate(records)))
    if former:
        given = {row[0] for row in db.execute(query, (task,))}
        left = [row[1:] for row in former if row[0] not in given]
        db.executemany(insert, ((task, n, *row) for n, row in enumerate(left, -len(left))))
    if before and (after := _contents(db, task)) and before[0] == after[0]:
        db.execute("UPDATE records SET first_seen = ?, last_seen = ? WHERE task = ?", (*before[1:], task))


def remember_first_days(db: sqlite3.Connection, task: str) -> None:
    """Call this before the task's records are deleted."""
    db.execute(
        f"INSERT INTO first_days SELECT {IDENTITY}, first_seen FROM records WHERE task = ?"
        " ON CONFLICT DO UPDATE SET day = excluded.day WHERE excluded.day < day",
        (task,),
    )


def _contents(db: sqlite3.Connection, task: str) -> tuple[bytes, str, str] | None:
    digest, days = hashlib.sha256(), None
    for data, photo_id, *found in db.execute(CONTENTS, (task,)):
        digest.update(f"{data}{photo_id}".encode())
        days = found
    return (digest.digest(), days[0], days[1]) if days else None
