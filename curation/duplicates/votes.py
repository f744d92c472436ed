"""From close codes to pairs of photos: each two close codes are a vote for their photos."""

import numpy as np

from curation.duplicates.hamming_search import close_pairs, halves, joined

MAX_CODE_DISTANCE = 9
MIN_VOTES = 4
MIN_WEIGHT = 2
CANDIDATES_PER_PHOTO = 4


def keypoint_pairs(codes: np.ndarray, counts: np.ndarray, largest_bucket: int) -> np.ndarray:
    """In memory. The codes are of one photo after another, with `counts` for each."""
    owners = np.arange(len(counts), dtype=np.int32).repeat(counts)
    pairs, weights = tally(*votes_of(close_pairs(codes, MAX_CODE_DISTANCE, largest_bucket), owners))
    return strongest(halves(pairs), weights)


def votes_of(ends: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of close codes from two photos, those photos `joined`, and its `crowding`."""
    ends = ends[owners[ends[:, 0]] != owners[ends[:, 1]]]
    return joined(owners[ends[:, 0]], owners[ends[:, 1]]), crowding(ends)


def crowding(pairs: np.ndarray) -> np.ndarray:
    """For each close pair, how many the busier of its two codes has."""
    counts = np.bincount(pairs.ravel())
    return np.maximum(counts[pairs[:, 0]], counts[pairs[:, 1]])


def tally(votes: np.ndarray, crowds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs with enough votes, ascending, and their weights."""
    # Nearly every pair has one vote, by chance.
    pairs = _repeated(votes, MIN_VOTES)
    at = pairs.searchsorted(votes)
    (counted,) = (np.append(pairs, -1)[at] == votes).nonzero()
    # Sums are rounded alike, in whatever order the votes came.
    counted = counted[crowds[counted].argsort()]
    # A code shares its weight among all that are close to it, so a logo's many cannot outvote a copy's few.
    weights = np.bincount(at[counted], 1 / crowds[counted]).astype(np.float64)
    return pairs[weights >= MIN_WEIGHT], weights[weights >= MIN_WEIGHT]


def _repeated(values: np.ndarray, times: int) -> np.ndarray:
    ordered = np.sort(values)
    return np.unique(ordered[times - 1 :][ordered[times - 1 :] == ordered[: 1 - times]])


def strongest(pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The pairs that are among the heaviest for either of their photos."""
    photos = pairs.ravel()
    order = np.lexsort((-weights.repeat(2), photos))
    rank = np.arange(len(order)) - np.searchsorted(photos[order], photos[order])
    return pairs[order[rank < CANDIDATES_PER_PHOTO] // 2]
