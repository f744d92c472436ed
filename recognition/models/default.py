"""The default model: zero-shot ranking after a learned linear correction of the photo's embedding."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd

from crawler.console import progress
from recognition.dataset import Dataset, Names, Photos
from recognition.encoder.base import DIMENSIONS, LOGIT_SCALE, unit_rows
from recognition.models.zero_shot import ZeroShot
from recognition.ranking import rank_among_all

EPOCHS = 12
BATCH = 256
LEARNING_RATE = 1e-4
# Pulls the correction towards zero, which is the untrained model.
PENALTY = 0.01
MAX_VALIDATION_PHOTOS = 2_000


class Default(ZeroShot):
    @classmethod
    def train(cls, dataset: Dataset, seed: int) -> Self:
        best = cls(
            details={"epoch": 0, "summary": "No training beat zero-shot on validation, so it is untrained."}
        )
        train_rows, validation_rows = dataset.rows("train"), dataset.scored_rows("validation")
        if train_rows.empty or validation_rows.empty:
            return cls(
                details={"epoch": 0, "summary": "It is untrained, since train or validation is empty."}
            )
        rng = np.random.default_rng(seed)
        sample = validation_rows.sample(min(len(validation_rows), MAX_VALIDATION_PHOTOS), random_state=rng)
        validation = dataset.photos(sample)
        # Trained names compete in validation too, which exposes a model that only learned to favour them.
        names = dataset.names(pd.concat([train_rows["name_key"], sample["name_key"]]))
        untrained = best._reciprocal_ranks(validation, names)
        best_gain = 0.0
        for epoch, correction in enumerate(_corrections(dataset.photos(train_rows), names, rng), start=1):
            model = cls({"correction": correction})
            trained = model._reciprocal_ranks(validation, names)
            # Validation may hold only a few names, so a gain counts only beyond its noise across them.
            gain = (trained - untrained).mean() - 2 * (trained - untrained).sem()
            if gain > best_gain:
                change = f"from {untrained.mean():.3f} to {trained.mean():.3f}"
                summary = f"Epoch {epoch} raised the mean reciprocal rank on validation {change}."
                best, best_gain = cls(model.weights, {"epoch": epoch, "summary": summary}), gain
        return best

    def encode_photos(self, photos: Photos) -> np.ndarray:
        if not self.weights:
            return photos.embeddings
        vectors = photos.embeddings.astype(np.float32)
        return unit_rows(vectors + vectors @ self.weights["correction"])

    def _reciprocal_ranks(self, photos: Photos, names: Names) -> pd.Series:
        """The mean over each name's photos."""
        keys = photos.rows["name_key"]
        ranks = rank_among_all(
            self.score, self.encode_photos(photos), names.embeddings, names.positions(keys)
        )
        return pd.Series(1 / (1 + ranks.ahead)).groupby(keys.to_numpy()).mean()


def _corrections(photos: Photos, names: Names, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The correction after each epoch. Each photo's wrong names are the others in its batch."""
    import torch
    from torch.nn.functional import cross_entropy, normalize

    right = names.positions(photos.rows["name_key"])
    correction = torch.zeros(DIMENSIONS, DIMENSIONS, requires_grad=True)
    optimizer = torch.optim.Adam([correction], LEARNING_RATE)
    with progress("train", EPOCHS) as advance:
        for _ in range(EPOCHS):
            for batch in np.array_split(rng.permutation(len(right)), -(-len(right) // BATCH)):
                menu, targets = np.unique(right[batch], return_inverse=True)
                vectors = torch.from_numpy(photos.embeddings[batch]).float()
                menu_vectors = torch.from_numpy(names.embeddings[menu]).float()
                logits = LOGIT_SCALE * normalize(vectors + vectors @ correction) @ menu_vectors.T
                loss = cross_entropy(logits, torch.from_numpy(targets)) + PENALTY * correction.square().sum()
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
            advance()
            yield correction.detach().numpy().copy()
