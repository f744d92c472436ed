"""Where the right name falls on a menu, and the metrics that follow from that.

A name is its row in `name_codes`, and `right` holds each photo's right name.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

Score = Callable[[np.ndarray, np.ndarray], np.ndarray]
# The rows of some photos, and the distinct names of the menu that they share, their right names among them.
Menu = tuple[np.ndarray, np.ndarray]

METRICS = ("ranking_loss", "top1_distance", "top1")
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

    def metrics(self) -> dict[str, float | None]:
        loss = self.ahead / np.maximum(self.wrong, 1)
        return dict(zip(METRICS, (self._mean(loss), self._mean(1 - loss), self.top(1)), strict=True))

    def top(self, k: int) -> float | None:
        return self._mean(self.ahead < k)

    def _mean(self, values: np.ndarray) -> float | None:
        counted = values[self.wrong > 0]
        return round(float(counted.mean()), 6) if len(counted) else None


def rank_on_menus(
    score: Score, photo_codes: np.ndarray, name_codes: np.ndarray, right: np.ndarray, menus: Iterable[Menu]
) -> Ranks:
    ahead, wrong = np.zeros(len(right), int), np.zeros(len(right), int)
    for photos, menu in menus:
        wrong[photos] = len(menu) - 1
        for chunk in _chunks(photos, PHOTO_CHUNK):
            codes, answers = photo_codes[chunk], right[chunk]
            bar = score(codes, name_codes[answers]).diagonal()[:, None] - TIE
            for names in _chunks(menu, NAME_CHUNK):
                # Asking which are not below, rather than which are above, counts NaN against the model too.
                beaten = score(codes, name_codes[names]) < bar
                ahead[chunk] += (~beaten & (names != answers[:, None])).sum(axis=1)
    return Ranks(ahead, wrong)


def rank_among_all(score: Score, photo_codes: np.ndarray, name_codes: np.ndarray, right: np.ndarray) -> Ranks:
    everything = np.arange(len(right)), np.arange(len(name_codes))
    return rank_on_menus(score, photo_codes, name_codes, right, [everything])


def random_menus(right: np.ndarray, name_count: int, seed: int) -> Iterator[Menu]:
    """A menu for each photo: its right name, and wrong ones drawn evenly from all the others."""
    rng = np.random.default_rng(seed)
    for photo, answer in enumerate(right):
        size = min(int(rng.integers(*RANDOM_MENU_SIZES, endpoint=True)), name_count)
        others = rng.choice(name_count - 1, size - 1, replace=False)
        yield np.array([photo]), np.append(others + (others >= answer), answer)


def _chunks(values: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (values[start : start + size] for start in range(0, len(values), size))
