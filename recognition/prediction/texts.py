"""Embedding a menu's text at the time of a prediction."""

from pathlib import Path

import numpy as np

from menuset.console import progress
from recognition.data.embeddings import name_embeddings, to_matrix
from recognition.encoder.base import Encoder

STEP = 32


class TextEmbedder:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.known: dict[str, np.ndarray] = {}

    def cached(self, texts: list[str], cache: Path | None) -> np.ndarray:
        # Outside a workspace there is no cache, and a prediction should leave no folder behind.
        if texts and cache and cache.is_dir():
            return to_matrix(name_embeddings(cache, texts, self.encoder)[0])
        return self.in_memory(texts)

    def in_memory(self, texts: list[str]) -> np.ndarray:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        with progress("embed-names", len(new)) as advance:
            for start in range(0, len(new), STEP):
                step = new[start : start + STEP]
                self.known.update(zip(step, self.encoder.embed_names(step), strict=True))
                advance(len(step))
        return np.array([self.known[text] for text in texts], np.float16).reshape(-1, self.encoder.dimensions)
