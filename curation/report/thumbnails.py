"""Small pictures to put inside a page."""

import base64
import io
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from crawler.store.packs import PackShard
from curation.decoding import UnreadablePhotoError, decode
from curation.release.reader import RowGroupShard

SIDE = 280
THREADS = 2  # Each holds one whole decoded photo.


@dataclass(frozen=True)
class Thumbnail:
    uri: str
    width: int
    height: int


def thumbnail(content: bytes) -> Thumbnail | None:
    """A JPEG of the pixels alone, or nothing for a file that cannot be read."""
    try:
        image = decode(content, at_least=SIDE)
    except UnreadablePhotoError:
        return None
    image.thumbnail((SIDE, SIDE))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=75, optimize=True)
    return Thumbnail("data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode(), *image.size)


def thumbnails(shards: Iterable[PackShard | RowGroupShard]) -> dict[str, Thumbnail | None]:
    """By photo id, from the crawls' shards or a release's."""
    made: dict[str, Thumbnail | None] = {}
    with ThreadPoolExecutor(THREADS) as pool:
        for shard in shards:
            made.update(zip(shard.keys, pool.map(thumbnail, shard.read()), strict=True))
    return made
