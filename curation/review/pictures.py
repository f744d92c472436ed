"""A photo's pixels for the page. The stored file itself is never sent."""

import io
from collections.abc import Iterable
from threading import BoundedSemaphore

from PIL import Image

from crawler.store.crawl import DATABASE
from crawler.store.locator import crawl_shards
from curation.decoding import UnreadablePhotoError, decode
from curation.release.reader import Release
from menuset.compute.cached_map import Shard
from menuset.errors import UserError
from menuset.workspace import Workspace

SMALL, LARGE = 360, 1600
DECODING = BoundedSemaphore(2)  # Each holds one whole decoded photo.


def photo_jpeg(workspace: Workspace, photo_id: str, side: int) -> bytes | None:
    """From the crawls, which have the rejected ones too. A clone has only the release."""
    shards: Iterable[Shard]
    with DECODING:
        try:
            if any(workspace.crawls.glob(f"*/{DATABASE}")):
                shards = crawl_shards(workspace, [photo_id])
            else:
                shards = Release(workspace.release).shards([photo_id])
            return next((picture_jpeg(content, side) for shard in shards for content in shard.read()), None)
        except (UserError, KeyError):
            return None


def picture_jpeg(content: bytes, side: int) -> bytes | None:
    try:
        image = decode(content, at_least=side * 2 // 3)
    except UnreadablePhotoError:
        return None
    image.thumbnail((side, side))
    return as_jpeg(image)


def as_jpeg(image: Image.Image) -> bytes:
    image.save(buffer := io.BytesIO(), "JPEG", quality=82)
    return buffer.getvalue()
