"""The cached map over a workspace's photos: on the cluster that `compute.ray` names, or else here."""

from collections.abc import Collection, Iterator
from functools import partial

import pyarrow as pa

from menuset.compute.cached_map import Computation, Shard, Shards, cached_map, compute_shard, run_here
from menuset.compute.ray_tasks import run_tasks
from menuset.workspace import Workspace


def map_photos(
    workspace: Workspace, work: Computation, keys: Collection[str], shards: Shards | None = None
) -> pa.Table:
    """Without `shards`, the photos are read from the crawls."""
    # These imports are late, so that the pool's processes start without their libraries.
    from crawler.store.locator import crawl_shards

    shards = shards or partial(crawl_shards, workspace)
    return cached_map(workspace.cache, work, keys, shards, partial(run_shards, workspace))


def run_shards(workspace: Workspace, work: Computation, shards: list[Shard]) -> Iterator[pa.Table]:
    from curation.decisions.takedowns import taken_down_pictures
    from curation.photos.s3_transfer import Mirror
    from menuset.compute.cluster import ComputeParams, connected_ray

    if ray := connected_ray(workspace):
        on_cluster = partial(run_tasks, ray, partial(compute_shard, work), gpu=work.gpu)
        if not (url := workspace.params("compute", ComputeParams).s3):
            yield from on_cluster(shards)
            return
        mirror = Mirror(workspace, url, withheld=taken_down_pictures(workspace))
        yield from mirror.run(on_cluster, shards)
        shards = mirror.kept_here
    yield from run_here(work, shards)
