"""Where and when a photo was taken, as its EXIF says."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from crawler.regions.geo import Point
from curation.decoding import open_photo

TIME_TAGS = (
    (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
    (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
    (Base.DateTime, Base.OffsetTime),
)


@dataclass(frozen=True)
class PhotoMetadata:
    point: Point | None = None
    accuracy_m: float | None = None
    taken: datetime | None = None  # The camera's local time, aware if the file has an offset.


def photo_metadata(content: bytes) -> PhotoMetadata:
    """Decodes no pixels and never raises: whatever is missing or broken is None."""
    exif = _attempt(_exif, content)
    point = _attempt(_point, exif)
    return PhotoMetadata(point, point and _attempt(_accuracy, exif), _attempt(_taken, exif))


def _attempt(read: Callable[[Any], Any], source: Any) -> Any:
    # Pillow raises nearly every kind of exception on damaged metadata, and any tag can hold any type.
    with suppress(Exception):
        return read(source)
    return None


def _exif(content: bytes) -> Image.Exif:
    photo = open_photo(content)
    # PNG's own `getexif` decodes the picture to look for a chunk behind it.
    if photo.format == "PNG" and "exif" not in photo.info and (start := content.rfind(b"eXIf")) > 0:
        photo.info["exif"] = content[start + 4 : start + 4 + int.from_bytes(content[start - 4 : start])]
    return Image.Image.getexif(photo)


def _point(exif: Image.Exif) -> Point | None:
    gps = exif.get_ifd(IFD.GPSInfo)
    latitude = _degrees(gps[GPS.GPSLatitude], gps[GPS.GPSLatitudeRef], "N", "S")
    longitude = _degrees(gps[GPS.GPSLongitude], gps[GPS.GPSLongitudeRef], "E", "W")
    # A camera with no fix writes zeros, or marks its last one as void.
    has_fix = (latitude or longitude) and _text(gps.get(GPS.GPSStatus, "")) != "V"
    return (latitude, longitude) if has_fix and abs(latitude) <= 90 and abs(longitude) <= 180 else None


def _degrees(value: Any, side: Any, positive: str, negative: str) -> float:
    """NaN, which is in no range, where a denominator is zero."""
    parts = value if isinstance(value, tuple) else (value,)
    size = abs(sum(math.copysign(float(part), 1) / 60**place for place, part in enumerate(parts)))
    return {positive: size, negative: -size}[_text(side)[:1]]


def _accuracy(exif: Image.Exif) -> float | None:
    metres = float(exif.get_ifd(IFD.GPSInfo)[GPS.GPSHPositioningError])
    return metres if 0 < metres < math.inf else None


def _taken(exif: Image.Exif) -> datetime | None:
    tags = {**exif, **(_attempt(exif.get_ifd, IFD.Exif) or {})}
    for time_tag, offset_tag in TIME_TAGS:
        with suppress(ValueError, TypeError, OverflowError):
            numbers: list[Any] = [int(part) for part in re.findall(r"\d+", _text(tags.get(time_tag, "")))]
            zone = _attempt(lambda text: datetime.strptime(text, "%z").tzinfo, _text(tags.get(offset_tag)))
            return datetime(*numbers[:6]).replace(tzinfo=zone)
    return None


def _text(value: Any) -> str:
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value)).strip("\0 ").upper()
