"""Looking at each photo once: whether it is usable, and its measures."""

import math
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from more_itertools import constrained_batches
from PIL import Image

from curation.decoding import UnreadablePhotoError, decode_with_size
from curation.photos.mapping import map_photos
from curation.reasons import Reason
from menuset.compute.cached_map import Computation
from menuset.workspace import Workspace

# Every photo is measured at the area of a square this wide, so that sizes compare.
MEASURED_SIDE = 192
# Of 255 levels. Compression leaves this much ripple on a flat colour.
BLANK_RANGE = 3
PIXELS_AT_ONCE = 1 << 21

# A photo's row of results, and its image if it is usable. A large one is shrunk.
Inspected = tuple[dict[str, Any], Image.Image | None]


def inspect_photo(content: bytes) -> dict[str, Any]:
    return inspect_photos([content])[0]


def inspect_photos(contents: list[bytes]) -> list[dict[str, Any]]:
    return [row for some in inspected(contents) for row, _ in some]


def inspected(contents: list[bytes]) -> Iterator[list[Inspected]]:
    """A few at a time: one step on many photos is quicker than all steps on each in turn."""
    for some in constrained_batches(map(_decoded, contents), PIXELS_AT_ONCE, get_len=_pixels, strict=False):
        yield [_measured(row, image) if image else (row, None) for row, image in some]


def _decoded(content: bytes) -> Inspected:
    try:
        # Twice the measured size, so that the decoder's own shrinking does not show in the sharpness.
        image, (width, height) = decode_with_size(content, at_least=2 * MEASURED_SIDE)
    except UnreadablePhotoError as error:
        return {"reason": error.reason.value, "detail": str(error), "file_size": len(content)}, None
    return {"width": width, "height": height, "file_size": len(content)}, image


def _pixels(photo: Inspected) -> int:
    return math.prod(photo[1].size) if photo[1] else 0


def _measured(row: dict[str, Any], image: Image.Image) -> Inspected:
    row = row | _measures(image)
    # A flat picture has no edges, so most photos are spared the closer look.
    if row["sharpness"] < 100 and _is_blank(image):
        return {**row, "reason": Reason.BLANK.value, "detail": "one flat colour"}, None
    return row, image


def _measures(image: Image.Image) -> dict[str, float]:
    scale = MEASURED_SIDE / math.sqrt(image.width * image.height)
    width, height = (min(max(3, round(side * scale)), MEASURED_SIDE**2) for side in image.size)
    grey = np.asarray(image.convert("L").resize((width, height), Image.Resampling.BILINEAR), np.int16)
    laplacian = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:] - 4 * grey[1:-1, 1:-1]
    sharpness, brightness = laplacian.astype(np.float32).var(), grey.astype(np.float32).mean()
    return {"sharpness": round(float(sharpness), 2), "brightness": round(float(brightness) / 255, 4)}


def _is_blank(image: Image.Image) -> bool:
    """Judged on patches, which average noise away and still show a small or faint subject."""
    patches = np.asarray(image.resize((32, 32), Image.Resampling.BOX))
    return bool(np.ptp(patches, axis=(0, 1)).max() <= BLANK_RANGE)


INSPECTION = Computation(
    "images",
    "",
    pa.schema(
        {
            "reason": pa.string(),
            "detail": pa.string(),
            "width": pa.int64(),
            "height": pa.int64(),
            "file_size": pa.int64(),
            "sharpness": pa.float64(),
            "brightness": pa.float64(),
        }
    ),
    inspect_photos,
)


def inspections(workspace: Workspace, photo_ids: Collection[str]) -> pa.Table:
    return map_photos(workspace, INSPECTION, photo_ids)
