"""The file that a release holds for a photo: one that plain Pillow opens, without location or device."""

import io
import re
import struct

from PIL import ExifTags, Image

from curation.decoding import (
    JPEG_END,
    JPEG_START,
    START_OF_SCAN,
    decode,
    open_photo,
    orientation,
    picture_segments,
    srgb_transform,
)

JPEG_QUALITY, JPEG_LONGEST_SIDE = 90, 65_500
# Of EXIF, XMP and colour profiles. Most photos from the web have none, and Pillow is slow to say so.
METADATA_MARKER = re.compile(rb"\xff[\xe1\xe2]")
PROFILE_CHUNK, MOST_PROFILE_CHUNKS = 65_519, 255
# The ICC tags that hold numbers for converting colours. Others hold text, or whatever a maker likes.
COLOUR_TAGS = (
    b"wtpt bkpt chad cicp rXYZ gXYZ bXYZ rTRC gTRC bTRC kTRC A2B0 A2B1 A2B2 B2A0 B2A1 B2A2 gamt".split()
)
DESCRIPTION_V2 = struct.pack(">4s4xI6s78x", b"desc", 6, b"Photo")
DESCRIPTION_V4 = struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", 10, 28) + "Photo".encode("utf-16-be")


def sanitize(content: bytes) -> tuple[bytes, str]:
    """The file and its suffix. A JPEG keeps its compressed pixels."""
    if content.startswith(JPEG_START):
        return _strip_jpeg(content), "jpg"
    source, image, buffer = open_photo(content), decode(content), io.BytesIO()
    if _is_lossy(content, source) and max(image.size) <= JPEG_LONGEST_SIDE:
        image.save(buffer, "JPEG", quality=JPEG_QUALITY, subsampling="4:4:4")
        return buffer.getvalue(), "jpg"
    image.save(buffer, "PNG")
    return buffer.getvalue(), "png"


def _is_lossy(content: bytes, source: Image.Image) -> bool:
    if source.format == "WEBP":
        return b"VP8 " in content
    return source.format in ("HEIF", "AVIF") or source.info.get("compression") in ("jpeg", "tiff_jpeg")


def _strip_jpeg(content: bytes) -> bytes:
    parts = [part for part in picture_segments(content) if part != JPEG_END]
    before_scans = len(content) - sum(len(part) for part in parts if part.startswith(START_OF_SCAN))
    added = _kept_metadata(open_photo(content)) if METADATA_MARKER.search(content, 0, before_scans) else []
    after_jfif = int(parts[0].startswith(b"\xff\xe0"))
    return b"".join([JPEG_START, *parts[:after_jfif], *added, *parts[after_jfif:], JPEG_END])


def _kept_metadata(source: Image.Image) -> list[bytes]:
    """Segments that say which way is up, and what the colours mean."""
    segments = []
    if (turn := orientation(source)) != 1:
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = turn
        segments.append(_segment(0xE1, exif.tobytes()))
    if srgb_transform(source.info.get("icc_profile"), source.mode):
        segments += _profile_segments(_anonymous_profile(source.info["icc_profile"]))
    return segments


def _segment(kind: int, payload: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, kind, len(payload) + 2) + payload


def _profile_segments(profile: bytes) -> list[bytes]:
    chunks = [profile[start : start + PROFILE_CHUNK] for start in range(0, len(profile), PROFILE_CHUNK)]
    if len(chunks) > MOST_PROFILE_CHUNKS:
        return []
    return [
        _segment(0xE2, b"ICC_PROFILE\0" + bytes([number, len(chunks)]) + chunk)
        for number, chunk in enumerate(chunks, 1)
    ]


def _anonymous_profile(profile: bytes) -> bytes:
    """An ICC profile with the same colours, without its own name, maker, model, platform or date."""
    entries = profile[132 : 132 + 12 * int.from_bytes(profile[128:132])]
    places = {tag: (start, start + size) for tag, start, size in struct.iter_unpack(">4sII", entries)}
    tags = {tag: profile[slice(*places[tag])] for tag in COLOUR_TAGS if tag in places}
    # The standard requires a description, in a type that depends on the version.
    tags[b"desc"] = DESCRIPTION_V4 if profile[8] >= 4 else DESCRIPTION_V2
    table, body = len(tags).to_bytes(4), b""
    body_start = 132 + 12 * len(tags)
    offsets: dict[bytes, int] = {}
    for tag, value in tags.items():
        if value not in offsets:
            offsets[value] = body_start + len(body)
            body += value + bytes(-len(value) % 4)
        table += struct.pack(">4sII", tag, offsets[value], len(value))
    version_and_spaces, intent_and_light = profile[8:24], profile[64:80]
    size = body_start + len(body)
    return (
        struct.pack(">I4x16s12x4s24x16s48x", size, version_and_spaces, b"acsp", intent_and_light)
        + table
        + body
    )
