"""Whether one of two matching photos was cut from the other and not otherwise changed, as a thumbnail is."""

import cv2
import numpy as np

from curation.decoding import decode
from curation.duplicates.features import PLAIN_RANGE, SIDE
from curation.duplicates.likeness import WHOLE_OVERLAP, have_equal_overlap

# An edge with this share in one shade runs through a backdrop, and at most touches the food.
BACKDROP_SHARE = 0.7


def is_cut_from(content: bytes, part: np.ndarray, whole: np.ndarray, transform: np.ndarray) -> bool:
    """`part` is the working pixels of `content`, and `transform` takes it to those of the whole."""
    height, width = part.shape[:2]
    inside = cv2.warpAffine(
        np.ones(whole.shape[:2], np.uint8), transform, (width, height), flags=cv2.WARP_INVERSE_MAP
    )
    if inside.mean() < WHOLE_OVERLAP:
        return False
    corners = np.array([(x, y, 1) for x in (0, whole.shape[1]) for y in (0, whole.shape[0])])
    x, y = cv2.invertAffineTransform(transform) @ corners.T / [[width], [height]]
    is_cut = np.array([-y.min(), y.max() - 1, -x.min(), x.max() - 1]) > (1 - WHOLE_OVERLAP) / 2
    # A dish alone on a backdrop is no crop of the meal that was made by pasting another beside it.
    return bool((is_cut & ~_backdrop_edges(content)).any()) and have_equal_overlap(part, whole, transform)


def _backdrop_edges(content: bytes) -> np.ndarray:
    """For the top, bottom, left and right, margins included."""
    grey = np.asarray(decode(content, at_least=SIDE).convert("L"))
    edges = (grey[0], grey[-1], grey[:, 0], grey[:, -1])
    shares = [(np.abs(edge - np.median(edge)) <= PLAIN_RANGE / 2).mean() for edge in edges]
    return np.array(shares) >= BACKDROP_SHARE
