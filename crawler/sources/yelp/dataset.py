"""The Yelp Open Dataset: restaurants, and their food photos. A caption may be a dish's name."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from crawler.archives import DAMAGE
from crawler.errors import TaskError
from crawler.names import name_key
from crawler.names.captions import dish_name_in
from crawler.records import Dish, Photo, Record, Restaurant
from crawler.regions.typed import Region
from crawler.sources.yelp.archives import downloads_in, members
from crawler.store.packs import MAX_PHOTO_BYTES
from crawler.store.writer import CrawlWriter
from crawler.tasks import IMPORT, PHOTO, Task, TaskReason
from menuset.console import progress
from menuset.errors import UserError

BUSINESSES = "yelp_academic_dataset_business.json"
PHOTOS = "photos.json"
DOWNLOADS = {BUSINESSES: "Yelp-JSON.zip", PHOTOS: "Yelp-Photos.zip"}
LICENSE = "Yelp Dataset Terms of Use"
MAX_LINE_BYTES = 1 << 20


class OpenDataset:
    """Reads the two tables when it is made, so that a wrong path changes no crawl."""

    def __init__(self, paths: list[Path], region: Region | None) -> None:
        self.region = region
        self.downloads = [found for path in paths for found in downloads_in(path.expanduser())]
        self.restaurants: dict[str, Restaurant] = {}
        # Business, dish and caption by photo id.
        self.photos: dict[str, tuple[str, str | None, str | None]] = {}
        self._found_in: dict[str, Path] = {}
        # A download holds one table and gigabytes of other files, so each is left at its table at first.
        readers = [self._read_tables(path) for path in self.downloads]
        for reader in readers * len(DOWNLOADS):
            if len(self._found_in) < len(DOWNLOADS):
                next(reader, None)
        for table in sorted(DOWNLOADS.keys() - self._found_in.keys()):
            raise UserError(f"found no {table}; it is in {DOWNLOADS[table]}, so add that with --dataset")
        if not self.restaurants:
            raise UserError("the dataset has no restaurant" + (f" in {region.description}" if region else ""))

    def _read_tables(self, path: Path) -> Iterator[None]:
        with _reading(path), progress(f"looking through {path.name}", None) as advance:
            for name, open_file in members(path):
                advance()
                if name in DOWNLOADS and name not in self._found_in:
                    with open_file() as lines:
                        self._read_table(name, lines)
                    self._found_in[name] = path
                    yield

    def _read_table(self, name: str, lines: IO[bytes]) -> None:
        keep = self._keep_business if name == BUSINESSES else self._keep_photo
        for number, line in enumerate(iter(lambda: lines.readline(MAX_LINE_BYTES), b""), 1):
            try:
                if line.strip():
                    keep(json.loads(line))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
                raise UserError(f"line {number:,} of {name} is not a record of the Open Dataset") from error

    def _keep_business(self, row: dict[str, Any]) -> None:
        yelp_id, latitude, longitude = row["business_id"], row.get("latitude"), row.get("longitude")
        if "Restaurants" not in map(str.strip, (row["categories"] or "").split(",")):
            return
        if self.region and (
            latitude is None
            or longitude is None
            or not self.region.contains(latitude, longitude, row["state"])
        ):
            return
        address = ", ".join(filter(None, map(row.get, ("address", "city", "state", "postal_code"))))
        self.restaurants[yelp_id] = Restaurant(
            f"yelp-id:{yelp_id}", row["name"], latitude, longitude, address or None, yelp_id=yelp_id
        )

    def _keep_photo(self, row: dict[str, Any]) -> None:
        if row["label"] == "food":
            caption = row["caption"] or None
            self.photos[row["photo_id"]] = (row["business_id"], caption and dish_name_in(caption), caption)

    def import_into(self, crawl: CrawlWriter, limit: int | None) -> None:
        """Replace the records of earlier imports, and store the photos that the crawl lacks."""
        results = list(self._results(self._chosen(crawl, limit)))
        crawl.finish(Task(IMPORT, "Yelp Open Dataset"), results)
        crawl.forget_unused_photo_tasks()
        tasks = (result for result in results if isinstance(result, Task))
        wanted = {Path(task.url).name: task for task in tasks if not crawl.has_photo_for(task)}
        with progress(crawl.name, len(wanted)) as advance:
            for path in sorted(self.downloads, key=lambda path: path != self._found_in[PHOTOS]):
                with _reading(path):
                    for name, open_file in members(path) if wanted else ():
                        if task := wanted.pop(name, None):
                            with open_file() as file:
                                _store(crawl, task, file.read(MAX_PHOTO_BYTES + 1))
                            advance()
                        if not wanted:
                            break
        for task in wanted.values():
            crawl.finish(task, error=TaskError(TaskReason.UNREADABLE_FILE, "not in the download"))

    def _chosen(self, crawl: CrawlWriter, limit: int | None) -> set[str]:
        """A trial takes restaurants with dishes first, and drops none that an earlier import took."""
        pictured = {business for business, dish, _ in self.photos.values() if dish}
        ranked = sorted(self.restaurants, key=lambda business: (business not in pictured, business))
        earlier = {record["yelp_id"] for record in crawl.records(Restaurant)}
        return set(ranked[:limit]) | (earlier & self.restaurants.keys())

    def _results(self, chosen: set[str]) -> Iterator[Record | Task]:
        yield from (self.restaurants[business] for business in sorted(chosen))
        spellings: dict[tuple[str, str], str] = {}
        for photo_id, (business, dish, caption) in sorted(self.photos.items()):
            if business not in chosen:
                continue
            key = self.restaurants[business].key
            if dish and (same := (key, name_key(dish))) not in spellings:
                spellings[same] = dish
                yield Dish(key, dish)
            yield (task := Task(PHOTO, f"photos/{photo_id}.jpg"))
            photo = Photo(key, None, task.key, task.url, license=LICENSE, caption=caption)
            yield (
                replace(photo, dish=spellings[key, name_key(dish)], label_source="caption") if dish else photo
            )


def _store(crawl: CrawlWriter, task: Task, content: bytes) -> None:
    if len(content) > MAX_PHOTO_BYTES:
        crawl.finish(task, error=TaskError(TaskReason.TOO_LARGE))
    else:
        crawl.finish_photo(task, content)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise UserError(f"{path} is not a whole zip or tar file ({error}); download it again") from error
