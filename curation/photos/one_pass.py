"""Inspecting photos and, while each is at hand, caching the features that `dedupe` will ask for."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from crawler.store.locator import crawl_shards
from curation.decoding import decode
from curation.duplicates.features import FEATURES, SIDE, describe_image, one_thread
from curation.photos.inspection import INSPECTION, inspect_with_image
from curation.photos.mapping import run_shards
from menuset.compute.cache_files import KEY, write_results
from menuset.compute.cached_map import Computation, Shard, cached_map
from menuset.ids import make_id
from menuset.workspace import Workspace

# Smaller photos are seldom kept. `dedupe` describes those that are.
SHORTEST_DESCRIBED = 64


@one_thread()
def look_at_photos(contents: list[bytes]) -> list[dict[str, Any]]:
    rows = []
    for content in contents:
        row, image = inspect_with_image(content)
        if image is not None and (side := min(row["width"], row["height"])) >= SHORTEST_DESCRIBED:
            # A photo that is too small to be halved decodes to the same pixels for both.
            row |= describe_image(image if side < 2 * SIDE else decode(content, at_least=SIDE))
        rows.append(row)
    return rows


ONE_PASS = Computation("images", "", pa.unify_schemas([INSPECTION.schema, FEATURES.schema]), look_at_photos)


def inspect_and_describe(workspace: Workspace, photo_ids: Collection[str]) -> pa.Table:
    """The same table as `inspections`, from the same cache."""

    def run(_: Computation, shards: list[Shard]) -> Iterator[pa.Table]:
        folder = workspace.cache / FEATURES.folder_name
        folder.mkdir(exist_ok=True)
        for table in run_shards(workspace, ONE_PASS, shards):
            if len(features := table.select([KEY, *FEATURES.schema.names]).drop_null()):
                write_results(features, folder / f"{make_id(*features[KEY].to_pylist())}.parquet")
            yield table.select([KEY, *INSPECTION.schema.names])

    return cached_map(workspace.cache, INSPECTION, photo_ids, partial(crawl_shards, workspace), run)
