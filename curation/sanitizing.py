"""The file that a release holds for a photo: one that plain Pillow opens, without location or device."""

import io
import re

from PIL import ExifTags, Image

from curation.decoding import decode

JPEG_START, START_OF_SCAN, COMMENT = b"\xff\xd8", 0xDA, 0xFE
# The application segments that change how a JPEG looks.
VISIBLE = (b"ICC_PROFILE\0", b"Adobe")
MARKER = re.compile(rb"\xff+([^\x00\xd0-\xd7\xff])")


def sanitize(content: bytes) -> tuple[bytes, str]:
    """The file and its suffix. A JPEG keeps its compressed pixels."""
    if content.startswith(JPEG_START):
        return _strip_jpeg(content), "jpg"
    image = decode(content)
    image.info.clear()
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue(), "png"


def _strip_jpeg(content: bytes) -> bytes:
    parts = [JPEG_START]
    orientation = Image.open(io.BytesIO(content)).getexif().get(ExifTags.Base.Orientation, 1)
    if orientation in range(2, 9):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        parts.append(b"\xff\xe1" + (len(exif.tobytes()) + 2).to_bytes(2) + exif.tobytes())
    position = 2
    while (marker := MARKER.search(content, position)) and (kind := marker[1][0]) != 0xD9:
        start = marker.end()
        position = start + int.from_bytes(content[start : start + 2])
        if kind == START_OF_SCAN:
            following = MARKER.search(content, position)
            position = following.start() if following else len(content)
        is_metadata = 0xE0 <= kind <= 0xEF or kind == COMMENT
        if not is_metadata or content.startswith(VISIBLE, start + 2):
            parts.append(content[start - 2 : position])
    return b"".join(parts) + b"\xff\xd9"
