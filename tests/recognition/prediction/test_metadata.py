import io
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, Base
from PIL.TiffImagePlugin import IFDRational

from recognition.prediction.metadata import PhotoMetadata, photo_metadata
from tests.recognition.geotags import geotag, tagged

SYDNEY = geotag((-33.8568, 151.2153))


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "PNG", "WEBP", "AVIF", "TIFF"])
def test_each_format_gives_place_and_time_without_decoding(kind, monkeypatch):
    times = {Base.DateTimeOriginal: "2024:05:06 19:30:01", Base.OffsetTimeOriginal: "-03:30"}
    content = tagged(SYDNEY | {GPS.GPSHPositioningError: 12.5}, times, kind=kind)
    monkeypatch.setattr(type(Image.open(io.BytesIO(content))), "load", None)
    found = photo_metadata(content)
    assert found.point == pytest.approx((-33.8568, 151.2153)) and found.accuracy_m == 12.5
    assert found.taken == datetime(2024, 5, 6, 19, 30, 1, tzinfo=timezone(-timedelta(hours=3.5)))


@pytest.mark.parametrize(
    "gps",
    [
        {},
        geotag((0, 0)),
        geotag((91, 8)),
        geotag((50, 181)),
        SYDNEY | {GPS.GPSLatitude: (IFDRational(0, 0),) * 3},
        SYDNEY | {GPS.GPSLatitudeRef: ""},
        SYDNEY | {GPS.GPSStatus: "V"},
    ],
)
def test_a_position_that_is_no_fix_is_none_and_keeps_the_time(gps):
    times = {Base.DateTimeOriginal: "0000:00:00 00:00:00", Base.DateTimeDigitized: "2024-05-06T19:30:01"}
    assert photo_metadata(tagged(gps, times)) == PhotoMetadata(taken=datetime(2024, 5, 6, 19, 30, 1))


@given(st.lists(st.tuples(st.integers(0, 260), st.integers(0, 255)), max_size=6), st.integers(0, 900))
def test_damage_gives_a_point_on_earth_or_none(changes, length):
    content = bytearray(tagged(SYDNEY, {Base.DateTimeOriginal: "2024:05:06 19:30:01"}))
    for position, value in changes:
        content[position] = value
    point = photo_metadata(bytes(content[:length])).point
    assert point is None or (abs(point[0]) <= 90 and abs(point[1]) <= 180)


def test_cameras_own_files(shared):
    nikon = photo_metadata((shared / "images/gps/DSCN0010.jpg").read_bytes())
    assert nikon.point == pytest.approx((43.467448, 11.885127)) and nikon.taken.year == 2008
    assert photo_metadata((shared / "images/gps/empty_gps_ifd.jpg").read_bytes()).point is None
    assert photo_metadata((shared / "images/formats/iphone_13_pro_max.HEIC").read_bytes()).taken.tzinfo
