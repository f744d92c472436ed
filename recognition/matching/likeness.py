"""What a restaurant's photos say about each other, and what its dishes' texts do."""

from functools import cached_property

import numpy as np

from recognition.encoder.base import unit_rows
from recognition.evaluation.ranking import chunks

# Ridge penalties, for vectors of unit length.
WHITENING, VOTING = 1.0, 0.3
NEIGHBOURS = 3
CHUNK = 1_024


class Likeness:
    """Some vectors less what they share. It never holds a matrix of all pairs of many."""

    def __init__(self, vectors: np.ndarray, weights: np.ndarray | None = None) -> None:
        vectors = np.asarray(vectors, np.float64)
        weights = np.ones(len(vectors)) if weights is None else weights
        # The centre is shrunk, since the mean of a few vectors is mostly those vectors.
        self.vectors = unit_rows(vectors - weights @ vectors / (weights.sum() + 1))

    def whitened(self) -> np.ndarray:
        """What sets each vector apart from those like it."""
        return WHITENING * self._solved(WHITENING)

    def from_others(self, values: np.ndarray) -> np.ndarray:
        """Each row of `values`, as a ridge regression on all the other rows predicts it."""
        own = (self._voters * self.vectors).sum(axis=1, keepdims=True)
        fitted = np.linalg.multi_dot([self._voters, self.vectors.T, values])
        return (fitted - own * values) / (1 - own)

    @cached_property
    def _voters(self) -> np.ndarray:
        return self._solved(VOTING)

    def _solved(self, penalty: float) -> np.ndarray:
        """The two forms are equal, and this takes the one with the smaller matrix."""
        vectors, ridge = self.vectors, penalty * np.eye(min(self.vectors.shape))
        if len(vectors) == len(ridge):
            return np.linalg.solve(vectors @ vectors.T + ridge, vectors)
        return np.linalg.solve(vectors.T @ vectors + ridge, vectors.T).T


def strangeness(photos: np.ndarray) -> np.ndarray:
    """How much further each photo is from its nearest neighbours than is usual here. Never negative."""
    if len(photos) <= NEIGHBOURS:
        return np.zeros(len(photos))
    photos, nearness = np.asarray(photos, np.float32), np.empty(len(photos))
    for chunk in chunks(np.arange(len(photos)), CHUNK):
        cosines = photos[chunk] @ photos.T
        cosines[np.arange(len(chunk)), chunk] = -1
        nearness[chunk] = np.partition(cosines, -NEIGHBOURS)[:, -NEIGHBOURS:].mean(axis=1)
    return np.maximum(np.median(nearness) - nearness, 0)
