"""Vectors of the texts that come with menuset, which every workspace on this machine shares."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from more_itertools import chunked
from platformdirs import user_cache_path

from menuset.console import progress, say
from menuset.files.atomic import atomic_file
from menuset.ids import make_id
from recognition.encoder.base import Encoder

STEP = 64


def kept_vectors(encoder: Encoder, texts: Sequence[str], what: str) -> np.ndarray:
    """A row for each text. `what` they are is said while they are embedded."""
    path = user_cache_path("menuset") / "texts" / f"{encoder.version}-{make_id(*texts)}.npy"
    with suppress(OSError, ValueError, EOFError):
        return _read(path)
    say(f"Embedding {what}, once for this machine.")
    parts = []
    with progress("embed-names", len(texts)) as advance:
        for step in chunked(texts, STEP):
            parts.append(encoder.embed_names(step))
            advance(len(step))
    with atomic_file(path) as scratch, scratch.open("wb") as file:
        np.save(file, np.concatenate(parts))
    return _read(path)


@lru_cache(maxsize=16)
def _read(path: Path) -> np.ndarray:
    return np.load(path)
