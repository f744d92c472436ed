"""Embedding a menu's text at the time of a prediction."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from threading import Lock

import numpy as np
from cachetools import LRUCache
from more_itertools import chunked

from menuset.console import progress
from recognition.data.text_cache import TextCache
from recognition.encoder.base import Encoder

STEP = 32
TEXTS_KEPT = 8_192


class TextEmbedder:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._recent: LRUCache[bytes, np.ndarray] = LRUCache(TEXTS_KEPT)
        self._recent_lock = Lock()
        self._caches: dict[Path, TextCache] = {}

    def cached(self, texts: list[str], cache: Path | None) -> np.ndarray:
        # Outside a workspace there is no cache, and a prediction should leave no folder behind.
        if texts and cache and cache.is_dir():
            return self._caches.setdefault(cache, TextCache(cache, self.encoder)).vectors(texts)
        return self.in_memory(texts)

    def in_memory(self, texts: list[str]) -> np.ndarray:
        vectors = self.known(texts)
        new = [text for text in dict.fromkeys(texts) if text not in vectors]
        with progress("embed-names", len(new)) as advance:
            for step in chunked(new, STEP):
                vectors |= self.embed(step)
                advance(len(step))
        return np.array([vectors[text] for text in texts], np.float16).reshape(-1, self.encoder.dimensions)

    def known(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        """The vectors of those that were embedded lately."""
        keys = {text: _key(text) for text in texts}
        with self._recent_lock:
            return {text: self._recent[key] for text, key in keys.items() if key in self._recent}

    def embed(self, texts: list[str]) -> dict[str, np.ndarray]:
        """The vectors of a few texts."""
        vectors = self.known(texts)
        if new := [text for text in texts if text not in vectors]:
            rows = (row.astype(np.float16) for row in self.encoder.embed_names(new))
            vectors.update(zip(new, rows, strict=True))
            with self._recent_lock:
                self._recent.update((_key(text), vectors[text]) for text in new)
        return vectors


def _key(text: str) -> bytes:
    """A text may be of any length."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
