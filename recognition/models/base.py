"""The interface that training, evaluation and prediction know a model by."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from recognition.dataset import Dataset, Names, Photos


@dataclass
class Model(ABC):
    """Photos and names are encoded apart, a row each, so that any rows can be scored against any others."""

    weights: dict[str, np.ndarray] = field(default_factory=dict)
    # Saved as JSON. `summary` is a sentence for the user on how training went.
    details: dict[str, Any] = field(default_factory=dict)

    @classmethod
    @abstractmethod
    def train(cls, dataset: Dataset, seed: int) -> Self:
        """Learn from the train split and choose on validation. An unsuitable dataset is a `UserError`."""

    @abstractmethod
    def encode_photos(self, photos: Photos) -> np.ndarray: ...

    @abstractmethod
    def encode_names(self, names: Names) -> np.ndarray: ...

    @abstractmethod
    def score(self, photo_codes: np.ndarray, name_codes: np.ndarray) -> np.ndarray:
        """Logits, with a row for each photo and a column for each name."""
