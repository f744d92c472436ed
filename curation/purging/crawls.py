"""What one crawl holds of the purged things, and removing it."""

import json
import sqlite3
from contextlib import closing

from crawler.store.crawl import DATABASE, Crawl
from crawler.store.erasing import AMONG, delete_tasks, zero_unused_bytes
from crawler.store.migration import migrate
from crawler.store.purged import Purged, dish_name, restaurant_key
from crawler.tasks import Task
from curation.purging.subjects import pages_of
from menuset.errors import UserError


class CrawlPurge:
    def __init__(self, crawl: Crawl, purged: Purged) -> None:
        self.folder = crawl.folder
        self.photos = {photo_id for photo_id, _ in crawl.places_of(purged.photos)}
        self.tasks: set[str] = set()
        self.records: list[tuple[str, int]] = []
        self.labels: set[str] = set()  # The restaurants and dishes, for people.
        # What the days of first sightings are filed under.
        self._keys: set[str] = set()
        self._dishes: set[tuple[str, str | None]] = set()
        self._sources: set[str] = set()
        for key, kind, url, context, photo_id in crawl.db.execute(
            "SELECT key, kind, url, context, photo_id FROM tasks"
        ):
            if photo_id in self.photos or purged.has_task(Task(kind, url, json.loads(context), key)):
                self.tasks.add(key)
                self._sources.add(url)
        self._find_records(crawl, purged)

    def _find_records(self, crawl: Crawl, purged: Purged) -> None:
        released, used = set(), set()
        for task, page, records in pages_of(crawl):
            for position, record in records.items():
                kind, fields = record
                if not (
                    task in self.tasks or fields.get("task") in self.tasks or purged.has_record(page, record)
                ):
                    used.add(fields.get("task"))
                    continue
                self.records.append((task, position))
                key = restaurant_key(record)
                if kind == "Photo":
                    released.add(fields["task"])
                    self._sources.add(fields["source"])
                elif kind == "Restaurant":
                    self._keys.add(key)
                    self.labels.add(f"restaurant {key}")
                else:
                    self._dishes.add((key, dish_name(record)))
                    if page.identity(key) not in purged.restaurants:
                        self.labels.add(f"dish {dish_name(record)} of {key}")
        self.tasks |= released - used

    def __bool__(self) -> bool:
        return bool(self.photos or self.tasks or self.records)

    def carry_out(self) -> None:
        """Also where nothing was found, since a killed purge may have deleted the rows and no more."""
        with closing(sqlite3.connect(self.folder / DATABASE, timeout=60)) as db:
            db.execute("PRAGMA secure_delete = ON")
            if self:
                for page in self.folder.glob("unparsable-*.html"):
                    page.unlink()
                self._delete_rows(db)
            zero_unused_bytes(db, self.folder)
            db.execute("VACUUM")
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise UserError(f"another program is reading {self.folder}; close it, and purge again")

    def _delete_rows(self, db: sqlite3.Connection) -> None:
        if db.execute("PRAGMA user_version").fetchone() == (1,):
            migrate(db)
        with db:
            db.executemany("DELETE FROM records WHERE task = ? AND position = ?", self.records)
            delete_tasks(db, self.tasks)
            db.execute(f"DELETE FROM photos WHERE photo_id {AMONG}", (json.dumps(list(self.photos)),))
            days = [row for row in db.execute("SELECT identity FROM first_days") if self._is_purged(row[0])]
            db.executemany("DELETE FROM first_days WHERE identity = ?", days)
            # A crawl with nothing left is still one that held something, and `collect` does not miss it.
            db.execute("REPLACE INTO first_days VALUES ('purged', NULL)")

    def _is_purged(self, identity: str) -> bool:
        if not identity.startswith("["):
            return identity in self._keys
        key, name, dish, source = json.loads(identity)
        return key in self._keys or (key, name or dish) in self._dishes or source in self._sources
