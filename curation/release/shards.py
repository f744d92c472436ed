"""Photos as Parquet shards that Hugging Face's loader and viewer can read."""

import json
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from more_itertools import constrained_batches

from crawler.store.locator import PhotoLocator
from curation.release.image_cells import Cell, image_cells
from curation.release.photo_rows import PhotoRows
from curation.release.reader import file_prefix
from curation.schemas import IMAGE
from menuset.compute.cached_map import SMALL_JOB_BYTES, worker_count
from menuset.compute.cluster import ComputeParams, connected_ray
from menuset.compute.ordered_map import in_order_here, in_order_on_ray
from menuset.console import progress
from menuset.tables import in_pieces
from menuset.workspace import Workspace

SHARD_BYTES = 500 << 20
GROUP_ROWS, GROUP_BYTES = 100, 64 << 20
# These bound the photos in memory. One process writes them, and it keeps up with no more workers.
TASK_BYTES, MOST_WORKERS, RAY_TASKS = 8 << 20, 8, 48
ORDER = ["split", "few_photos_split", "pool_id", "photo_id", "dish_id", "restaurant_id"]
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


def positions(photos: pd.DataFrame) -> np.ndarray:
    """Each row's place among those of all the files."""
    keys = pa.Table.from_pandas(photos[ORDER], preserve_index=False)
    return np.argsort(pc.sort_indices(keys, [(name, "ascending") for name in ORDER]).to_numpy())


def write_photos(workspace: Workspace, photos: pd.DataFrame, rows: PhotoRows, folder: Path) -> None:
    order = photos["position"].argsort().to_numpy()
    files = list(_files(photos[["split", "few_photos_split", "file_size"]].take(order)))
    cells = _cells(workspace, photos["photo_id"].take(order), photos["file_size"].sum())
    pieces, waiting = iter(rows), rows.schema.empty_table()
    with progress("release", len(photos)) as advance, closing(cells):
        for name, count in files:
            (folder / name).parent.mkdir(exist_ok=True)
            with photo_writer(folder / name, rows.schema) as writer:
                for images in _groups(islice(cells, count)):
                    while len(waiting) < len(images):
                        waiting = pa.concat_tables([waiting, next(pieces)]).combine_chunks()
                    group, waiting = waiting[: len(images)], waiting[len(images) :]
                    writer.write_table(group.set_column(0, "image", pa.array(images, IMAGE)))
                    advance(len(images))


def _files(ordered: pd.DataFrame) -> Iterator[tuple[str, int]]:
    """The path of each, and how many rows it has."""
    splits = ordered.fillna({"few_photos_split": ""}).groupby(["split", "few_photos_split"], sort=False)
    for split, sizes in splits["file_size"]:
        _, counts = np.unique(sizes.cumsum() // SHARD_BYTES, return_counts=True)
        for number, count in enumerate(counts.tolist()):
            yield f"{file_prefix(*split)}{number:05}-of-{len(counts):05}.parquet", count


def _cells(workspace: Workspace, photo_ids: pd.Series, size: int) -> Generator[Cell, None, None]:
    pieces = (piece.tolist() for piece in in_pieces(photo_ids))
    shards = (shard for ids in pieces for shard in PhotoLocator(workspace, ids).shards(ids, TASK_BYTES))
    # Through S3, a photo's metadata would be removed here first, and that is all the work.
    if not workspace.params("compute", ComputeParams).s3 and (ray := connected_ray(workspace)):
        results = in_order_on_ray(ray, image_cells, shards, RAY_TASKS)
    else:
        workers = 1 if size < SMALL_JOB_BYTES else min(worker_count(), MOST_WORKERS)
        results = in_order_here(image_cells, shards, workers)
    for cells in results:
        yield from cells


def _groups(cells: Iterable[Cell]) -> Iterator[tuple[Cell, ...]]:
    """Cut by the bytes written, since a converted photo can be far larger than its original."""
    return constrained_batches(cells, GROUP_BYTES, GROUP_ROWS, lambda cell: len(cell["bytes"]), strict=False)
