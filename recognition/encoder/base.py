"""What every way of running the encoder shares: its identity, its files and its input."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image

from curation.decoding import decode
from menuset.console import say
from menuset.errors import UserError

NAME = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
IDENTITY = {"name": NAME, "revision": REVISION}
# What the checkpoint multiplies a cosine by to make it a logit.
LOGIT_SCALE = 112.67
DIMENSIONS = 768
SIDE = 224
TOKENS = 64


class Encoder(Protocol):
    """Both methods give a float32 row of unit length for each input, whatever else is in the batch."""

    precision: str

    def embed_photos(self, contents: Sequence[bytes]) -> np.ndarray: ...

    def embed_names(self, names: Sequence[str]) -> np.ndarray: ...


def checkpoint_file(filename: str) -> Path:
    """A file of the pinned revision. One that is already downloaded needs no network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(NAME, filename, revision=REVISION), str):
        return Path(cached)
    say(f"Downloading {filename} of {NAME}, once for this machine.")
    try:
        return Path(hf_hub_download(NAME, filename, revision=REVISION))
    # The client passes on its HTTP library's errors, which share no base class with its own.
    except Exception as error:
        raise UserError(f"could not download {NAME} from the Hugging Face Hub: {error}") from error


def pixels(content: bytes) -> np.ndarray:
    """A photo as the encoder was trained to see it: squeezed square, channels first, from -1 to 1."""
    square = decode(content, at_least=2 * SIDE).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return np.asarray(square, np.float32).transpose(2, 0, 1) / 127.5 - 1


def unit_rows(vectors: np.ndarray, shortest: float = 1e-9) -> np.ndarray:
    """A row shorter than `shortest` is divided by that, so zeros stay zeros."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), shortest)
