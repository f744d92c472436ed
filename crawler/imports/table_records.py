"""A table's dish rows -> the records and tasks of a crawl, as a stream."""

from collections.abc import Iterator
from dataclasses import replace

from crawler.errors import TaskError
from crawler.imports.dish_rows import DishRow, DishRows
from crawler.imports.importer import import_photo
from crawler.imports.photo_cells import PhotoCell
from crawler.records import Photo, Record, Restaurant
from crawler.splits import read_split
from crawler.store.packs import MAX_PHOTO_BYTES, photo_id_of
from crawler.store.writer import CrawlWriter
from crawler.tasks import PHOTO, Task, TaskReason, photo_task, task_key
from crawler.urls import host_of
from menuset.console import progress
from menuset.files.sheets import plain_title

CAPTION_TITLES = ("caption", "alt", "alttext", "imagealttext")


class TableRecords:
    """Making this stores the photos that need no fetching, so that the records can go in one transaction."""

    def __init__(self, crawl: CrawlWriter, entries: DishRows) -> None:
        self.crawl, self.entries = crawl, entries
        self.hosts: set[str] = set()  # Of the photos to fetch.
        self._stored: list[str] = []  # The stored photos' tasks, in the table's order.
        self._shared: dict[int, dict[str, str]] = {}  # The extra cells that a dish's further rows share.
        if entries.photo_count:
            self._take_photos()

    def _take_photos(self) -> None:
        seen = set()
        with progress("Photos", self.entries.count) as advance:
            for entry in self.entries:
                for photo in entry.photos:
                    if isinstance(photo.target, str):
                        self.hosts.add(host_of(photo.target))
                    else:
                        self._stored.append(self._store(photo).key)
                if (key := _dish_key(entry)) in seen:
                    self._shared[key] = _common(self._shared.get(key, entry.dish.extra), entry.dish.extra)
                seen.add(key)
                advance()

    def _store(self, photo: PhotoCell) -> Task:
        if not isinstance(photo.target, bytes):
            assert not isinstance(photo.target, str)
            return import_photo(self.crawl, photo.target, photo.source)
        task = Task(PHOTO, photo.source, key=task_key(PHOTO, photo_id_of(photo.target)))
        if len(photo.target) > MAX_PHOTO_BYTES:
            self.crawl.finish(task, error=TaskError(TaskReason.TOO_LARGE))
        elif not self.crawl.has_photo_for(task):
            self.crawl.finish_photo(task, photo.target)
        return task

    def __iter__(self) -> Iterator[Record | Task]:
        restaurants: set[Restaurant] = set()
        dishes: set[int] = set()
        stored = iter(self._stored)
        with progress(self.crawl.name, self.entries.count) as advance:
            for entry in self.entries:
                if entry.restaurant not in restaurants:
                    restaurants.add(entry.restaurant)
                    yield entry.restaurant
                if entry.dish.name and (key := _dish_key(entry)) not in dishes:
                    dishes.add(key)
                    dish, shared = entry.dish, self._shared.get(key)
                    yield dish if shared is None else replace(dish, extra=_common(dish.extra, shared))
                for photo in entry.photos:
                    if isinstance(photo.target, str):
                        yield (task := photo_task(photo.target))
                        yield _photo(entry, photo, task.key)
                    else:
                        yield _photo(entry, photo, next(stored))
                advance()


def _dish_key(entry: DishRow) -> int:
    """Equal for the rows that differ only in their photos. A hash, since there may be millions."""
    dish = entry.dish
    extra = None if entry.photos else tuple(dish.extra.items())
    details = (dish.listing, dish.description, str(dish.price), dish.currency)
    return hash((dish.restaurant, entry.restaurant.address, dish.name, *details, extra))


def _common(some: dict[str, str], others: dict[str, str]) -> dict[str, str]:
    return {title: text for title, text in some.items() if others.get(title) == text}


def _photo(entry: DishRow, photo: PhotoCell, task: str) -> Photo:
    cells = entry.row.cells
    return Photo(
        entry.restaurant.key,
        entry.dish.name or None,
        task,
        photo.source,
        license=cells["license"] or None,
        attribution=cells["attribution"] or None,
        extra=entry.row.extra,
        listing=entry.dish.listing if entry.dish.name else None,
        is_outside=photo.is_outside,
        split=read_split(cells["split"]),
        caption=None if entry.dish.name else _caption_in(entry.row.extra),
        label_source="user" if entry.dish.name else None,
    )


def _caption_in(extra: dict[str, str]) -> str | None:
    return next((text for title, text in extra.items() if plain_title(title) in CAPTION_TITLES), None)
