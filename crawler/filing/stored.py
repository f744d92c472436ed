"""Stored records, with the task that gave each."""

import json
from collections.abc import Iterator
from typing import Any

from crawler.branches import Spot
from crawler.records import Record
from crawler.store import Crawl

Stored = dict[str, Any]
# Each record beside the key that it had, where that changed.
Refiled = Iterator[tuple[str | None, Stored]]


def by_task(crawl: Crawl, kind: type[Record]) -> Iterator[tuple[str, Stored]]:
    """In the order of `Crawl.records`."""
    query = "SELECT task, data FROM records WHERE kind = ? ORDER BY task, position"
    rows = crawl.db.execute(query, (kind.__name__,))
    while batch := rows.fetchmany(1000):
        records = json.loads(f"[{','.join(data for _, data in batch)}]")
        yield from zip((task for task, _ in batch), records, strict=True)


def spot_of(restaurant: Stored) -> Spot:
    point = restaurant["latitude"], restaurant["longitude"]
    return Spot(None if None in point else point, restaurant["address"])
