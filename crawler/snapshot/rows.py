"""The crawls' dishes and fetched photos as Arrow rows under their restaurants' ids, a few at a time."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
from more_itertools import chunked

from crawler.records import Dish, Photo
from crawler.snapshot.access import AccessNotes
from crawler.snapshot.filing import RefiledCrawl
from crawler.snapshot.filing.stored import Stored
from crawler.snapshot.label_sources import stored_label_source
from crawler.snapshot.schemas import SEEN
from crawler.store.queries import photos_given_by, tasks_of
from crawler.urls import without_credentials
from menuset.tables import NUMBER, TEXT

RECORDS_AT_A_TIME = 10_000
SHARED = {**dict.fromkeys(("restaurant_id", "raw_name", "extra", "crawl"), TEXT), **SEEN}
LISTINGS = pa.schema(
    SHARED
    | dict.fromkeys(("menu", "section", "description", "currency", "own_id", "document", "read_by"), TEXT)
    | {"price": NUMBER}
)
SIGHTED_PHOTOS = pa.schema(
    SHARED
    | dict.fromkeys(("task", "photo_id", "source", "origin", "license", "attribution", "caption"), TEXT)
    | dict.fromkeys(("alt_text", "listing", "given_split", "label_source", "access_notes"), TEXT)
    | {"is_unplaced": pa.bool_()}  # Of format 1, which has no `listing`.
)

ServedBy = Mapping[str, list[str]]


def listing_rows(crawls: list[RefiledCrawl], served_by: ServedBy) -> Iterator[pa.Table]:
    records = (
        dish | {"raw_name": dish["name"], "extra": _as_json(dish.get("extra")), "crawl": crawl.name}
        for crawl in crawls
        for dish in crawl.records(Dish)
        if dish["restaurant"] in served_by
    )
    return _by_restaurant(records, served_by, LISTINGS)


def photo_rows(crawls: list[RefiledCrawl], served_by: ServedBy) -> Iterator[pa.Table]:
    records = (photo for crawl in crawls for photo in _fetched_photos(crawl))
    return _by_restaurant(records, served_by, SIGHTED_PHOTOS)


def _fetched_photos(crawl: RefiledCrawl) -> Iterator[Stored]:
    source, access, placeholders = crawl.info("source"), AccessNotes(crawl), crawl.placeholders()
    galleries = {task.key for task, _ in tasks_of(crawl, "gallery", "popular")}
    for records in chunked(crawl.records_by_task(Photo), RECORDS_AT_A_TIME):
        fetched = photos_given_by(crawl, [photo["task"] for _, photo in records])
        for task, photo in records:
            if (photo_id := fetched.get(photo["task"])) and photo_id not in placeholders:
                yield photo | {
                    "photo_id": photo_id,
                    "raw_name": photo["dish"],
                    # A table can hold a URL with a password in it.
                    "source": without_credentials(photo["source"]),
                    "extra": _as_json(photo.get("extra")),
                    "crawl": crawl.name,
                    "given_split": photo.get("split"),
                    "label_source": stored_label_source(photo, source, is_in_gallery=task in galleries),
                    "access_notes": access.of(photo),
                    "is_unplaced": "listing" not in photo,
                }


def _as_json(extra: Any) -> str | None:
    return json.dumps(extra, sort_keys=True, ensure_ascii=False) if extra else None


def _by_restaurant(records: Iterable[Stored], served_by: ServedBy, schema: pa.Schema) -> Iterator[pa.Table]:
    """A chain's site has one menu, and each branch gets its own rows for it."""
    rows = (
        record | {"restaurant_id": owner}
        for record in records
        for owner in served_by.get(record["restaurant"], [None])
    )
    for some in chunked(rows, RECORDS_AT_A_TIME):
        yield pa.table(pa.array(some, pa.struct(schema), from_pandas=True))
