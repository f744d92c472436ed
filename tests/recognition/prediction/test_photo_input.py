import io

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from curation.decoding import UnreadablePhotoError, decode
from recognition.prediction.metadata import photo_metadata
from recognition.prediction.photo_input import read_photo
from tests.recognition.geotags import geotag


@pytest.mark.parametrize("mode", Image.MODES)
def test_any_mode(mode):
    assert decode(read_photo(Image.new(mode, (3, 2)))).size == (3, 2)


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        ("JPEG", "RGB"),
        ("JPEG", "CMYK"),
        ("PNG", "RGBA"),
        ("PNG", "P"),
        ("PNG", "I;16"),
        ("TIFF", "RGB"),
        ("WEBP", "RGB"),
        ("HEIF", "RGB"),
    ],
)
def test_an_opened_file_counts_as_the_file_does(kind, mode):
    exif, file = Image.Exif(), io.BytesIO()
    exif[Base.Orientation], exif[IFD.GPSInfo] = 6, geotag((50, -8))
    noise = Image.frombytes("RGBA", (32, 16), np.random.default_rng(0).bytes(2048))
    (noise.convert("L") if mode == "I;16" else noise).convert(mode).save(file, kind, exif=exif.tobytes())
    image = Image.open(file)
    for _ in range(2):
        content = read_photo(image)
        assert np.array_equal(decode(content), decode(file.getvalue()))
        assert photo_metadata(content).point == (50, -8)


def test_an_empty_or_closed_image_is_unreadable():
    (closed := Image.new("RGB", (2, 2))).close()
    for image in (closed, Image.new("RGB", (0, 0))):
        with pytest.raises(UnreadablePhotoError):
            read_photo(image)
