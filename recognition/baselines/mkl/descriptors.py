"""The six descriptors of van de Sande et al. (2010) that the paper uses.

SIFT is computed here because OpenCV's takes only 8-bit pictures, and rounding the weak
opponent channels to those would cost the invariances that they are chosen for.
"""

from functools import partial

import numpy as np

from recognition.baselines.mkl.points import PATCH
from recognition.encoder.base import unit_rows

CELLS, DIRECTIONS, SIFT_CLIP = 4, 8, 0.2
SIFT_SIZE = CELLS * CELLS * DIRECTIONS
HUE_BINS = 36
# In the order of the paper's Table 1.
SIZES = {
    "colour_moments": 21,
    "c_sift": 3 * SIFT_SIZE,
    "hue_histogram": HUE_BINS,
    "opponent_sift": 3 * SIFT_SIZE,
    "rgb_sift": 3 * SIFT_SIZE,
    "sift": SIFT_SIZE,
}
# Far below one grey level, and far above rounding: a flat channel is not scaled up into noise.
FLAT = 1e-4
_unit = partial(unit_rows, shortest=FLAT)
# Red against green, yellow against blue, and intensity.
OPPONENT = (np.array([[1, -1, 0], [1, 1, -2], [1, 1, 1]]) / np.sqrt([[2], [6], [3]])).astype(np.float32)
# Each sample's place along a patch's side, from -1 to 1.
PLACES = (2 * np.arange(PATCH, dtype=np.float32) + 1) / PATCH - 1


def describe(patches: np.ndarray) -> dict[str, np.ndarray]:
    """For each descriptor, a row for each patch."""
    if not len(patches):
        return {name: np.empty((0, size), np.float32) for name, size in SIZES.items()}
    opponent = (OPPONENT @ patches.reshape(len(patches), 3, -1)).reshape(patches.shape)
    opponent_sift = sift(opponent)
    intensity_sift = opponent_sift[:, -SIFT_SIZE:]
    return {
        "colour_moments": colour_moments(patches),
        "c_sift": np.hstack([sift(opponent[:, :2] / np.maximum(opponent[:, 2:], FLAT)), intensity_sift]),
        "hue_histogram": hue_histogram(opponent),
        "opponent_sift": opponent_sift,
        "rgb_sift": sift(patches),
        "sift": intensity_sift,
    }


def colour_moments(patches: np.ndarray) -> np.ndarray:
    """Generalised moments up to order 1 and degree 2, with each band's offset and gain divided out.

    That fixes six of the 27, the bands' means and variances, and leaves 21 invariants.
    """
    bands = patches.reshape(len(patches), 3, -1)
    bands = bands - bands.mean(axis=2, keepdims=True)
    bands /= np.maximum(bands.std(axis=2, keepdims=True), FLAT)
    mixed = bands * np.roll(bands, 1, axis=1)
    places = np.stack(np.meshgrid(PLACES, PLACES), axis=-1).reshape(-1, 2) / PLACES.std()
    first_order = np.hstack([bands, bands**2, mixed]) @ places / PATCH**2
    return np.hstack([mixed.mean(axis=2), first_order.reshape(len(patches), -1)])


def hue_histogram(opponent: np.ndarray) -> np.ndarray:
    """Each hue counts by its saturation, since hue is unstable near grey."""
    hue_weights = _angle_bins(opponent[:, 1], opponent[:, 0], HUE_BINS)
    return _unit(np.ones(PATCH**2, np.float32) @ hue_weights.reshape(len(opponent), -1, HUE_BINS) / PATCH**2)


def sift(channels: np.ndarray) -> np.ndarray:
    """Lowe's descriptor of each channel, upright, and normalised apart from the others."""
    down, across = np.gradient(channels, axis=(2, 3))
    gradients = _angle_bins(across, down, DIRECTIONS).reshape(len(channels), -1, PATCH**2, DIRECTIONS)
    centres = (2 * np.arange(CELLS, dtype=np.float32)[:, None] + 1) / CELLS - 1
    shares = np.maximum(1 - np.abs(PLACES - centres) * CELLS / 2, 0) * np.exp(-(PLACES**2) / 2)
    cells = (np.kron(shares, shares) @ gradients).reshape(len(channels), -1, SIFT_SIZE)
    return _unit(np.minimum(_unit(cells), SIFT_CLIP) * (cells.max(axis=2, keepdims=True) > FLAT)).reshape(
        len(channels), -1
    )


def _angle_bins(x: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    """A row for each vector, with its length shared between the two bins nearest to its angle."""
    x, y = x.ravel(), y.ravel()
    length, place = np.sqrt(x * x + y * y), np.arctan2(y, x) * np.float32(count / (2 * np.pi))
    below = np.floor(place)
    upper_share, lower = length * (place - below), below.astype(np.int32)
    bins, starts = np.zeros(len(x) * count, np.float32), np.arange(len(x)) * count
    wrapped = np.arange(count)
    bins[starts + wrapped[lower]] = length - upper_share
    bins[starts + wrapped[lower + 1]] = upper_share
    return bins.reshape(-1, count)
