"""Photos as Parquet shards that Hugging Face's loader and viewer can read."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from more_itertools import constrained_batches

from crawler.store.locator import PhotoLocator
from curation.photos.sanitizing import sanitize
from curation.release.reader import file_prefix, photo_folder
from curation.schemas import IMAGE
from menuset.console import progress
from menuset.tables import to_arrow
from menuset.workspace import Workspace

SHARD_BYTES = 500 << 20
GROUP_ROWS, GROUP_BYTES = 100, 64 << 20
METADATA = {"huggingface": json.dumps({"info": {"features": {"image": {"_type": "Image"}}}})}


def photo_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    # Photos are compressed already, do not repeat, and have no use for a minimum.
    others = [name for name in schema.names if name != "image"] + ["image.path"]
    return pq.ParquetWriter(
        path,
        schema.with_metadata(METADATA),
        compression=dict.fromkeys(others, "snappy"),
        use_dictionary=others,
        write_statistics=others,
        write_page_index=True,
    )


def image_cell(photo_id: str, original_bytes: bytes) -> dict[str, Any]:
    content, suffix = sanitize(original_bytes)
    return {"bytes": content, "path": f"{photo_id}.{suffix}"}


def write_photos(workspace: Workspace, photos: pd.DataFrame, schema: pa.Schema, folder: Path) -> None:
    locator = PhotoLocator(workspace, photos["photo_id"])
    with progress("release", len(photos)) as advance:
        ordered = photos.sort_values(["pool_id", "photo_id", "dish_id", "restaurant_id"]).fillna(
            {"few_photos_split": ""}
        )
        for (split, few_photos_split), rows in ordered.groupby(["split", "few_photos_split"]):
            shards = [shard for _, shard in rows.groupby(rows["file_size"].cumsum() // SHARD_BYTES)]
            (folder / photo_folder(split)).mkdir(exist_ok=True)
            for number, shard in enumerate(shards):
                path = (
                    folder / f"{file_prefix(split, few_photos_split)}{number:05}-of-{len(shards):05}.parquet"
                )
                with photo_writer(path, schema) as writer:
                    groups = _image_groups(shard["photo_id"].tolist(), locator)
                    _write_groups(to_arrow(shard, schema), groups, writer, advance)


def _write_groups(
    table: pa.Table,
    groups: Iterator[list[dict[str, Any]]],
    writer: pq.ParquetWriter,
    advance: Callable[[int], None],
) -> None:
    """Each group is written while the next is read."""
    with ThreadPoolExecutor(1) as reader:
        images = next(groups, None)
        while images:
            following = reader.submit(next, groups, None)
            writer.write_table(table.slice(0, len(images)).set_column(0, "image", pa.array(images, IMAGE)))
            advance(len(images))
            table, images = table.slice(len(images)), following.result()


def _image_groups(photo_ids: list[str], locator: PhotoLocator) -> Iterator[list[dict[str, Any]]]:
    """Cut by the bytes written, since a converted photo can be far larger than its original."""
    images = (
        image for shard in locator.shards(photo_ids) for image in map(image_cell, shard.keys, shard.read())
    )
    groups = constrained_batches(
        images, GROUP_BYTES, GROUP_ROWS, lambda cell: len(cell["bytes"]), strict=False
    )
    return map(list, groups)
