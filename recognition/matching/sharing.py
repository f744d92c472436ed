"""Sharing a menu's dishes out among photos. Odds are photos by dishes, each against showing no dish."""

import numpy as np
from scipy.optimize import linear_sum_assignment

ROUNDS = 15
# Beyond this, taking one term out of a sum would leave only rounding.
MAX_LOG_ODDS = 20.0


def crowding(log_odds: np.ndarray) -> float:
    """The share of the evidence that is lost if no dish may have two photos."""
    gains = np.maximum(log_odds, 0)
    free = gains.max(axis=1).sum()
    return float(1 - gains[linear_sum_assignment(gains, maximize=True)].sum() / free) if free else 0.0


def share_out(log_odds: np.ndarray, repeat: float) -> np.ndarray:
    """Each photo's probability of each dish, and last of none, by belief propagation.

    An assignment weighs the product of its odds, times `repeat` for each photo of a dish after the first.
    Sinkhorn's scaling would count a photo's own claim against it, and blur what is certain.
    """
    odds = np.exp(log_odds - np.maximum(log_odds.max(axis=1, keepdims=True) - MAX_LOG_ODDS, 0))
    room = np.ones_like(odds)
    for _ in range(ROUNDS if repeat < 1 else 0):
        offers = odds * room
        claims = np.log1p(repeat * odds / (1 + offers.sum(axis=1, keepdims=True) - offers))
        unclaimed = np.exp(claims - claims.sum(axis=0))
        # Half a step, or rivals would take turns to give way.
        room = np.sqrt(room * repeat / (1 - (1 - repeat) * unclaimed))
    shares = np.column_stack([odds * room, np.ones(len(odds))])
    return shares / shares.sum(axis=1, keepdims=True)
