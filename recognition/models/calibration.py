"""The few weights that put names and example photos on one scale, and the episodes that fit them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from recognition.data.dataset import Items
from recognition.encoder.base import LOGIT_SCALE
from recognition.evaluation.ranking import log_sum_exp
from recognition.models.base import OFF_MENU_SHARE
from recognition.models.prototypes import Prototypes, Space, softmax

# A mix has a row for each of `levels`, and a column for each of: text, mean look, contrast, a constant.
NAMES_ONLY = np.array([[LOGIT_SCALE, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], np.float32)
UNTRAINED = np.array([[LOGIT_SCALE, 0, 0, 0], [-55, 45, 0, -31], [30, -27, 0, 20]], np.float32)
# The cosine between diners' photos of two dishes of one restaurant, which those weights expect.
USUAL_LIKENESS = 0.63
# Where fitting starts and what it is pulled towards, and how far each weight is expected to move from it.
# The first row's look is held at zero, so that a few web photos never count in full.
PRIOR = np.array([[LOGIT_SCALE, 0, 0, 0], [-45, 15, 1, 0], [20, 0, 0, 0]], np.float32)
PRIOR_SPREAD = np.array([[20, 1e-4, 1e-4, 1e-4], [20, 10, 0.5, 5], [20, 10, 0.5, 5]], np.float32)

FOLDS, QUERIES_PER_FOLD = 3, 1_000
MENU_SIZES = (10, 40)
# The share of items whose photos an episode hides, and whether the others keep only some of theirs.
EPISODES = ((0.0, False), (0.0, True), (0.3, False), (0.6, True), (1.0, False))


def levels(counts: np.ndarray) -> np.ndarray:
    """For each item: one, whether it has examples, and how far their mean is expected to stray."""
    shown = np.minimum(counts, 1)
    return np.stack([np.ones_like(shown), shown, shown / np.sqrt(np.maximum(counts, 1))], axis=-1)


def fit_mix(
    items: Items, pairs: pd.DataFrame, texts: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The mix, and the slope and intercept of the off-menu logit."""
    features, absent = map(np.concatenate, zip(*_episodes(items, pairs, texts, rng), strict=True))
    padding = np.where(absent, -np.inf, 0).astype(np.float32)
    mix = _fit_choice(features, padding, PRIOR.ravel(), PRIOR_SPREAD.ravel())
    return mix.reshape(PRIOR.shape), _fit_off_menu(features @ mix + padding)


def _episodes(
    items: Items, pairs: pd.DataFrame, texts: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Features of held-out photos against menus that have the right item first, and which slots are empty."""
    embeddings, places = items.examples.embeddings, pd.factorize(items.rows["restaurant_id"])[0]
    names = pd.factorize(items.rows["name_key"])[0]
    # An item's photos are dealt out in turn, so that one with two always has an example left.
    pairs = pairs.iloc[np.argsort(rng.permutation(len(embeddings))[pairs["example"]], kind="stable")]
    turns = pairs.groupby("item").cumcount() + pairs["item"]
    folds = turns.groupby(pairs["example"]).transform("first").to_numpy() % FOLDS
    for fold in range(FOLDS):
        known, asked = pairs[folds != fold], pairs[folds == fold]
        # Only hiding may leave the right dish without examples, or having them would count against a dish.
        asked = asked[asked["item"].isin(known["item"])]
        if asked.empty:
            continue
        asked = asked if asked["is_web"].all() else asked[~asked["is_web"]]
        asked = asked.sample(min(len(asked), QUERIES_PER_FOLD), random_state=rng)
        whole = Space.fit(embeddings, known)
        photos = embeddings[asked["example"]].astype(np.float32)
        menus, absent = _menus(asked["item"].to_numpy(), places, names, rng)
        for hidden, thinned in EPISODES:
            limits = 2 ** rng.integers(0, 5, len(texts)) if thinned else np.full(len(texts), len(pairs))
            limits[rng.permutation(len(texts)) < hidden * len(texts)] = 0
            known = known.sample(frac=1, random_state=rng)
            kept = known[known.groupby("item").cumcount() < limits[known["item"]]]
            # A dish with no photos had no part in the space either, and looks stranger there.
            seen = known[limits[known["item"]] > 0]
            space = Space.fit(embeddings, seen) if 0 < len(seen) < len(known) else whole
            projected = space.project(photos)
            prototypes = Prototypes.of(space, texts, places, embeddings, kept)
            products = photos @ texts.T, projected @ prototypes.means.T, projected @ prototypes.contrasts.T
            terms = np.stack([*(np.take_along_axis(p, menus, 1) for p in products), ~absent], axis=-1)
            features = levels(prototypes.counts)[menus][..., None] * terms[..., None, :]
            yield features.reshape(*menus.shape, -1), absent


def _menus(
    right: np.ndarray, places: np.ndarray, names: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each photo's own restaurant's items, topped up from elsewhere where those are few."""
    fewest, most = MENU_SIZES
    distance = (places != places[right, None]) + rng.random((len(right), len(places)))
    distance[names == names[right, None]] = np.inf
    distance[np.arange(len(right)), right] = -1
    menus = np.argsort(distance, axis=1)[:, :most]
    distance = np.take_along_axis(distance, menus, 1)
    return menus, np.isinf(distance) | ((distance >= 1) & (np.arange(menus.shape[1]) >= fewest))


def _fit_off_menu(logits: np.ndarray) -> np.ndarray:
    """Tell whole menus from the same menus without the right item, by their total evidence."""
    totals = np.concatenate([log_sum_exp(logits), log_sum_exp(logits[:, 1:])])
    is_off = np.repeat([False, True], len(logits))
    features = np.zeros((len(totals), 2, 2), np.float32)
    features[:, 1] = np.where(is_off, 1, -1)[:, None] * np.stack([totals, -np.ones_like(totals)], axis=1)
    slope, intercept = _fit_choice(features, np.zeros((1, 2)), np.zeros(2), np.array([1, 20]))
    # Half of these menus lack the dish, which far fewer real ones do.
    return np.array([1 - slope, intercept + np.log(OFF_MENU_SHARE / (1 - OFF_MENU_SHARE))], np.float32)


def _fit_choice(
    features: np.ndarray, padding: np.ndarray, prior: np.ndarray, spread: np.ndarray
) -> np.ndarray:
    """The likeliest weights for a softmax whose first choice is right, by Newton's method."""

    def loss(weights: np.ndarray) -> float:
        logits = features @ weights + padding
        return (log_sum_exp(logits) - logits[:, 0]).sum() + (((weights - prior) / spread) ** 2).sum() / 2

    weights = prior.astype(np.float32)
    for _ in range(12):
        shares = softmax(features @ weights + padding).astype(np.float32)
        centred = features - shares[:, None] @ features
        scaled = (centred * np.sqrt(shares)[..., None]).reshape(-1, len(weights))
        gradient = (weights - prior) / spread**2 - centred[:, 0].sum(axis=0)
        step = np.linalg.solve(scaled.T @ scaled + np.diag(1 / spread**2), gradient)
        weights = min(((weights - size * step).astype(np.float32) for size in (1, 0.3, 0.05, 0)), key=loss)
    return weights
