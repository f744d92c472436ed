"""Candidates among the photos of one dish name, which are searched again only when those photos change.

Most copies share a name. Among so few photos keys are short, and a hard edit is found at any scale.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from crawler.store.packs import photo_id_of
from curation.duplicates.feature_store import Features
from curation.duplicates.features import FEATURES
from curation.duplicates.hamming_search import halves, joined
from curation.duplicates.partitioned_search import is_large, partitioned_pairs
from curation.duplicates.votes import keypoint_pairs
from menuset.compute.cache_files import KEY
from menuset.compute.cached_map import Computation, cached_map
from menuset.compute.deferred import Deferred

LARGEST_BUCKET = 8
SHARD_PHOTOS = 10_000

# The codes of one photo after another, and how many each has.
Group = tuple[np.ndarray, np.ndarray]


def search_groups(groups: list[Group]) -> list[dict[str, Any]]:
    return [{"pairs": joined(*keypoint_pairs(*group, LARGEST_BUCKET).T)} for group in groups]


SEARCH = Computation(
    "candidates", "", pa.schema({"pairs": pa.list_(pa.int64())}), search_groups, builds_on=FEATURES
)


@dataclass(frozen=True)
class GroupShard:
    """Reads as one item for each group, under a hash of its photos' ids."""

    keys: list[str]
    groups: Deferred[list[Group]]

    def read(self) -> list[Group]:
        return self.groups.load()


def pairs_within(groups: Iterable[np.ndarray], features: Features) -> Iterator[np.ndarray]:
    """Each group is some photos' positions in `features`, ascending. So is each row of the answers."""
    by_key = {}
    for group in groups:
        if len(group) < 2:
            continue
        if not is_large(features, group):
            by_key[photo_id_of(features.ids[group].tobytes())] = group
        elif len(group) < len(features.ids):  # Or else the search across names has done it.
            yield partitioned_pairs(features, group)

    def read(keys: list[str]) -> list[Group]:
        return [(features.codes(by_key[key]), features.counts[by_key[key]]) for key in keys]

    def shards(keys: list[str]) -> Iterator[GroupShard]:
        numbers = np.cumsum([len(by_key[key]) for key in keys]) // SHARD_PHOTOS
        for part in np.split(np.array(keys), np.flatnonzero(np.diff(numbers)) + 1):
            yield GroupShard(part.tolist(), Deferred(partial(read, part.tolist())))

    table = cached_map(features.workspace.cache, SEARCH, by_key, shards)
    for key, pairs in zip(table[KEY].to_pylist(), table["pairs"], strict=True):
        yield by_key[key][halves(pairs.values.to_numpy())]
