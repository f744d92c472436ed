"""The search by keypoints among more codes than memory should hold.

Eight bits of a code name its partition, and are part of every table's key. So the codes are written once,
and each partition is searched alone. Its votes are written again, by pair of photos, and counted likewise.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from curation.duplicates.hamming_search import SPARE_BITS, TABLES, close_pairs, halves, key_mask
from curation.duplicates.votes import MAX_CODE_DISTANCE, strongest, tally, votes_of
from menuset.compute.cached_map import Computation, Shard, compute_shard, run_here
from menuset.compute.deferred import Deferred
from menuset.compute.partitions import Partitions, spilled
from menuset.compute.ray_tasks import run_tasks
from menuset.console import progress
from menuset.workspace import Workspace

MOST_CODES_IN_MEMORY = 1 << 22
BLOCK_PHOTOS = 1024
# A key that more codes share is a common shape, such as a plate's rim, and says nothing.
# All codes of so small a bucket meet, so their order does not matter.
LARGEST_BUCKET = 4
# Of the slow waves, those that vary most independently. No partition has over 1.2% of real photos' codes.
PARTITION_BITS = (0, 2, 3, 12, 17, 18, 20, 22)
# Long keys that all favoured the same bits would all be broken by the same few flips.
KEY_SPREAD = 200
# A copy's code survives a longer key less often, and more tables make up for it.
SHORT_KEY_BITS, TABLES_PER_BIT = 31, 4

CODES = pa.schema({"code": pa.uint64(), "photo": pa.int32()})
VOTES = pa.schema({"pair": pa.int64(), "crowding": pa.uint16()})
WEIGHTS = pa.schema({"pair": pa.int64(), "weight": pa.float64()})

Columns = dict[str, np.ndarray]


class StoredCodes(Protocol):
    workspace: Workspace
    counts: np.ndarray  # For each photo, how many codes it has,
    starts: np.ndarray  # and where they lie.

    def codes(self, photos: np.ndarray) -> np.ndarray: ...


def is_large(stored: StoredCodes, photos: np.ndarray) -> bool:
    return int(stored.counts[photos].sum()) > MOST_CODES_IN_MEMORY


def partitioned_pairs(
    stored: StoredCodes, photos: np.ndarray, sought: np.ndarray | None = None
) -> np.ndarray:
    """Rows of two of the `photos`. `sought` marks some of all photos, and then each row has one of those."""
    workspace, bits = stored.workspace, int(stored.counts[photos].sum()).bit_length() + SPARE_BITS

    def read_codes(partition: int) -> Columns:
        found = codes.read(partition)
        return found if sought is None else found | {"sought": sought[found["photo"]]}

    def vote_blocks() -> Iterator[list[np.ndarray]]:
        work = partial(find_votes, masks=key_masks(bits))
        for pairs, crowds in _mapped(workspace, "search", work, VOTES, codes, read_codes):
            yield [(pairs ^ pairs >> 32).astype(np.uint8), pairs, crowds]

    with (
        spilled(workspace.datasets, CODES, _code_blocks(stored, photos)) as codes,
        spilled(workspace.datasets, VOTES, vote_blocks()) as votes,
    ):
        found = list(_mapped(workspace, "votes", count_votes, WEIGHTS, votes, votes.read))
    pairs, weights = map(np.concatenate, zip(*found, strict=True))
    order = pairs.argsort()
    return strongest(halves(pairs[order]), weights[order])


def key_masks(bits: int) -> list[np.uint64]:
    tables = TABLES + TABLES_PER_BIT * max(0, bits - SHORT_KEY_BITS)
    return [key_mask(table, bits, KEY_SPREAD, PARTITION_BITS) for table in range(tables)]


def _code_blocks(stored: StoredCodes, photos: np.ndarray) -> Iterator[list[np.ndarray]]:
    photos = photos[stored.starts[photos].argsort()].astype(np.int32)
    for start in range(0, len(photos), BLOCK_PHOTOS):
        block = photos[start : start + BLOCK_PHOTOS]
        codes = stored.codes(block)
        low, partitions = codes.astype(np.uint32), np.zeros(len(codes), np.uint32)
        for place, bit in enumerate(PARTITION_BITS):
            partitions |= low >> (bit - place) & 1 << place
        yield [partitions.astype(np.uint8), codes, block.repeat(stored.counts[block])]


def find_votes(partitions: list[Columns], masks: list[np.uint64]) -> list[dict[str, Any]]:
    rows = []
    for found in partitions:
        ends = close_pairs(found["code"], MAX_CODE_DISTANCE, LARGEST_BUCKET, masks, found.get("sought"))
        pairs, crowds = votes_of(ends, found["photo"])
        rows.append({"pair": pairs, "crowding": crowds.astype(np.uint16)})
    return rows


def count_votes(partitions: list[Columns]) -> list[dict[str, Any]]:
    tallies = (tally(found["pair"], found["crowding"]) for found in partitions)
    return [{"pair": pairs, "weight": weights} for pairs, weights in tallies]


@dataclass(frozen=True)
class PartitionShard:
    keys: list[str]
    size: int
    columns: Deferred[Columns]

    def read(self) -> list[Columns]:
        return [self.columns.load()]


def _mapped(
    workspace: Workspace,
    name: str,
    compute: Callable[[list[Columns]], list[dict[str, Any]]],
    result: pa.Schema,
    partitions: Partitions,
    read: Callable[[int], Columns],
) -> Iterator[list[np.ndarray]]:
    """Each partition's result, as columns. It is not cached, since one new photo changes most partitions."""
    # Imported late, so that the pool's processes start without the parameters' libraries.
    from menuset.compute.cluster import connected_ray

    work = Computation(name, "", pa.schema({field.name: pa.list_(field.type) for field in result}), compute)
    shards: list[Shard] = [
        PartitionShard([str(number)], size, Deferred(partial(read, number)))
        for number, size in enumerate(partitions.sizes)
    ]
    ray = connected_ray(workspace)
    tables = run_tasks(ray, partial(compute_shard, work), shards, False) if ray else run_here(work, shards)
    with progress(name, len(shards)) as advance:
        for table in tables:
            yield [table[column][0].values.to_numpy() for column in result.names]
            advance()
