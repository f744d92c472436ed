"""Whether a pair of photos match, and how closely. Pairs are judged in the pool, and each only once."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import cv2
import numpy as np
import pyarrow as pa
from more_itertools import constrained_batches

from crawler.store.locator import PhotoLocator
from crawler.store.packs import PackShard
from curation.duplicates.alignment import align
from curation.duplicates.candidates import MAX_HASH_DISTANCE
from curation.duplicates.crops import is_cut_from
from curation.duplicates.feature_store import Features
from curation.duplicates.features import FEATURES, one_thread, working_pixels
from curation.duplicates.likeness import Likeness, have_equal_contents, have_equal_frames
from curation.duplicates.look_alikes import show_different_food
from curation.duplicates.pictures import Pair
from curation.duplicates.pixel_check import compare
from curation.photos.mapping import map_photos
from menuset.compute.cache_files import KEY
from menuset.compute.cached_map import Computation, in_threads
from menuset.compute.deferred import Deferred
from menuset.compute.keys import positions_in

SHARD_PAIRS = 200
SHARD_BYTES = 64 << 20


class DescribedPhoto(NamedTuple):
    content: bytes
    phash: int
    keypoints: np.ndarray


class Match(NamedTuple):
    likeness: Likeness
    # Which photo has lettering that the other lacks: 0 for the first, 1 for the second.
    lettered: int | None
    # Which photo is only a crop of the other, likewise.
    cropped: int | None = None


def match(first: DescribedPhoto, second: DescribedPhoto, closely: bool = False) -> Match | None:
    """Only `closely`, which costs twice as much, tells a look-alike or a plain crop from other edits."""
    aligned = align(first.keypoints, second.keypoints)
    hashes_agree = (first.phash ^ second.phash).bit_count() <= MAX_HASH_DISTANCE
    if aligned is None and not hashes_agree:
        return None
    one, other = working_pixels(first.content), working_pixels(second.content)
    # Corner to corner: a soft photo has too few keypoints, and a stretched one's do not line up.
    stretch = np.eye(2, 3) * (other.shape[1] / one.shape[1], other.shape[0] / one.shape[0], 0)
    for transform in (aligned, stretch if hashes_agree else None):
        if transform is not None and (found := compare(one, other, transform)).is_copy():
            if have_equal_frames(first.content, second.content) or have_equal_contents(
                one, other, transform, found
            ):
                return Match(Likeness.WHOLE, found.lettered)
            if not closely:
                return Match(Likeness.EDITED, found.lettered)
            if show_different_food(one, other, transform):
                return Match(Likeness.LOOK_ALIKE, found.lettered)
            crops = [
                is_cut_from(first.content, one, other, transform),
                is_cut_from(second.content, other, one, cv2.invertAffineTransform(transform)),
            ]
            return Match(Likeness.EDITED, found.lettered, crops.index(True) if any(crops) else None)
    return None


@one_thread()
def judge_pairs(pairs: list[list[DescribedPhoto]], closely: bool = False) -> list[dict[str, Any]]:
    matches = in_threads(lambda pair: match(pair[0], pair[1], closely), pairs)
    return [found._asdict() if found else {} for found in matches]


PAIR_CHECK = Computation(
    "pairs",
    "",
    pa.schema({"likeness": pa.int8(), "lettered": pa.int8(), "cropped": pa.int8()}),
    judge_pairs,
    builds_on=FEATURES,
)
CLOSE_PAIR_CHECK = replace(PAIR_CHECK, name="look-alikes", compute=partial(judge_pairs, closely=True))


@dataclass(frozen=True)
class PairShard:
    """Reads as one item for each pair, under the key "first second"."""

    keys: list[str]
    packed: PackShard  # Each photo once.
    features: Deferred[dict[str, tuple[int, np.ndarray]]]

    @property
    def size(self) -> int:
        return self.packed.size

    def read(self) -> list[list[DescribedPhoto]]:
        contents = zip(self.packed.keys, self.packed.read(), strict=True)
        features = self.features.load()
        photos = {key: DescribedPhoto(content, *features[key]) for key, content in contents}
        return [[photos[key] for key in pair.split()] for pair in self.keys]


def confirmed(
    pairs: Collection[Pair], features: Features, work: Computation = PAIR_CHECK
) -> dict[Pair, Match]:
    if not pairs:
        return {}
    table = map_photos(
        features.workspace, work, [" ".join(pair) for pair in pairs], partial(_shards, features)
    )
    rows = table.filter(table["likeness"].is_valid()).to_pylist()
    return {
        tuple(row[KEY].split()): Match(Likeness(row["likeness"]), row["lettered"], row["cropped"])
        for row in rows
    }


def _shards(features: Features, pairs: list[str]) -> Iterator[PairShard]:
    places = PhotoLocator(features.workspace, set(chain.from_iterable(map(str.split, pairs)))).places

    def size_of(pair: str) -> int:
        return sum(places[key][1].size for key in pair.split())

    for chosen in constrained_batches(pairs, SHARD_BYTES, SHARD_PAIRS, size_of, strict=False):
        photos = list(dict.fromkeys(key for pair in chosen for key in pair.split()))
        packed = PackShard(photos, [places[key] for key in photos])
        yield PairShard(list(chosen), packed, Deferred(partial(_described, features, photos)))


def _described(features: Features, photo_ids: list[str]) -> dict[str, tuple[int, np.ndarray]]:
    photos = positions_in(features.ids, photo_ids)
    keypoints = np.split(features.keypoints(photos), features.counts[photos].cumsum()[:-1])
    return dict(zip(photo_ids, zip(features.hashes[photos].tolist(), keypoints, strict=True), strict=True))
