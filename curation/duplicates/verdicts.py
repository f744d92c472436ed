"""Whether a pair of photos is one picture. Pairs are judged in the pool, and each only once."""

import pickle
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from crawler.files import LOCAL_FILES, Files
from crawler.locator import PhotoLocator
from crawler.packs import PackShard
from curation.duplicates.agreement import Agreement, compare
from curation.duplicates.alignment import align
from curation.duplicates.candidates import MAX_HASH_DISTANCE
from curation.duplicates.features import FEATURES, Features, one_thread, working_pixels
from curation.photo_work import PhotoWork, cached_results

Pair = tuple[str, str]
SHARD_PAIRS = 200
SHARD_BYTES = 64 << 20


class Photo(NamedTuple):
    content: bytes
    phash: int
    keypoints: np.ndarray


def same_picture(first: Photo, second: Photo) -> Agreement | None:
    transform = align(first.keypoints, second.keypoints)
    hashes_agree = (first.phash ^ second.phash).bit_count() <= MAX_HASH_DISTANCE
    if transform is None and not hashes_agree:
        return None
    one, other = working_pixels(first.content), working_pixels(second.content)
    if transform is not None and (found := compare(one, other, transform)).is_copy():
        return found
    # Corner to corner: a soft photo has too few keypoints, and a stretched one's do not line up.
    stretch = np.eye(2, 3) * (other.shape[1] / one.shape[1], other.shape[0] / one.shape[0], 0)
    return found if hashes_agree and (found := compare(one, other, stretch)).is_copy() else None


@one_thread()
def judge_pairs(pairs: list[bytes]) -> list[dict[str, Any]]:
    verdicts = (same_picture(*pickle.loads(pair)) for pair in pairs)
    return [{"same": True, "lettered": found.lettered} if found else {"same": False} for found in verdicts]


VERDICTS = PhotoWork(
    "pairs",
    f"{FEATURES.version}.1",
    pa.schema({"same": pa.bool_(), "lettered": pa.int8()}),
    judge_pairs,
    on_cluster=True,
)


@dataclass(frozen=True)
class PairShard:
    """Reads as one item for each pair, under the key "first second"."""

    photo_ids: list[str]
    packed: PackShard  # Each photo once.
    features: dict[str, tuple[int, np.ndarray]]

    @property
    def size(self) -> int:
        return self.packed.size

    @property
    def files(self) -> set[Path]:
        return self.packed.files

    def read(self, files: Files = LOCAL_FILES) -> list[bytes]:
        contents = zip(self.packed.photo_ids, self.packed.read(files), strict=True)
        photos = {key: Photo(content, *self.features[key]) for key, content in contents}
        return [pickle.dumps([photos[key] for key in pair.split()]) for pair in self.photo_ids]


def confirmed(pairs: Collection[Pair], features: Features) -> dict[Pair, int | None]:
    """The pairs that are one picture, and which of the two has lettering over it."""
    if not pairs:
        return {}
    table = cached_results(VERDICTS, [" ".join(pair) for pair in pairs], partial(_shards, features))
    return {
        tuple(row["photo_id"].split()): row["lettered"] for row in table.filter(table["same"]).to_pylist()
    }


def _shards(features: Features, pairs: list[str]) -> Iterator[PairShard]:
    places = PhotoLocator(set(chain.from_iterable(map(str.split, pairs)))).places
    positions = {key: position for position, key in enumerate(features.ids)}

    def shard_of(chosen: list[str]) -> PairShard:
        photos = {key: positions[key] for pair in chosen for key in pair.split()}
        described = {key: (int(features.hashes[at]), features.keypoints[at]) for key, at in photos.items()}
        return PairShard(chosen, PackShard(list(photos), [places[key] for key in photos]), described)

    chosen, size = [], 0
    for pair in pairs:
        chosen.append(pair)
        size += sum(places[key][1].size for key in pair.split())
        if len(chosen) == SHARD_PAIRS or size >= SHARD_BYTES:
            yield shard_of(chosen)
            chosen, size = [], 0
    if chosen:
        yield shard_of(chosen)
