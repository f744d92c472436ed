"""Photos as the cells of a release's `image` column. Workers import this, so it needs no table library."""

from typing import Any

from crawler.store.packs import PackShard
from curation.photos.sanitizing import sanitize

Cell = dict[str, Any]


def image_cell(photo_id: str, original_bytes: bytes) -> Cell:
    content, suffix = sanitize(original_bytes)
    return {"bytes": content, "path": f"{photo_id}.{suffix}"}


def image_cells(shard: PackShard) -> list[Cell]:
    return list(map(image_cell, shard.keys, shard.read()))
