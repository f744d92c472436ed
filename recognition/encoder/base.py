"""What every encoder shares: its interface, and for SigLIP 2 its input."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from curation.decoding import decode
from recognition.encoder.checkpoints import Checkpoint

# What SigLIP 2 multiplies a cosine by to make it a logit. Others of its kind have much the same.
LOGIT_SCALE = 112.67


class Encoder(ABC):
    """Both methods give a float32 row of unit length for each input, whatever else is in the batch."""

    precision: str
    bundled_texts: Path | None = None  # A bundle's folder of `kept_vectors`.

    @property
    @abstractmethod
    def identity(self) -> dict[str, str]:
        """`name` and `revision`, as embeddings and models record them."""

    @property
    @abstractmethod
    def dimensions(self) -> int: ...

    @property
    @abstractmethod
    def version(self) -> str:
        """Names its caches, and so changes when its vectors would."""

    @abstractmethod
    def embed_photos(self, contents: Sequence[bytes]) -> np.ndarray: ...

    @abstractmethod
    def embed_names(self, names: Sequence[str]) -> np.ndarray: ...

    @abstractmethod
    def load_for_photos(self) -> None:
        """Load now, so that several threads do not each do so."""


class Siglip(Encoder):
    checkpoint: Checkpoint

    @property
    def identity(self) -> dict[str, str]:
        return self.checkpoint.identity

    @property
    def dimensions(self) -> int:
        return self.checkpoint.dimensions

    @property
    def version(self) -> str:
        return self.checkpoint.version(self.precision)

    def pixels(self, content: bytes) -> np.ndarray:
        return square_pixels(content, self.checkpoint.side)


def squeezed(content: bytes, side: int) -> Image.Image:
    return decode(content, at_least=2 * side).resize((side, side), Image.Resampling.BILINEAR)


def square_pixels(content: bytes, side: int) -> np.ndarray:
    """A photo as SigLIP 2 was trained to see it: squeezed square, channels first, from -1 to 1."""
    return np.asarray(squeezed(content, side), np.float32).transpose(2, 0, 1) / 127.5 - 1


def unit_rows(vectors: np.ndarray, shortest: float = 1e-9) -> np.ndarray:
    """A row shorter than `shortest` is divided by that, so zeros stay zeros."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), shortest)
