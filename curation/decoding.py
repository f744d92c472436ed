"""The one way that a photo's bytes become pixels."""

import io

import pillow_heif
from PIL import Image, ImageOps

pillow_heif.register_heif_opener()


class UnreadablePhotoError(Exception):
    pass


def decode(content: bytes, at_least: int | None = None) -> Image.Image:
    """The photo, upright and in RGB. With `at_least`, its shorter side may be cut towards that, for speed."""
    try:
        return ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGB")
    # Pillow's decoders raise nearly every kind of exception on damaged files.
    except Exception as error:
        raise UnreadablePhotoError(type(error).__name__) from error
