"""Naming a photo with no menu, among the world's dishes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recognition import general
from recognition.encoder.base import LOGIT_SCALE, Encoder
from recognition.food import not_food_probability
from recognition.prediction.answers import Answer, GeneralName, Guess, Prediction, rounded


@dataclass(frozen=True)
class GeneralRanker:
    """Stands in for a `Ranker` where there is no menu at all."""

    encoder: Encoder
    note: str | None = None

    def predict(self, content: bytes | Path | None, embedding: np.ndarray, top: int | None) -> Prediction:
        logits = self._logits(embedding)
        not_food = float(not_food_probability(embedding[None], self.encoder)[0])
        shares = (1 - not_food) * np.exp(logits - np.logaddexp.reduce(logits))
        order = np.argsort(-logits, kind="stable")[:top]
        ranking = [Guess(None, general.GENERAL_NAMES[at], rounded(shares[at])) for at in order]
        answer: Answer = "not_food" if not_food > 0.5 else "dish"
        best = GeneralName(ranking[0].dish, ranking[0].score) if answer == "dish" else None
        return Prediction(ranking, rounded(not_food), 0.0, answer, "general", self.note, best)

    rank = predict

    def best_match(self, content: bytes, embedding: np.ndarray) -> float:
        return float(self._logits(embedding).max())

    def _logits(self, embedding: np.ndarray) -> np.ndarray:
        vectors = general.general_vectors(self.encoder)
        return LOGIT_SCALE * (vectors @ embedding.astype(np.float32)).astype(float)


def general_name(embedding: np.ndarray, encoder: Encoder) -> GeneralName:
    best = GeneralRanker(encoder).predict(None, embedding, 1).ranking[0]
    return GeneralName(best.dish, best.score)
