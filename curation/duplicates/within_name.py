"""Candidates among the photos of one dish name, which are searched again only when those photos change.

Most copies share a name. Among so few photos keys are short, and a hard edit is found at any scale.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from crawler.store.packs import photo_id_of
from curation.duplicates.candidates import keypoint_pairs
from curation.duplicates.feature_store import Features
from curation.duplicates.features import FEATURES
from curation.duplicates.hamming_search import halves, joined
from menuset.compute.cache_files import KEY
from menuset.compute.cached_map import Computation, cached_map

LARGEST_BUCKET = 8
SHARD_PHOTOS = 10_000


def search_groups(groups: list[list[np.ndarray]]) -> list[dict[str, Any]]:
    return [{"pairs": joined(*keypoint_pairs(codes, LARGEST_BUCKET).T)} for codes in groups]


SEARCH = Computation(
    "candidates", "", pa.schema({"pairs": pa.list_(pa.int64())}), search_groups, builds_on=FEATURES
)


@dataclass(frozen=True)
class GroupShard:
    """Reads as one item for each group, under a hash of its photos' ids."""

    keys: list[str]
    codes: list[list[np.ndarray]]

    def read(self) -> list[list[np.ndarray]]:
        return self.codes


def pairs_within(groups: Iterable[np.ndarray], features: Features) -> Iterator[np.ndarray]:
    """Each group is some photos' positions in `features`, ascending. So is each row of the answers."""
    by_key = {
        photo_id_of("".join(features.ids[photo] for photo in group.tolist()).encode()): group
        for group in groups
        if len(group) > 1
    }

    def shards(keys: list[str]) -> Iterator[GroupShard]:
        numbers = np.cumsum([len(by_key[key]) for key in keys]) // SHARD_PHOTOS
        for part in np.split(np.array(keys), np.flatnonzero(np.diff(numbers)) + 1):
            codes = [[features.codes[photo] for photo in by_key[key]] for key in part]
            yield GroupShard(part.tolist(), codes)

    for row in cached_map(features.workspace.cache, SEARCH, by_key, shards).to_pylist():
        yield by_key[row[KEY]][halves(np.array(row["pairs"], np.int64))]
