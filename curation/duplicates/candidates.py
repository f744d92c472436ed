"""Which pairs of photos are worth comparing. Each search gives rows of two positions, the smaller first."""

import numpy as np

from curation.duplicates.hamming_search import close_pairs
from curation.duplicates.partitioned_search import LARGEST_BUCKET, StoredCodes, is_large, partitioned_pairs
from curation.duplicates.votes import crowding, keypoint_pairs, strongest

MAX_HASH_DISTANCE = 8
TWIN_DISTANCE = 4


def candidate_pairs(hashes: np.ndarray, stored: StoredCodes, sought: np.ndarray | None = None) -> np.ndarray:
    """Among all photos, by perceptual hash and by keypoints. Pairs with no `sought` photo may be left out."""
    alike = close_pairs(hashes, MAX_HASH_DISTANCE)
    # Two of a much-repeated picture stand for the rest, or its codes would pass for common shapes.
    twins = alike[np.bitwise_count(hashes[alike[:, 0]] ^ hashes[alike[:, 1]]) <= TWIN_DISTANCE]
    kept = np.flatnonzero(np.bincount(twins[:, 1], minlength=len(hashes)) < 2)
    if not is_large(stored, kept):
        by_keypoints = kept[keypoint_pairs(stored.codes(kept), stored.counts[kept], LARGEST_BUCKET)]
    else:
        if sought is not None:
            sought = sought.copy()
            sought[twins[sought[twins[:, 1]], 0]] = True
        by_keypoints = partitioned_pairs(stored, kept, sought)
    return np.concatenate([strongest(alike, 1 / crowding(alike)), by_keypoints])
