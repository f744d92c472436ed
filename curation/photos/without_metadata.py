"""A photo's file without location or device, on which all work gives the original's results."""

import struct

from curation.decoding import JPEG_END, JPEG_START, open_photo, orientation, picture_segments, srgb_transform
from curation.photos.sanitizing import sanitize

PNG_START = b"\x89PNG\r\n\x1a\n"
PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")


def without_metadata(content: bytes) -> bytes | None:
    """No longer than the original. Nothing where only the original is sure to decode as it does."""
    try:
        if content.startswith(JPEG_START) and JPEG_END in picture_segments(content):
            bare = sanitize(content)[0]
        elif content.startswith(PNG_START):
            bare = _bare_png(content)
        elif content[8:16] in (b"WEBPVP8 ", b"WEBPVP8L"):
            # A WebP of one chunk has no room for metadata.
            size = int.from_bytes(content[16:20], "little")
            return content if len(content) == 20 + size + size % 2 else None
        else:
            return None
        return bare if len(bare) <= len(content) and _header(bare) == _header(content) else None
    # Pillow raises nearly every kind of exception on damaged files.
    except Exception:
        return None


def _bare_png(content: bytes) -> bytes:
    parts, position, kind = [PNG_START], len(PNG_START), b""
    while kind != b"IEND":
        size, kind = struct.unpack_from(">I4s", content, position)
        if kind in PIXEL_CHUNKS:
            parts.append(content[position : position + size + 12])
        position += size + 12
    return b"".join(parts)


def _header(content: bytes) -> tuple[object, ...]:
    image = open_photo(content)
    return (
        image.size,
        image.mode,
        orientation(image),
        bool(srgb_transform(image.info.get("icc_profile"), image.mode)),
    )
