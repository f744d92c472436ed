"""What is kept of a photo to find its copies: a perceptual hash, and keypoints with a small hash each."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from operator import attrgetter
from typing import Any

import cv2
import imagehash
import numpy as np
import pyarrow as pa
from PIL import Image
from threadpoolctl import ThreadpoolController

from curation.decoding import decode
from menuset.compute.cached_map import Computation

SIDE = 208
KEYPOINTS = 160
# Keypoints are spread over a grid, so that a caption's or a logo's sharp corners do not take them all.
CELL = 32
LEVELS, LEVEL_STEP = 6, 1.2
PATCH, PATCH_STEP = 12, 2.4
# Of 255 levels, along a line of a margin.
PLAIN_RANGE = 24
# Positions are in quarters of a pixel.
KEYPOINT = np.dtype([("code", "<u8"), ("x", "<u2"), ("y", "<u2"), ("flipped", "u1")])


@contextmanager
def one_thread() -> Iterator[None]:
    """The pool has a worker on every core. Threads within each would make the work several times dearer."""
    cv2.setNumThreads(1)
    with _thread_pools().limit(limits=1):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the loaded libraries is slow, and numpy's and OpenCV's are loaded by now."""
    return ThreadpoolController()


def inside_border(pixels: np.ndarray) -> tuple[slice, slice]:
    """The part of a photo inside any plain margins."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    ends = (cv2.minMaxLoc(edge)[:2] for edge in (grey[:1], grey[-1:], grey[:, :1], grey[:, -1:]))
    if all(brightest - darkest > PLAIN_RANGE for darkest, brightest in ends):
        return np.s_[:, :]
    rows, columns = (np.flatnonzero(np.ptp(grey, axis=axis) > PLAIN_RANGE) for axis in (1, 0))
    if min(len(rows), len(columns)) < min(grey.shape) / 4:
        return np.s_[:, :]
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def working_pixels(content: bytes) -> np.ndarray:
    """The photo without its border, at an area of `SIDE` squared. Keypoints' positions refer to this."""
    return _at_working_size(decode(content, at_least=SIDE))


def _at_working_size(image: Image.Image) -> np.ndarray:
    pixels = np.asarray(image)
    pixels = pixels[inside_border(pixels)]
    height, width = pixels.shape[:2]
    scale = min(SIDE / (width * height) ** 0.5, 4 * SIDE / max(width, height))
    size = (max(round(width * scale), SIDE // 4), max(round(height * scale), SIDE // 4))
    # Halving, then one linear step, is several times quicker than averaging areas of any other size.
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    return cv2.resize(pixels, size)


def _corners(grey: np.ndarray) -> np.ndarray:
    """Rows of x, y, angle, level and strength."""
    detector = cv2.ORB.create(
        2 * KEYPOINTS,
        LEVEL_STEP,
        LEVELS,
        edgeThreshold=14,
        patchSize=27,
        scoreType=cv2.ORB_FAST_SCORE,
        fastThreshold=14,
    )
    found = detector.detect(grey)
    corners = np.empty((len(found), 5), np.float32)
    if found:
        corners[:, :2] = cv2.KeyPoint.convert(found)
        for column, name in enumerate(("angle", "octave", "response"), 2):
            corners[:, column] = np.fromiter(map(attrgetter(name), found), np.float32, len(found))
    return corners


def _keypoints(grey: np.ndarray, corners: np.ndarray) -> np.ndarray:
    x, y, angle, level, _ = corners.T
    terms = _patches(grey, x, y, np.radians(angle), level) @ _WAVES
    # Mirroring a patch negates its odd terms. All are turned one way, so a mirrored copy has equal codes.
    flipped = terms[:, _FIRST_ODD].sum(axis=1) < 0
    signs = (terms > 0) ^ (flipped[:, None] & _ODD)
    found = np.empty(len(x), KEYPOINT)
    found["code"] = np.packbits(signs, bitorder="little").view("<u8")
    found["x"], found["y"], found["flipped"] = np.rint(4 * x), np.rint(4 * y), flipped
    return found


def _spread(corners: np.ndarray) -> np.ndarray:
    """The strongest corner of each cell and level, then the second strongest, and so on."""
    x, y, _, level, strength = corners.T
    size = CELL * LEVEL_STEP**level
    cell = (level * 64 + x // size) * 64 + y // size
    order = np.lexsort((-strength, cell))
    rank = np.arange(len(order)) - np.searchsorted(cell[order], cell[order])
    return corners[order[np.lexsort((-strength[order], rank))[:KEYPOINTS]]]


def _patches(
    grey: np.ndarray, x: np.ndarray, y: np.ndarray, angle: np.ndarray, level: np.ndarray
) -> np.ndarray:
    """The pixels around each corner, turned to its direction and scaled to its size."""
    cos, sin = LEVEL_STEP**level * np.cos(angle), LEVEL_STEP**level * np.sin(angle)
    columns, rows = np.stack([x, cos, -sin], axis=1) @ _GRID, np.stack([y, sin, cos], axis=1) @ _GRID
    patches = np.empty_like(columns)
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)
    for step in range(LEVELS // 2):
        # Larger corners are read from a softer picture.
        for _ in range(step + 1):
            smooth = cv2.GaussianBlur(smooth, (5, 5), 0)
        if (chosen := level // 2 == step).any():
            patches[chosen] = cv2.remap(
                smooth, columns[chosen], rows[chosen], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
            )
    return patches - patches.mean(axis=1, keepdims=True)


def _waves() -> tuple[np.ndarray, np.ndarray]:
    """The 64 slowest cosine waves over a patch, and which of them a mirror negates."""
    orders = sorted(np.ndindex(PATCH, PATCH), key=lambda order: np.hypot(*order))
    # The mean says nothing, and the slope along a corner's direction is always upwards.
    orders = [order for order in orders if order not in ((0, 0), (0, 1))][:64]
    places = (np.arange(PATCH) + 0.5) * np.pi / PATCH
    cosines = np.cos(np.arange(PATCH)[:, None] * places) * np.sin(places) ** 0.5
    waves = [np.outer(cosines[across], cosines[along]).ravel() for across, along in orders]
    return np.array(waves, np.float32).T, np.array([across % 2 == 1 for across, _ in orders])


_WAVES, _ODD = _waves()
_FIRST_ODD = np.flatnonzero(_ODD)[:2]
_OFFSETS = (np.arange(PATCH) - (PATCH - 1) / 2) * PATCH_STEP
_GRID = np.array([np.ones(PATCH**2), np.tile(_OFFSETS, PATCH), _OFFSETS.repeat(PATCH)], np.float32)


@one_thread()
def describe_photos(contents: list[bytes]) -> list[dict[str, Any]]:
    return describe_greys([working_grey(decode(content, at_least=SIDE)) for content in contents])


def working_grey(image: Image.Image) -> np.ndarray:
    """Of a photo that was decoded with `at_least=SIDE`."""
    return cv2.cvtColor(_at_working_size(image), cv2.COLOR_RGB2GRAY)


def describe_greys(greys: list[np.ndarray]) -> list[dict[str, Any]]:
    """Each step is taken for all photos before the next, while the processor still has its code at hand."""
    small = [Image.fromarray(cv2.resize(grey, (32, 32), interpolation=cv2.INTER_AREA)) for grey in greys]
    hashes = [int.from_bytes(np.packbits(imagehash.phash(image).hash).tobytes()) for image in small]
    corners = [_corners(grey) for grey in greys]
    corners = [_spread(found) for found in corners]
    return [
        {"phash": phash, "keypoints": _keypoints(grey, found).tobytes()}
        for phash, grey, found in zip(hashes, greys, corners, strict=True)
    ]


FEATURES = Computation(
    "features",
    "",
    pa.schema({"phash": pa.uint64(), "keypoints": pa.large_binary()}),
    describe_photos,
)
