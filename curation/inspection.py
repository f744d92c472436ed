"""Looking at each photo once: whether it is usable, its measures, and its fingerprints."""

from collections.abc import Collection
from typing import Any

import imagehash
import numpy as np
import pyarrow as pa

from crawler.locator import crawl_shards
from curation.decoding import UnreadablePhotoError, decode
from curation.photo_work import PhotoWork, cached_results
from curation.reasons import Reason


def inspect_photo(content: bytes) -> dict[str, Any]:
    try:
        image = decode(content)
    except UnreadablePhotoError as error:
        return {"reason": Reason.UNDECODABLE.value, "detail": str(error)}
    phash = np.packbits(imagehash.phash(image).hash).tobytes()
    return {"width": image.width, "height": image.height, "file_size": len(content), "phash": phash}


def inspect_photos(contents: list[bytes]) -> list[dict[str, Any]]:
    return [inspect_photo(content) for content in contents]


INSPECTION = PhotoWork(
    "images",
    "1",
    pa.schema(
        {
            "reason": pa.string(),
            "detail": pa.string(),
            "width": pa.int64(),
            "height": pa.int64(),
            "file_size": pa.int64(),
            "phash": pa.binary(),
        }
    ),
    inspect_photos,
)


def inspections(photo_ids: Collection[str]) -> pa.Table:
    return cached_results(INSPECTION, photo_ids, crawl_shards)
