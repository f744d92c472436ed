"""Vectors of the texts that come with menuset, which every workspace on this machine shares."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
from more_itertools import chunked
from platformdirs import user_cache_path

from menuset.console import progress, say
from menuset.files.atomic import atomic_file
from menuset.ids import make_id
from recognition.encoder.base import Encoder

STEP = 64
UNREADABLE = (OSError, ValueError, EOFError)
# So that several threads do not each embed the same texts.
_EMBEDDING = Lock()


def kept_name(encoder: Encoder, texts: Sequence[str]) -> str:
    return f"{encoder.version}-{make_id(*texts)}.npy"


def kept_vectors(encoder: Encoder, texts: Sequence[str], what: str) -> np.ndarray:
    """A row for each text. `what` they are is said while they are embedded."""
    name = kept_name(encoder, texts)
    if encoder.bundled_texts:
        with suppress(*UNREADABLE):
            return _read(encoder.bundled_texts / name)
    path = user_cache_path("menuset") / "texts" / name
    with suppress(*UNREADABLE):
        return _read(path)
    with _EMBEDDING:
        with suppress(*UNREADABLE):
            return _read(path)
        _embed(encoder, texts, what, path)
    return _read(path)


def _embed(encoder: Encoder, texts: Sequence[str], what: str, path: Path) -> None:
    say(f"Embedding {what}, once for this machine.")
    parts = []
    with progress("embed-names", len(texts)) as advance:
        for step in chunked(texts, STEP):
            parts.append(encoder.embed_names(step))
            advance(len(step))
    with atomic_file(path) as scratch, scratch.open("wb") as file:
        np.save(file, np.concatenate(parts))


@lru_cache(maxsize=16)
def _read(path: Path) -> np.ndarray:
    return np.load(path)
