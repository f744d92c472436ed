"""Which copy of a picture is nearest to the original."""

from collections.abc import Collection
from typing import Any

import cv2
import numpy as np
import pyarrow as pa

from curation.decoding import decode, open_photo
from curation.duplicates.features import one_thread
from curation.photos.mapping import map_photos
from menuset.compute.cached_map import Computation, in_threads
from menuset.workspace import Workspace

LINES = 48
GREYSCALE = 0.7
# The mean quantisation step of a JPEG at quality 75. Coarser ones are marked down.
FINE_STEP = 29


def quality(content: bytes) -> float:
    """Grows with the number of pixels that hold detail. It only ranks copies of one picture."""
    pixels = np.asarray(decode(content))
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    inner = grey[_inside_bands(grey), _inside_bands(grey.T)]
    # The power under 1 settles a tie for the file that was not enlarged.
    detail = inner.size**0.75 * min(_finest(inner), _finest(inner.T)) ** 2
    colour = 1 if np.ptp(pixels[::16, ::16], axis=2).max() > 8 else GREYSCALE
    return float(detail * (inner.size / grey.size) ** 2 * colour * _fidelity(content))


def _inside_bands(grey: np.ndarray) -> slice:
    """The rows between the bands of one shade, lettered or not, at the top and the bottom."""
    sample = grey[:, :: max(grey.shape[1] // 64, 1)].astype(np.int16)
    depths = []
    for rows in (sample, sample[::-1]):
        shares = (np.abs(rows[: len(rows) // 3] - np.median(rows[0])) <= 6).mean(axis=1)
        # A band ends at a straight edge, which a plain table or backdrop does not.
        edges = np.flatnonzero((shares[:-3] > 0.8) & (shares[:-3] - shares[3:] > 0.4))
        depths.append(int(edges[-1]) + 2 if len(edges) else 0)
    return slice(depths[0], len(grey) - depths[1])


def _finest(grey: np.ndarray) -> float:
    """The frequency under which most of the edges' energy lies. Enlarging a photo lowers it in proportion."""
    lines = grey[np.linspace(0, len(grey) - 1, LINES).astype(int)].astype(np.float32)
    energy = np.abs(np.fft.rfft(np.diff(lines, prepend=lines[:, :1]))) ** 2
    # Each line has an equal say, so that a few with lettering do not decide. Plain ones have none.
    total = (energy / (energy.sum(axis=1, keepdims=True) + lines.shape[1] ** 2)).sum(axis=0).cumsum()
    return float(np.interp(0.6 * total[-1], total, np.linspace(0, 1, len(total))))


def _fidelity(content: bytes) -> float:
    tables = getattr(open_photo(content), "quantization", None)
    return min(1, FINE_STEP / float(np.mean(tables[min(tables)]) + 1)) if tables else 1


@one_thread()
def rate_photos(contents: list[bytes]) -> list[dict[str, Any]]:
    return [{"quality": found} for found in in_threads(quality, contents)]


QUALITY = Computation("quality", "", pa.schema({"quality": pa.float64()}), rate_photos)


def qualities(workspace: Workspace, photo_ids: Collection[str]) -> dict[str, float]:
    table = map_photos(workspace, QUALITY, photo_ids)
    return dict(zip(table["photo_id"].to_pylist(), table["quality"].to_pylist(), strict=True))
