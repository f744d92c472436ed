"""A photo as the caller gives it: a path, bytes or a PIL image."""

import io
from contextlib import suppress
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from curation.decoding import MAX_PIXELS, UnreadablePhotoError, decode, orientation
from curation.reasons import Reason
from menuset.errors import UserError

PhotoInput = str | PathLike[str] | bytes | Image.Image
MAX_PHOTO_BYTES = 200_000_000
PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA")
WITH_PLAIN_ALPHA = {"La": "LA", "PA": "RGBA", "RGBa": "RGBA"}


def read_photo(photo: PhotoInput) -> bytes:
    if isinstance(photo, bytes):
        return photo
    if isinstance(photo, Image.Image):
        return _as_png(photo)
    if not isinstance(photo, str | PathLike):
        raise UserError(f"a photo is a path, bytes or a PIL image, not a {type(photo).__name__}")
    try:
        with Path(photo).open("rb") as file:
            content = file.read(MAX_PHOTO_BYTES + 1)
    except OSError as error:
        raise UnreadablePhotoError(error.strerror or str(error)) from error
    if len(content) > MAX_PHOTO_BYTES:
        raise UnreadablePhotoError(f"over {MAX_PHOTO_BYTES // 10**6} MB", Reason.TOO_LARGE)
    return content


def _as_png(image: Image.Image) -> bytes:
    """With its orientation and GPS, so that it is then read as any file is."""
    if image.width * image.height > MAX_PIXELS:
        raise UnreadablePhotoError(f"over {MAX_PIXELS // 10**6} megapixels", Reason.TOO_LARGE)
    exif, file = Image.Exif(), io.BytesIO()
    # Pillow raises nearly every kind of exception on damaged metadata, and on damaged or closed files.
    with suppress(Exception):
        located = Image.Exif()
        located[IFD.GPSInfo] = dict(image.getexif().get_ifd(IFD.GPSInfo))
        located.tobytes()
        exif = located
    try:
        pixels = _in_png_mode(image.copy())
        # Only now, because loading turns a TIFF upright and removes its tag.
        exif[Base.Orientation] = orientation(image)
        pixels.save(file, "PNG", compress_level=0, exif=exif.tobytes())
    except Exception as error:
        raise UnreadablePhotoError(f"the image is empty, closed or damaged ({error})") from error
    return file.getvalue()


def _in_png_mode(image: Image.Image) -> Image.Image:
    if image.mode in PNG_MODES:
        return image
    if image.mode[0] in "IF":
        image = Image.fromarray(np.asarray(image).astype(np.float32))
    elif image.mode != "CMYK":
        return image.convert(WITH_PLAIN_ALPHA.get(image.mode, "RGB"))
    # Decoding knows how deep greys are scaled, and applies a press's colour profile.
    image.save(file := io.BytesIO(), "TIFF", compression="raw")
    return decode(file.getvalue())
