"""All that is known of one restaurant's untagged photos, weighed into probabilities."""

from dataclasses import astuple, dataclass

import numpy as np
from scipy.special import logit

from recognition.evaluation.ranking import log_sum_exp
from recognition.matching.likeness import Likeness, strangeness
from recognition.matching.sharing import crowding, share_out


@dataclass(frozen=True)
class Evidence:
    logits: np.ndarray  # The model's, photos by dishes.
    off_menu: np.ndarray  # The model's logit for each photo, beside its row of `logits`.
    not_food: np.ndarray  # A probability for each photo.
    said: np.ndarray  # Log odds from captions and file names, photos by dishes.
    photos: np.ndarray  # A vector for each photo.
    texts: np.ndarray  # A vector for each dish.
    is_pictured: np.ndarray  # For each dish, whether it has a photo of the restaurant's already.


@dataclass(frozen=True)
class Weights:
    """In log odds. `benchmarks/matching.py` names the restaurants that they were chosen on."""

    model: float
    usual: float  # The share of a dish's mean logit that is taken off, since some names suit every photo.
    distinct: float  # For the cosine between what sets a photo apart and what sets a dish's text apart.
    alike: float  # For the dishes that similar photos were given.
    fit: float  # For the model's log odds that the photo is on the menu at all.
    on_menu: float
    strange: float  # For a photo's `strangeness`.
    repeat: float  # For each photo of a dish after the first.
    pictured: float  # For a dish that has an example.


GALLERY = Weights(
    model=0.75,
    usual=0.5,
    distinct=40,
    alike=6.5,
    fit=0.8,
    on_menu=1.5,
    strange=-25,
    repeat=-4.6,
    pictured=-1.5,
)
DINERS = Weights(
    model=0.7, usual=0, distinct=0, alike=4, fit=1.5, on_menu=0.7, strange=-10, repeat=0, pictured=0
)
# Between these two degrees of `crowding`, the weights go from a gallery's to those of diners' photos.
CROWDING = (0.15, 0.45)
# A dish's mean logit is shrunk as if there were this many more photos.
USUAL_PHOTOS = 5
# The usual share of photos that show no dish, which counts as this many photos.
STRAYS, STRAYS_PHOTOS = 1 / 6, 20
# Against a photo: that similar ones are strays, and the log odds by which strays exceed their usual share.
STRAY_ALIKE, MORE_STRAYS = 2.0, 0.8
ROUNDS = 2
# A match is sure from this probability on.
SURE = 0.7


def dish_probabilities(evidence: Evidence) -> np.ndarray:
    """For each photo: a probability for each dish, and last for none of them."""
    logits = evidence.logits.astype(np.float64)
    food = (1 - evidence.not_food.astype(np.float64)).clip(1e-6)
    fit = log_sum_exp(logits) - evidence.off_menu
    logits -= logits.mean(axis=1, keepdims=True)
    usual = food @ logits / (food.sum() + USUAL_PHOTOS)
    plain = logits - usual
    plain += (fit + 1.8 + np.log(food) - log_sum_exp(plain))[:, None] + evidence.said
    weights = _weights_for(crowding(plain))

    photos, texts = Likeness(evidence.photos, food), Likeness(evidence.texts)
    scores = weights.model * (logits - weights.usual * usual) + weights.pictured * evidence.is_pictured
    if weights.distinct:
        scores += weights.distinct * photos.whitened() @ texts.whitened().T
    on_menu = weights.on_menu + weights.fit * fit + weights.strange * strangeness(evidence.photos)
    log_odds = scores + (on_menu + np.log(food) - log_sum_exp(scores))[:, None] + evidence.said
    shares = share_out(log_odds, np.exp(weights.repeat))
    for _ in range(ROUNDS):
        strays = (shares[:, -1].sum() + STRAYS * STRAYS_PHOTOS) / (len(shares) + STRAYS_PHOTOS)
        shares[:, -1] -= strays
        expected = photos.from_others(shares)
        votes = weights.alike * expected[:, :-1] @ texts.vectors @ texts.vectors.T
        votes -= STRAY_ALIKE * expected[:, -1:] + MORE_STRAYS * (logit(strays) - logit(STRAYS))
        shares = share_out(log_odds + votes, np.exp(weights.repeat))
    return shares


def _weights_for(crowded: float) -> Weights:
    share = np.interp(crowded, CROWDING, (0, 1))
    return Weights(*((1 - share) * np.array(astuple(GALLERY)) + share * np.array(astuple(DINERS))))
