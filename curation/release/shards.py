"""Photos as Parquet shards that Hugging Face's loader and viewer can read."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from crawler.console import progress
from crawler.locator import PhotoLocator
from crawler.tables import to_arrow
from curation.release_reader import photo_folder
from curation.sanitizing import sanitize
from curation.schemas import IMAGE

SHARD_BYTES = 500 << 20
METADATA = {"huggingface": json.dumps({"info": {"features": {"image": {"_type": "Image"}}}})}


def write_photos(photos: pd.DataFrame, schema: pa.Schema, folder: Path) -> None:
    schema = schema.with_metadata(METADATA)
    locator = PhotoLocator(photos["photo_id"])
    with progress("release", len(photos)) as advance:
        for split, rows in photos.sort_values(["pool_id", "photo_id", "dish_id"]).groupby("split"):
            shards = [shard for _, shard in rows.groupby(rows["file_size"].cumsum() // SHARD_BYTES)]
            (folder / photo_folder(split)).mkdir(exist_ok=True)
            for number, shard in enumerate(shards):
                path = folder / photo_folder(split) / f"{split}-{number:05}-of-{len(shards):05}.parquet"
                with pq.ParquetWriter(path, schema, write_page_index=True) as writer:
                    for row_group in _row_groups(shard, schema, locator):
                        writer.write_table(row_group)
                        advance(len(row_group))


def _row_groups(rows: pd.DataFrame, schema: pa.Schema, locator: PhotoLocator) -> Iterator[pa.Table]:
    table, start = to_arrow(rows, schema), 0
    for shard in locator.shards(list(rows["photo_id"])):
        images = [
            {"bytes": content, "path": f"{photo_id}.{suffix}"}
            for photo_id, (content, suffix) in zip(shard.photo_ids, map(sanitize, shard.read()), strict=True)
        ]
        yield table.slice(start, len(images)).set_column(0, "image", pa.array(images, IMAGE))
        start += len(images)
