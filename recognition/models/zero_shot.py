"""The encoder as it comes: the cosine between a photo and a bare dish name."""

from typing import Self

import numpy as np

from recognition.data.dataset import Dataset, Items, Photos
from recognition.encoder.base import LOGIT_SCALE
from recognition.evaluation.ranking import log_sum_exp
from recognition.models.base import Model

# The slope and intercept that turn a menu's total evidence into the off-menu logit, with no training.
OFF_MENU = (0.5, 5.5)


class ZeroShot(Model):
    @classmethod
    def train(cls, dataset: Dataset, seed: int) -> Self:
        return cls(details={"summary": "It uses the encoder untrained."})

    def encode_photos(self, photos: Photos) -> np.ndarray:
        return photos.embeddings

    def encode_items(self, items: Items) -> np.ndarray:
        return items.embeddings

    def score(self, photo_codes: np.ndarray, item_codes: np.ndarray) -> np.ndarray:
        return LOGIT_SCALE * np.asarray(photo_codes, np.float32) @ np.asarray(item_codes, np.float32).T

    def off_menu_logit(self, photo_codes: np.ndarray, menu_logits: np.ndarray) -> np.ndarray:
        slope, intercept = self.weights.get("off_menu", OFF_MENU)
        return slope * log_sum_exp(menu_logits) + intercept
