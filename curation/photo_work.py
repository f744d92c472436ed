"""Work done once for each photo: a pure function of one shard, run in a pool or on Ray, cached by hash."""

import multiprocessing
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc

from curation.photos.s3_transfer import Mirror
from menuset import paths
from menuset.compute.cache_files import read_results, write_results
from menuset.compute.code_hash import code_hash
from menuset.compute.ray_tasks import run_tasks
from menuset.console import progress
from menuset.ids import make_id

# Starting the pool takes longer than decoding this much.
SMALL_JOB_BYTES = 16 << 20
# These can take hours, and are shared between this machine's code and a cluster's. A test pins their code.
KEYED_BY_VERSION = ("embed-photos", "embed-names")


class Shard(Protocol):
    """A picklable pointer to some photos' bytes."""

    @property
    def photo_ids(self) -> list[str]: ...

    def read(self) -> list[bytes]: ...


@dataclass(frozen=True)
class PhotoWork:
    name: str
    # What changes the results and is not in the code of `compute`: its arguments, or a model's revision.
    version: str
    schema: pa.Schema
    # Picklable. Returns one row of `schema` for each file given.
    compute: Callable[[list[bytes]], list[dict[str, Any]]]
    # Set for work that uses every core, or a GPU, by itself.
    single_process: bool = False
    # Whether `compute.ray` moves it. A model's own features stay here, since `predict` computes them too.
    on_cluster: bool = False
    # On a cluster, each task reserves a GPU.
    gpu: bool = False
    # The work whose results `compute` is given.
    builds_on: "PhotoWork | None" = None

    @property
    def key(self) -> str:
        """Names the folder of its results, and changes with anything that would change them."""
        if self.name in KEYED_BY_VERSION:
            return f"{self.name}-{self.version}"
        columns = [f"{column.name} {column.type}" for column in self.schema]
        earlier = self.builds_on.key if self.builds_on else ""
        return f"{self.name}-{make_id(self.version, code_hash(self.compute), earlier, *columns)}"


def cached_results(
    work: PhotoWork, photo_ids: Collection[str], shards: Callable[[list[str]], Iterable[Shard]]
) -> pa.Table:
    """`photo_id` and the work's columns, a row for each distinct photo, sorted by id."""
    folder = cache_root() / work.key
    folder.mkdir(parents=True, exist_ok=True)
    schema = work.schema.insert(0, pa.field("photo_id", pa.string()))
    ids = pa.array(list(photo_ids), pa.string()).unique().sort()
    parts = [pa.concat_tables([schema.empty_table(), *read_results(folder, schema, set(photo_ids))])]
    if missing := ids.filter(pc.invert(pc.is_in(ids, parts[0]["photo_id"]))).to_pylist():
        with progress(work.name, len(missing)) as advance:
            for result in _run(work, list(shards(missing))):
                write_results(result, folder / f"{make_id(*result['photo_id'].to_pylist())}.parquet")
                parts.append(result)
                advance(len(result))
    table = pa.concat_tables(parts).combine_chunks()
    parts.clear()
    return table.take(pc.index_in(ids, table["photo_id"]))


def cache_root() -> Path:
    """Results are keyed by content, so workspaces can share them through `MENUSET_CACHE`."""
    return Path(os.environ.get("MENUSET_CACHE") or paths.CACHE)


def worker_count() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(os.environ.get("MENUSET_WORKERS") or available)


def _run(work: PhotoWork, shards: list[Shard]) -> Iterator[pa.Table]:
    compute = partial(_compute_shard, work)
    if work.on_cluster:
        # Imported late, so that the pool's processes start without the parameters' libraries.
        from menuset.compute.cluster import ComputeParams, connected_ray
        from menuset.params import load_params

        if ray := connected_ray():
            if not (url := load_params("compute", ComputeParams).s3):
                yield from run_tasks(ray, compute, shards, work.gpu)
                return
            from curation.decisions.takedowns import taken_down_pictures

            mirror = Mirror(url, withheld=taken_down_pictures())
            yield from mirror.run(lambda sent: run_tasks(ray, compute, sent, work.gpu), shards)
            shards = mirror.kept_here
    is_small = sum(getattr(shard, "size", SMALL_JOB_BYTES) for shard in shards) < SMALL_JOB_BYTES
    workers = 1 if work.single_process or is_small else min(worker_count(), len(shards))
    if workers <= 1:
        yield from map(compute, shards)
        return
    # Forking would copy Arrow's and OpenCV's thread pools in a broken state.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        yield from pool.map(compute, shards)


def _compute_shard(work: PhotoWork, shard: Shard) -> pa.Table:
    table = pa.Table.from_pylist(work.compute(shard.read()), work.schema)
    return table.add_column(0, "photo_id", pa.array(shard.photo_ids, pa.string()))
