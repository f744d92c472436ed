"""Dealing the crawls' rows into partitions of whole restaurants, which are merged one at a time."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from crawler.snapshot.rows import LISTINGS, SIGHTED_PHOTOS
from menuset.spill import Spill

PARTITION_ROWS = 100_000


def partitions(
    spill: Spill, listings: Iterable[pa.Table], photos: Iterable[pa.Table]
) -> Iterator[tuple[pa.Table, pa.Table]]:
    """The listings and the photos of each, in the order in which they came."""
    spill.store("listed", LISTINGS, listings)
    spill.store("sighted", SIGHTED_PHOTOS, photos)
    [rows] = spill.table("SELECT (SELECT count(*) FROM listed) + count(*) FROM sighted")[0].to_pylist()
    count = 1 + rows // PARTITION_ROWS
    # A web photo has no restaurant, and is merged only with the other rows of its fetch.
    owners = {"listed": "restaurant_id", "sighted": "coalesce(restaurant_id, task)"}
    for name, owner in owners.items():
        # In this order, reading one partition skips the others' blocks.
        spill.db.execute(
            f"CREATE TABLE dealt_{name} AS SELECT *, hash({owner}) % {count} AS part FROM {name}"
            f" ORDER BY part, rowid; DROP TABLE {name}"
        )
    for part in range(count):
        listed, sighted = (
            spill.table(f"SELECT * EXCLUDE part FROM dealt_{name} WHERE part = {part}") for name in owners
        )
        yield listed, sighted
    spill.db.execute("DROP TABLE dealt_listed; DROP TABLE dealt_sighted")
