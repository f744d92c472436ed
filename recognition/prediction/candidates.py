"""The dishes that a photo is ranked against, and the probability of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from crawler.store.packs import photo_id_of
from menuset.errors import UserError
from recognition.data.dataset import Items, Photos
from recognition.encoder.base import Encoder
from recognition.food import not_food_probability
from recognition.models.base import Model
from recognition.prediction.answers import Answer, Guess, Prediction, Scope, rounded
from recognition.prediction.general_names import GeneralRanker, general_name
from recognition.prediction.places import dish_log_weights

CHUNK = 16_384
# So that a cache also holds only so many small menus.
LEAST_SIZE = 256 << 10


@dataclass(frozen=True)
class HeldShard:
    keys: list[str]
    contents: Sequence[bytes | Path]

    def read(self) -> list[bytes]:
        return [each.read_bytes() if isinstance(each, Path) else each for each in self.contents]


@dataclass(frozen=True)
class Candidates:
    """`dishes` has `name`, `section`, `restaurant` and both ids, and a row of `codes` each."""

    model: Model
    dishes: pd.DataFrame
    codes: np.ndarray
    encoder: Encoder

    @classmethod
    def of(cls, model: Model, dishes: pd.DataFrame, items: Items) -> Self:
        model = model.for_menu(items)
        codes = model.encode_items(items)
        if refusal := model.refusal(codes):
            raise UserError(refusal)
        dishes = dishes.reset_index(drop=True).assign(section=items.rows["section"])
        return cls(model, dishes, codes, items.examples.encoder)

    @property
    def size(self) -> int:
        """In bytes, as a cache counts it."""
        return max(LEAST_SIZE, self.codes.nbytes + int(self.dishes.memory_usage(deep=True).sum()))


@dataclass(frozen=True)
class Ranker:
    """Candidates, with what is known before the picture is seen: `weights` by `restaurant_id`."""

    candidates: Candidates
    scope: Scope
    weights: pd.Series | None = None
    note: str | None = None
    is_elsewhere: bool = False  # The photo may well be from a restaurant that is no candidate.

    def predict(self, content: bytes | Path | None, embedding: np.ndarray, top: int | None) -> Prediction:
        found = self.rank(content, embedding, top)
        fits = not self.is_elsewhere and found.ranking[0].score >= found.not_on_menu
        if fits or found.answer == "not_food":
            return found
        return replace(found, general=general_name(embedding, self.candidates.encoder))

    def rank(self, content: bytes | Path | None, embedding: np.ndarray, top: int | None) -> Prediction:
        """With no general name, since the first on a machine takes a minute."""
        dishes, model = self.candidates.dishes, self.candidates.model
        code = self._photo_code(content, embedding)
        logits = self._score(code)
        if self.weights is not None:
            logits += dish_log_weights(self.weights, dishes["restaurant_id"])
        logits = np.append(logits, model.off_menu_logit(code, logits[None]))
        not_food = float(not_food_probability(embedding[None], self.candidates.encoder)[0])
        shares = (1 - not_food) * np.exp(logits - np.logaddexp.reduce(logits))
        totals: dict[Answer, float] = {
            "dish": shares[:-1].sum(),
            "not_food": not_food,
            "not_on_menu": shares[-1],
        }
        order = np.argsort(-logits[:-1], kind="stable")[:top]
        ranking = [
            _guess(dish, share)
            for dish, share in zip(dishes.iloc[order].itertuples(), shares[order], strict=True)
        ]
        answer = max(totals, key=totals.__getitem__)
        return Prediction(ranking, rounded(not_food), rounded(shares[-1]), answer, self.scope, self.note)

    def best_match(self, content: bytes, embedding: np.ndarray) -> float:
        """The highest logit. Unlike a score, it tells which of two pictures shows its dish more clearly."""
        return float(self._score(self._photo_code(content, embedding)).max())

    def _photo_code(self, content: bytes | Path | None, embedding: np.ndarray) -> np.ndarray:
        photo_id = photo_id_of(content if isinstance(content, bytes) else embedding.tobytes())
        shards = [HeldShard([photo_id], [content])] if content else []
        photos = Photos(
            pd.DataFrame({"photo_id": [photo_id]}),
            embedding[None],
            lambda _: shards,
            encoder=self.candidates.encoder,
        )
        return self.candidates.model.encode_photos(photos)

    def _score(self, code: np.ndarray) -> np.ndarray:
        codes, score = self.candidates.codes, self.candidates.model.score
        parts = [score(code, codes[start : start + CHUNK])[0] for start in range(0, len(codes), CHUNK)]
        return np.concatenate(parts).astype(float)


AnyRanker = Ranker | GeneralRanker


def _guess(dish: Any, share: float) -> Guess:
    section = dish.section if pd.notna(dish.section) else None
    return Guess(dish.restaurant, dish.name, rounded(share), dish.restaurant_id, dish.dish_id, section)
