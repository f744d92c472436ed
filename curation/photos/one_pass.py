"""Inspecting photos and, while each is at hand, caching the features that `dedupe` will ask for."""

from collections.abc import Collection, Iterator
from functools import partial

import pyarrow as pa

from crawler.store.locator import crawl_shards
from curation.duplicates.features import FEATURES
from curation.photos.inspection import INSPECTION
from curation.photos.looking import look_at_photos
from curation.photos.mapping import run_shards
from menuset.compute.cache_files import KEY, write_results
from menuset.compute.cached_map import Computation, Shard, cached_map
from menuset.ids import make_id
from menuset.workspace import Workspace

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
