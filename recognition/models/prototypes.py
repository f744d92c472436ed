"""What example photos say about how each item looks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from recognition.encoder.base import unit_rows

# Added to each variance within a dish, in units of their mean.
SHRINKAGE = 3.0
MAX_EXAMPLES = 64
# An item's web photos together count as at most this many of its own, and as half that at `WEB_HALF` of them.
WEB_WORTH, WEB_HALF = 3.0, 9
CONTRAST_MIN_EXAMPLES, CONTRAST_MAX_ITEMS = 3, 64
CONTRAST_STEPS, CONTRAST_PENALTY, MOMENTUM = 60, 0.02, 0.9
# The logits that a contrast starts from, for each unit of cosine to the name and to the mean look.
START_NAME, START_PROTOTYPE = 45.0, 10.0


@dataclass(frozen=True)
class Space:
    """Directions in which one dish's photos vary, such as lighting and tableware, count for less."""

    centre: np.ndarray
    whitening: np.ndarray

    @classmethod
    def untrained(cls, dimensions: int) -> Self:
        return cls(np.zeros(dimensions, np.float32), np.eye(dimensions, dtype=np.float32))

    @classmethod
    def fit(cls, embeddings: np.ndarray, pairs: pd.DataFrame) -> Self:
        vectors = embeddings[pairs["example"]].astype(np.float32)
        within = np.concatenate(
            [vectors[rows] - vectors[rows].mean(axis=0) for rows in pairs.groupby("item").indices.values()]
        )
        variances, axes = np.linalg.eigh(within.T @ within / len(within))
        whitening = axes / np.sqrt(variances + SHRINKAGE * variances.mean() + 1e-9)
        centre = vectors.mean(axis=0)
        length = np.linalg.norm((vectors - centre) @ whitening, axis=1).mean()
        return cls(centre, np.ascontiguousarray(whitening / max(length, 1e-9), np.float32))

    def project(self, embeddings: np.ndarray) -> np.ndarray:
        return (embeddings - self.centre) @ self.whitening


@dataclass(frozen=True)
class Prototypes:
    """A row for each item, of zeros where it has no example. Both kinds of vector are in a `Space`."""

    counts: np.ndarray
    means: np.ndarray
    contrasts: np.ndarray

    @classmethod
    def of(
        cls, space: Space, texts: np.ndarray, places: np.ndarray, embeddings: np.ndarray, pairs: pd.DataFrame
    ) -> Self:
        """`texts` and `places` have a row for each item, and `pairs` points into `embeddings`."""
        prototypes = cls(np.zeros(len(texts), np.float32), np.zeros_like(texts), np.zeros_like(texts))
        if pairs.empty:
            return prototypes
        pairs = pairs.sort_values(["item", "is_web"]).groupby("item").head(MAX_EXAMPLES)
        item, is_web = pairs["item"].to_numpy(), pairs["is_web"].to_numpy()
        worth = np.where(is_web, WEB_WORTH / (np.bincount(item, is_web)[item] + WEB_HALF), 1).astype("f4")
        raw = embeddings[pairs["example"]].astype(np.float32)
        vectors = unit_rows(space.project(raw))
        shown, starts, sizes = np.unique(item, return_index=True, return_counts=True)
        prototypes.counts[shown] = np.add.reduceat(worth, starts)
        for turn in range(sizes.max()):
            nth = starts[sizes > turn] + turn
            prototypes.means[item[nth]] += worth[nth, None] * vectors[nth]
        prototypes.means[shown] = unit_rows(prototypes.means[shown])

        rivals = pd.Series(shown[sizes >= CONTRAST_MIN_EXAMPLES])
        place = places[rivals]
        for _, group in rivals.groupby([place, rivals.groupby(place).cumcount() // CONTRAST_MAX_ITEMS]):
            menu, rows = group.to_numpy(), np.isin(item, group)
            start = (
                START_NAME * raw[rows] @ texts[menu].T
                + START_PROTOTYPE * vectors[rows] @ prototypes.means[menu].T
            )
            prototypes.contrasts[menu] = _contrasts(
                vectors[rows], item[rows, None] == menu, worth[rows], start
            )
        return prototypes


def _contrasts(vectors: np.ndarray, is_right: np.ndarray, worth: np.ndarray, start: np.ndarray) -> np.ndarray:
    """What tells a menu's look-alikes apart: a logistic regression on the mistakes that `start` leaves.

    The vectors sum to zero over the menu, so items with photos gain nothing as a group. A menu has few
    examples, so this solves for each example's share in them, by Nesterov's method.
    """
    gram = vectors @ vectors.T
    probe = np.ones(len(gram), np.float32)
    for _ in range(8):
        probe = gram @ unit_rows(probe)
    step = 1 / (np.linalg.norm(probe) / 4 + 1)
    shares = ahead = np.zeros_like(start)
    for _ in range(CONTRAST_STEPS):
        errors = worth[:, None] * (is_right - softmax(start + gram @ ahead))
        previous, shares = shares, ahead + step * (errors - CONTRAST_PENALTY * ahead)
        ahead = shares + MOMENTUM * (shares - previous)
    return shares.T @ vectors


def softmax(logits: np.ndarray) -> np.ndarray:
    # The floor keeps out subnormal numbers, which slow matrix products down.
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
    return odds / odds.sum(axis=1, keepdims=True)
