"""Whether two matching photos are the same whole picture.

A studio shoots many dishes in one cup, or paints them on one template. Those match as edited copies do.
"""

from contextlib import suppress
from enum import IntEnum

import cv2
import numpy as np

from curation.decoding import decode
from curation.duplicates.features import SIDE, inside_border
from curation.duplicates.pixel_check import Agreement

# Of each photo inside its margins, since trimming them is not exact.
WHOLE_OVERLAP = 0.95
# By the blur's radius, how many of 255 levels a colour may differ. JPEG blurs colour more than brightness.
COLOUR_LIMITS = {2.5: 20, 5: 8}
SPOT_BLUR, SPOT_LIMIT = 1.5, 12
# Compression and resampling leave errors in proportion to the contrast nearby.
CONTRAST_ALLOWANCE = 0.15


class Likeness(IntEnum):
    # Only resized, recompressed, framed, mirrored or turned.
    WHOLE = 0
    # Anything less, such as cropped, filtered or lettered.
    EDITED = 1
    # Part of the food is different. Told from an edit only where a takedown depends on it.
    LOOK_ALIKE = 2


def have_equal_frames(first: bytes, second: bytes) -> bool:
    """Corner to corner, margins and all, which is exact for a copy that was only resized or recompressed."""
    one, other = (np.asarray(decode(content, at_least=2 * SIDE)) for content in (first, second))
    size = min(one.shape[1], other.shape[1]), min(one.shape[0], other.shape[0])
    one, other = (cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) for pixels in (one, other))
    box = inside_border(one // 2 + other // 2)
    height, width = one[box].shape[:2]
    scale = min(1, SIDE / (width * height) ** 0.5)
    size = max(1, round(scale * width)), max(1, round(scale * height))
    one, other = (cv2.resize(pixels[box], size, interpolation=cv2.INTER_AREA) for pixels in (one, other))
    return _are_equal(one.astype(np.float32), other.astype(np.float32))


def have_equal_contents(one: np.ndarray, other: np.ndarray, transform: np.ndarray, found: Agreement) -> bool:
    """Of working pixels, which have no margins, and match under `transform`."""
    return found.covering >= WHOLE_OVERLAP and have_equal_overlap(one, other, transform)


def have_equal_overlap(one: np.ndarray, other: np.ndarray, transform: np.ndarray) -> bool:
    one, other, inside = overlaid(one, other, refined(one, other, transform))
    return _are_equal(np.where(inside[..., None], one, other), other)


def refined(one: np.ndarray, other: np.ndarray, transform: np.ndarray) -> np.ndarray:
    """The transform, to a fraction of a pixel."""
    greys = [cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) for pixels in (one, other)]
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 1e-4)
    with suppress(cv2.error):  # It does not always converge.
        return cv2.findTransformECC(greys[0], greys[1], transform.astype("f4"), cv2.MOTION_AFFINE, until)[1]
    return transform


def overlaid(one: np.ndarray, other: np.ndarray, transform: np.ndarray) -> tuple[np.ndarray, ...]:
    """The first laid over the second, the second, and where they overlap."""
    size = other.shape[1::-1]
    moved = cv2.warpAffine(one, transform, size, borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.warpAffine(np.full(one.shape[:2], 255, np.uint8), transform, size)
    inside = cv2.erode(inside, np.ones((7, 7), np.uint8), borderValue=[0]) == 255
    return moved.astype(np.float32), other.astype(np.float32), inside


def _are_equal(one: np.ndarray, other: np.ndarray) -> bool:
    greys = (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) for pixels in (one, other))
    return _is_within(next(greys), next(greys), SPOT_BLUR, SPOT_LIMIT) and all(
        _is_within(one, other, blur, limit) for blur, limit in COLOUR_LIMITS.items()
    )


def _is_within(one: np.ndarray, other: np.ndarray, blur: float, limit: float) -> bool:
    # Most copies need no allowance, which is two thirds of the work.
    plain = np.abs(cv2.GaussianBlur(one - other, (0, 0), blur)).max()
    return bool(plain <= limit or difference(one, other, blur).max() <= limit)


def difference(one: np.ndarray, other: np.ndarray, blur: float) -> np.ndarray:
    """In levels, beyond what compression explains."""
    change = cv2.GaussianBlur(one - other, (0, 0), blur)
    return np.abs(change) - CONTRAST_ALLOWANCE * contrast((one + other) / 2, blur)


def contrast(pixels: np.ndarray, blur: float) -> np.ndarray:
    level, square = (cv2.GaussianBlur(values, (0, 0), blur) for values in (pixels, pixels * pixels))
    return np.sqrt(np.abs(square - level * level))
