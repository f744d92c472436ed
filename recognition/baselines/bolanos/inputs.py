"""What training reads from a dataset. Each part is computed when first needed, and shared between runs."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from curation.schemas import FEW_PHOTOS
from menuset.errors import UserError
from recognition.baselines.bolanos import words
from recognition.baselines.bolanos.inception import inception_features
from recognition.baselines.bolanos.semantic import CLASSES, semantic_features
from recognition.data.dataset import Dataset, Photos
from recognition.encoder import chosen_device


def photo_features(kind: str, photos: Photos, classes: np.ndarray | None, device: str) -> np.ndarray:
    if kind == "inception":
        return inception_features(photos, device)
    assert classes is not None
    return semantic_features(photos.embeddings, classes)


class Inputs:
    def __init__(self, dataset: Dataset, numberbatch: Path | None) -> None:
        self.dataset, self.cache = dataset, dataset.workspace.cache
        self.numberbatch = numberbatch and dataset.workspace.root / numberbatch
        self.device = chosen_device(dataset.workspace)
        self.names = dataset.names()
        self.rows = {"validation": dataset.validation_rows(), "test": dataset.scored_rows("test")}
        self.rows["train"] = dataset.example_rows().sort_values(["photo_id", "name_key"])
        if self.rows["train"]["name_key"].nunique() < 2:
            raise UserError("bolanos needs photos of at least two dish names in the train split")
        trained = words.vocabulary_of(self.names["name"].iloc[np.unique(self.right("train"))])
        others = set(words.vocabulary_of(self.names["name"])).difference(trained)
        # Training changes only the words of its own names, which come first.
        self.words = trained + sorted(others)
        self.name_words = words.word_rows(self.names["name"], self.words)
        self.trained_vectors, self.other_vectors = np.split(self._word_vectors(len(trained)), [len(trained)])
        self._features: dict[tuple[str, str], np.ndarray] = {}

    @property
    def sources(self) -> str:
        if self.numberbatch:
            return f"Word vectors start from {self.numberbatch.name}."
        return "Word vectors start from SigLIP 2's text encoder, since bolanos.numberbatch names no file."

    def right(self, split: str) -> np.ndarray:
        """Each photo's row in `names`."""
        return pd.Index(self.names["name_key"]).get_indexer(self.rows[split]["name_key"])

    def features(self, split: str, kinds: list[str]) -> dict[str, np.ndarray]:
        for kind in kinds:
            if (split, kind) not in self._features:
                classes = self.classes if kind == "semantic" else None
                photos = self.dataset.photos(self.rows[split])
                self._features[split, kind] = photo_features(kind, photos, classes, self.device)
        return {kind: self._features[split, kind] for kind in kinds}

    def cache_test_features(self) -> None:
        """A trained model runs on the CPU, where Inception would keep `evaluate` waiting."""
        for rows in (self.rows["test"], self.dataset.scored_rows("test", FEW_PHOTOS)):
            if len(rows):
                inception_features(self.dataset.photos(rows), self.device)

    @cached_property
    def classes(self) -> np.ndarray:
        return words.embed_texts(CLASSES, self.dataset.encoder, self.cache)

    def _word_vectors(self, trained: int) -> np.ndarray:
        if self.numberbatch:
            return words.numberbatch_vectors(self.words, self.numberbatch)
        encoder = self.dataset.encoder
        self.word_centre = words.embed_texts(self.words[:trained], encoder, self.cache).mean(axis=0)
        self.word_projection = words.random_projection(encoder.dimensions)
        return words.encoder_vectors(self.words, self.word_centre, self.word_projection, encoder, self.cache)
