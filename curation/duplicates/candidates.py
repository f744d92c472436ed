"""Which pairs of photos are worth comparing. Each search gives rows of two positions, the smaller first."""

import numpy as np

from curation.duplicates.hamming_search import close_pairs, halves, joined

MAX_CODE_DISTANCE = 9
MAX_HASH_DISTANCE = 8
TWIN_DISTANCE = 4
MIN_VOTES = 4
MIN_WEIGHT = 2
CANDIDATES_PER_PHOTO = 4
# A key that more codes share is a common shape, such as a plate's rim, and says nothing.
LARGEST_BUCKET = 4


def candidate_pairs(hashes: np.ndarray, codes: list[np.ndarray]) -> np.ndarray:
    """Among all photos, by perceptual hash and by keypoints."""
    alike = close_pairs(hashes, MAX_HASH_DISTANCE)
    # Two of a much-repeated picture stand for the rest, or its codes would pass for common shapes.
    twins = alike[np.bitwise_count(hashes[alike[:, 0]] ^ hashes[alike[:, 1]]) <= TWIN_DISTANCE]
    kept = np.flatnonzero(np.bincount(twins[:, 1], minlength=len(hashes)) < 2)
    by_keypoints = kept[keypoint_pairs([codes[photo] for photo in kept], LARGEST_BUCKET)]
    return np.concatenate([_strongest(alike, 1 / _crowding(alike, alike)), by_keypoints])


def keypoint_pairs(codes: list[np.ndarray], largest_bucket: int) -> np.ndarray:
    ends = close_pairs(np.concatenate(codes), MAX_CODE_DISTANCE, largest_bucket)
    owners = np.arange(len(codes), dtype=np.int32).repeat([len(own) for own in codes])
    ends = ends[owners[ends[:, 0]] != owners[ends[:, 1]]]
    votes = joined(owners[ends[:, 0]], owners[ends[:, 1]])
    # Nearly every pair has one vote, by chance.
    pairs = _repeated(votes, MIN_VOTES)
    counted = np.append(pairs, -1)[pairs.searchsorted(votes)] == votes
    # A code shares its weight among all that are close to it, so a logo's many cannot outvote a copy's few.
    weights = np.bincount(pairs.searchsorted(votes[counted]), 1 / _crowding(ends[counted], ends))
    return _strongest(halves(pairs[weights >= MIN_WEIGHT]), weights[weights >= MIN_WEIGHT])


def _repeated(values: np.ndarray, times: int) -> np.ndarray:
    ordered = np.sort(values)
    return np.unique(ordered[times - 1 :][ordered[times - 1 :] == ordered[: 1 - times]])


def _crowding(some: np.ndarray, all_pairs: np.ndarray) -> np.ndarray:
    """For each of some close pairs, how many the busier of its two codes has."""
    ends = np.sort(all_pairs, axis=None)
    return (ends.searchsorted(some, "right") - ends.searchsorted(some)).max(axis=1)


def _strongest(pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The pairs that are among the heaviest for either of their photos."""
    photos = pairs.ravel()
    order = np.lexsort((-weights.repeat(2), photos))
    rank = np.arange(len(order)) - np.searchsorted(photos[order], photos[order])
    return pairs[order[rank < CANDIDATES_PER_PHOTO] // 2]
