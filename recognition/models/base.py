"""The interface that training, evaluation and prediction know a model by."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from recognition.data.dataset import Dataset, Items, Photos

# How often a photo of food is taken to show something that its menu lacks.
OFF_MENU_SHARE = 0.05


@dataclass
class Model(ABC):
    """Photos and items are encoded apart, a row each, so that any rows can be scored against any others."""

    weights: dict[str, np.ndarray] = field(default_factory=dict)
    # Saved as JSON. `summary` is a sentence for the user on how training went.
    details: dict[str, Any] = field(default_factory=dict)

    @classmethod
    @abstractmethod
    def train(cls, dataset: Dataset, seed: int) -> Self:
        """Learn from the train splits and choose on validation. An unsuitable dataset is a `UserError`."""

    @abstractmethod
    def encode_photos(self, photos: Photos) -> np.ndarray: ...

    @abstractmethod
    def encode_items(self, items: Items) -> np.ndarray: ...

    @abstractmethod
    def score(self, photo_codes: np.ndarray, item_codes: np.ndarray) -> np.ndarray:
        """Logits, photos by items. A softmax over any menu gives probabilities."""

    def for_menu(self, items: Items) -> "Model":
        """The model that predicts on these items."""
        return self

    def encode_menus(self, items: Items) -> np.ndarray:
        """Whole restaurants' items, each encoded as `for_menu` would for that restaurant alone."""
        return self.encode_items(items)

    def refusal(self, item_codes: np.ndarray) -> str | None:
        """Why the model cannot predict on this menu, if so."""
        return None

    def off_menu_logit(self, photo_codes: np.ndarray, menu_logits: np.ndarray) -> np.ndarray:
        """For each photo, the logit of "food, but not on this menu", to go beside its row of `menu_logits`.

        A model that cannot tell gives that answer its prior share.
        """
        return np.logaddexp.reduce(menu_logits, axis=1) + np.log(OFF_MENU_SHARE / (1 - OFF_MENU_SHARE))
