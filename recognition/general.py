"""The world's dishes and drinks by their plain names, for a photo that no menu fits."""

from importlib.resources import files

import numpy as np

from recognition.encoder.base import Encoder
from recognition.encoder.kept_texts import kept_vectors

_LINES = (files("recognition") / "general_names.txt").read_text("utf-8").splitlines()
GENERAL_NAMES = tuple(line for line in _LINES if line and not line.startswith("#"))


def general_vectors(encoder: Encoder) -> np.ndarray:
    """A row for each name. The first call on a machine takes about a minute."""
    return kept_vectors(encoder, GENERAL_NAMES, "the general names of dishes")
