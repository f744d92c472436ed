"""Judging the photos of dishes that have too few to vouch for one another, by the menu's text."""

import numpy as np

from recognition.evaluation.ranking import log_sum_exp

# With more photos than this, a dish's other photos are the better witness.
MAX_PHOTOS = 3
# Logits for each unit of cosine. A menu takes the scale that its own labels bear out, which is lower in a
# language that the encoder reads badly.
SCALES, USUAL_SCALE, SCALE_SPREAD = np.geomspace(10, 200, 12), 80.0, 0.5
MISFILED_SHARE = 0.1
# How much a rival counts when it has a photo of its own, beside one that has none.
PICTURED_RIVAL = 0.2
# The cosine that a name reaches with at least one photo, unless it is opaque like "house special".
DESCRIBES_ANY = 0.08
CALIBRATION_PHOTOS = 256


class SparseMenu:
    """`sums` adds up each dish's photos, and `counts` counts them."""

    def __init__(self, texts: np.ndarray, sums: np.ndarray, counts: np.ndarray) -> None:
        self.texts, self.sums, self.counts = texts, sums, counts
        self.pictured = np.flatnonzero(counts)
        means = sums[self.pictured] / counts[self.pictured, None]
        # Some names suit every photo of a restaurant and some suit none, so each is measured from its usual.
        self.centre = means.mean(axis=0)
        self.means = means - self.centre
        self.scale = self._scale()

    def judge(self, vectors: np.ndarray, filed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each photo: the log odds that it shows another dish, and the likeliest one."""
        each, others = np.arange(len(filed)), self.counts[filed] - 1
        leads = self._leads(vectors - self.centre, filed)
        # What the dish's other photos share is no evidence against this one, whatever the name.
        has_others = others > 0
        rest = (self.sums[filed] - vectors)[has_others] / others[has_others, None]
        leads[has_others] -= np.maximum(self._leads(rest - self.centre, filed[has_others]), 0)

        # A menu mostly shows a dish once, so a stray photo leaves one dish bare and gives another two.
        weights = (
            np.where(self.counts > 0, PICTURED_RIVAL, 1) / np.where(has_others, PICTURED_RIVAL, 1)[:, None]
        )
        weights = np.log(weights / len(self.texts))
        # In a swap, the rival's photo prefers this dish too.
        to_own_name = self.texts[filed] @ self.means.T
        returned = to_own_name - (self.texts[self.pictured] * self.means).sum(axis=1)
        swaps = self.scale * returned - np.log(len(self.pictured))
        weights[:, self.pictured] = np.logaddexp(weights[:, self.pictured], swaps)
        odds = leads + weights + np.log(MISFILED_SHARE)
        odds[each, filed] = -np.inf
        is_opaque = to_own_name.max(axis=1) + self.texts[filed] @ self.centre < DESCRIBES_ANY
        odds[is_opaque & ~has_others] = -np.inf
        return np.logaddexp.reduce(odds, axis=1), odds.argmax(axis=1)

    def _leads(self, centred: np.ndarray, filed: np.ndarray) -> np.ndarray:
        logits = self.scale * centred @ self.texts.T
        return logits - logits[np.arange(len(filed)), filed][:, None]

    def _scale(self) -> float:
        cosines = self.means[:CALIBRATION_PHOTOS] @ self.texts.T
        own = cosines[np.arange(len(cosines)), self.pictured[:CALIBRATION_PHOTOS]]
        right = np.exp([scale * own - log_sum_exp(scale * cosines) for scale in SCALES])
        fit = np.log((1 - MISFILED_SHARE) * right + MISFILED_SHARE / len(self.texts)).sum(axis=1)
        fit -= (np.log(SCALES / USUAL_SCALE) / SCALE_SPREAD) ** 2 / 2
        return float(np.exp(np.average(np.log(SCALES), weights=np.exp(fit - fit.max()))))
