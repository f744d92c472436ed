"""A pure function, mapped over shards of items, with each item's result cached under its key."""

import atexit
import gc
import multiprocessing
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import pyarrow as pa

from menuset.compute.cache_files import KEY, read_results, write_results
from menuset.compute.code_hash import code_hash
from menuset.compute.keys import as_strings, positions_in, sorted_keys
from menuset.console import progress
from menuset.ids import make_id

# Starting the pool takes longer than decoding this much.
SMALL_JOB_BYTES = 16 << 20
MOST_THREADS = 4  # More would only wait for their turn at Python.

Item = TypeVar("Item")
Result = TypeVar("Result")


class Shard(Protocol):
    """A picklable pointer to some items, such as photos, names or pairs. A key follows from the content."""

    @property
    def keys(self) -> list[str]: ...

    def read(self) -> list[Any]: ...


Shards = Callable[[list[str]], Iterable[Shard]]


@dataclass(frozen=True)
class Computation:
    name: str
    # What changes the results and is not in the code of `compute`: its arguments, or a model's revision.
    version: str
    schema: pa.Schema
    # Picklable. Returns one row of `schema` for each item given.
    compute: Callable[[list[Any]], list[dict[str, Any]]]
    # Set for work that uses every core, or a GPU, by itself.
    single_process: bool = False
    # On a cluster, each task reserves a GPU.
    gpu: bool = False
    # For what takes hours, and is shared between this machine's code and a cluster's. A test pins its code.
    by_version_only: bool = False
    # The one whose results `compute` is given.
    builds_on: "Computation | None" = None

    @property
    def folder_name(self) -> str:
        """Changes with anything that would change the results."""
        if self.by_version_only:
            return f"{self.name}-{self.version}"
        columns = [f"{column.name} {column.type}" for column in self.schema]
        earlier = self.builds_on.folder_name if self.builds_on else ""
        return f"{self.name}-{make_id(self.version, code_hash(self.compute), earlier, *columns)}"


def worker_count() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(os.environ.get("MENUSET_WORKERS") or available)


def compute_shard(work: Computation, shard: Shard) -> pa.Table:
    return _as_table(work, shard, _rows(work, shard))


def _rows(work: Computation, shard: Shard) -> list[dict[str, Any]]:
    return work.compute(shard.read())


def _as_table(work: Computation, shard: Shard, rows: list[dict[str, Any]]) -> pa.Table:
    table = pa.Table.from_pylist(rows, work.schema)
    return table.add_column(0, KEY, pa.array(shard.keys, pa.string()))


def run_here(work: Computation, shards: list[Shard]) -> Iterator[pa.Table]:
    is_small = sum(getattr(shard, "size", SMALL_JOB_BYTES) for shard in shards) < SMALL_JOB_BYTES
    workers = 1 if work.single_process or is_small else min(worker_count(), len(shards))
    if workers <= 1:
        yield from map(partial(compute_shard, work), shards)
        return
    # Forking would copy Arrow's and OpenCV's thread pools in a broken state.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker) as pool:
        # The tables are made here, because making one has Arrow import pandas.
        yield from map(partial(_as_table, work), shards, pool.map(partial(_rows, work), shards))


def _start_worker() -> None:
    os.environ["MENUSET_WORKERS"] = "1"  # The other cores have workers of their own.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)  # The pool waits while a process searches its modules for garbage.


def in_threads(function: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    """For work that is mostly outside Python. A job too small for the pool then still uses several cores."""
    with ThreadPoolExecutor(min(MOST_THREADS, worker_count())) as pool:
        return list(pool.map(function, items))


def cached_map(
    cache: Path,
    work: Computation,
    keys: Collection[str],
    shards: Shards,
    run: Callable[[Computation, list[Shard]], Iterable[pa.Table]] = run_here,
) -> pa.Table:
    """`KEY` and the work's columns, a row for each distinct key, sorted."""
    wanted = sorted_keys(keys)
    rows, parts, count = np.full(len(wanted), -1), [_keyed_schema(work).empty_table()], 0
    for positions, part in cached_parts(cache, work, wanted, shards, run):
        rows[positions] = np.arange(count, count := count + len(part))
        parts.append(part)
    table = pa.concat_tables(parts).combine_chunks()
    parts.clear()
    return table.take(pa.array(rows, mask=rows < 0))


def cached_parts(
    cache: Path,
    work: Computation,
    wanted: np.ndarray,
    shards: Shards,
    run: Callable[[Computation, list[Shard]], Iterable[pa.Table]] = run_here,
) -> Iterator[tuple[np.ndarray, pa.Table]]:
    """The same rows a few at a time, in no order, with their positions among the `sorted_keys`."""
    folder = cache / work.folder_name
    folder.mkdir(parents=True, exist_ok=True)
    # The last stands for the keys that are not wanted.
    is_missing = np.append(np.ones(len(wanted), bool), False)

    def new_rows(positions: np.ndarray, table: pa.Table) -> tuple[np.ndarray, pa.Table]:
        is_new = is_missing[positions]
        is_missing[positions] = False
        return positions[is_new], table if is_new.all() else table.filter(is_new)

    for positions, table in read_results(folder, _keyed_schema(work), wanted):
        yield new_rows(positions, table)
    if count := int(is_missing.sum()):
        with progress(work.name, count) as advance:
            for result in run(work, list(shards(as_strings(wanted[is_missing[:-1]])))):
                keys = result[KEY].to_pylist()
                write_results(result, folder / f"{make_id(*keys)}.parquet")
                yield new_rows(positions_in(wanted, keys), result)
                advance(len(result))


def _keyed_schema(work: Computation) -> pa.Schema:
    return work.schema.insert(0, pa.field(KEY, pa.string()))
