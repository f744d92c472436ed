"""Photos with a position and a time in their EXIF."""

import io

from PIL import Image
from PIL.ExifTags import GPS, IFD


def geotag(point):
    latitude, longitude = ((abs(value) // 1, abs(value) % 1 * 60, 0.0) for value in point)
    sides = {GPS.GPSLatitudeRef: "NS"[point[0] < 0], GPS.GPSLongitudeRef: "EW"[point[1] < 0]}
    return {GPS.GPSLatitude: latitude, GPS.GPSLongitude: longitude, **sides}


def tagged(gps, times=None, content=None, kind="JPEG"):
    exif, file = Image.Exif(), io.BytesIO()
    exif[IFD.GPSInfo], exif[IFD.Exif] = gps, times or {}
    picture = Image.open(io.BytesIO(content)) if content else Image.new("RGB", (64, 64))
    picture.save(file, kind, exif=exif.tobytes())
    return file.getvalue()
