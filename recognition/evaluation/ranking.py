"""Where the right name falls on a menu, and the metrics that follow from that.

A name is its row in `name_codes`, and `right` holds each photo's right name.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

Score = Callable[[np.ndarray, np.ndarray], np.ndarray]
# The rows of some photos, and the distinct names of the menu that they share, their right names among them.
SharedMenu = tuple[np.ndarray, np.ndarray]

METRICS = ("ranking_loss", "top1_distance", "top1", "calibration_error")
CALIBRATION_BINS = 10
RANDOM_MENU_SIZES = (10, 20)
PHOTO_CHUNK, NAME_CHUNK = 1_024, 8_192
# Equal logits can differ in their last bits when they come from different matrix products.
TIE = 1e-4


@dataclass(frozen=True)
class Ranks:
    """For each photo, how many wrong names its menu has, and how many rank at or above the right one.

    A photo with no wrong name to choose cannot be got wrong, so it is left out of every mean.
    """

    ahead: np.ndarray
    wrong: np.ndarray
    # The probability that the model gave its first choice.
    confidence: np.ndarray

    @classmethod
    def empty(cls, photos: int) -> Self:
        return cls(np.zeros(photos, int), np.zeros(photos, int), np.zeros(photos))

    def by_photo(self, by_chance: bool = False) -> dict[str, np.ndarray]:
        """Each photo's scores, or those expected of a random order of its menu."""
        loss = np.full(len(self.wrong), 0.5) if by_chance else self.ahead / np.maximum(self.wrong, 1)
        top1 = 1 / (1 + self.wrong) if by_chance else self.ahead == 0
        return {"ranking_loss": loss, "top1_distance": 1 - loss, "top1": top1}

    def metrics(self) -> dict[str, float | None]:
        means = {name: self._mean(values) for name, values in self.by_photo().items()}
        return means | {"calibration_error": self.calibration_error()}

    def calibration_error(self) -> float | None:
        """The gap between confidence and top-1 among photos of like confidence, averaged over photos."""
        confidence = np.nan_to_num(self.confidence)
        gaps = pd.Series(confidence - (self.ahead == 0)).where(self.wrong > 0)
        bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
        return self._mean(gaps.groupby(bins).transform("mean").abs().to_numpy())

    def top(self, k: int) -> float | None:
        return self._mean(self.ahead < k)

    def _mean(self, values: np.ndarray) -> float | None:
        counted = values[self.wrong > 0]
        return round(float(counted.mean()), 6) if len(counted) else None


def rank_on_menus(
    score: Score,
    photo_codes: np.ndarray,
    name_codes: np.ndarray,
    right: np.ndarray,
    menus: Iterable[SharedMenu],
) -> Ranks:
    ranks = Ranks.empty(len(right))
    for photos, menu in menus:
        ranks.wrong[photos] = len(menu) - 1
        for chunk in chunks(photos, PHOTO_CHUNK):
            codes, answers = photo_codes[chunk], right[chunk]
            bar = score(codes, name_codes[answers]).diagonal()[:, None] - TIE
            best = total = np.full(len(chunk), -np.inf)
            for names in chunks(menu, NAME_CHUNK):
                logits = score(codes, name_codes[names])
                # Asking which are not below, rather than which are above, counts NaN against the model too.
                ranks.ahead[chunk] += (~(logits < bar) & (names != answers[:, None])).sum(axis=1)
                with np.errstate(invalid="ignore"):
                    best = np.maximum(best, logits.max(axis=1))
                    total = np.logaddexp(total, log_sum_exp(logits))
            ranks.confidence[chunk] = np.exp(best - total)
    return ranks


def log_sum_exp(logits: np.ndarray) -> np.ndarray:
    best = logits.max(axis=1)
    return best + np.log(np.exp(logits - best[:, None]).sum(axis=1))


def own_menus(dishes: pd.DataFrame, rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray, list[SharedMenu]]:
    """All that these photos' restaurants serve, each photo's position in that, and each restaurant's menu.

    A web photo has no restaurant, and so is on no menu.
    """
    photos_of = rows.groupby("restaurant_id").indices
    dishes = dishes[dishes["restaurant_id"].isin(list(photos_of))].reset_index(drop=True)
    dishes_of = dishes.groupby("restaurant_id").indices
    right = pd.Index(dishes["dish_id"]).get_indexer(rows["dish_id"])
    return dishes, right, [(photos, dishes_of[place]) for place, photos in photos_of.items()]


def random_menus(right: np.ndarray, name_count: int, seed: int) -> Iterator[SharedMenu]:
    """A menu for each photo: its right name, and wrong ones drawn evenly from all the others."""
    rng = np.random.default_rng(seed)
    for photo, answer in enumerate(right):
        size = min(int(rng.integers(*RANDOM_MENU_SIZES, endpoint=True)), name_count)
        others = rng.choice(name_count - 1, size - 1, replace=False)
        yield np.array([photo]), np.append(others + (others >= answer), answer)


def chunks(values: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (values[start : start + size] for start in range(0, len(values), size))
