"""The default model: each item's texts and example photos, folded into one linear score."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from recognition.dataset import Dataset, Items
from recognition.encoder.base import DIMENSIONS
from recognition.models import mixing
from recognition.models.looks import MAX_EXAMPLES, Looks, Space
from recognition.models.zero_shot import ZeroShot
from recognition.ranking import own_menus, rank_on_menus

# The shares of an item's text vector that its description and section take from its name.
TEXT_SHARES = {"description": 0.5, "section": 0.1}
# Validation scales those shares by one of these, the first where they tie.
TEXT_USES = (1.0, 1.5, 0.5, 0.0)
# Taken from the logit of each item that has photos: the least that validation allows.
HANDICAPS = (0.5, 1.0, 2.0, 3.0)
# Below these, the mean photo and the variation within a dish would describe only the few dishes at hand.
MIN_DISHES, MIN_PHOTOS = 10, 100
MAX_TRAINING_DISHES, MAX_VALIDATION_PHOTOS = 1_000, 2_000
ITEM_CHUNK = 2_048


class Default(ZeroShot):
    """A weight that is not in `weights` has its untrained value."""

    @classmethod
    def train(cls, dataset: Dataset, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        rows = dataset.scored_rows("validation")
        if rows.empty or dataset.example_rows().empty:
            return cls(details={"summary": "It is untrained, since train or validation is empty."})
        validation = Validation(dataset, rows.sample(min(len(rows), MAX_VALIDATION_PHOTOS), random_state=rng))
        by_texts = max(
            (cls({"mix": mixing.NAMES_ONLY, "text_use": np.array([use])}) for use in TEXT_USES),
            key=lambda model: validation.reciprocal_ranks(model).mean(),
        )
        untrained = cls({"text_use": by_texts.weights["text_use"]})
        floor = validation.reciprocal_ranks(ZeroShot())
        acceptable = []
        for kind, model in untrained._candidates(dataset, rng):
            ranks = validation.reciprocal_ranks(model)
            scores = f"{ranks.mean():.3f}, against {floor.mean():.3f} for zero-shot"
            summary = f"It uses {kind} weights. Mean reciprocal rank on validation: {scores}."
            model = replace(model, details={"chosen": kind, "summary": summary})
            # Validation may hold only a few names, so a gain is clear only beyond its noise across them.
            gains = (ranks - floor).groupby(validation.photos.rows["name_key"].to_numpy()).mean()
            if ranks.mean() >= floor.mean():
                if gains.mean() >= gains.sem():
                    return model
                acceptable.append(model)
        summary = (
            "Example photos did worse than zero-shot on validation, so it ranks by the menu's text alone."
        )
        return (
            acceptable[0]
            if acceptable
            else replace(by_texts, details={"chosen": "texts", "summary": summary})
        )

    def _candidates(self, dataset: Dataset, rng: np.random.Generator) -> Iterator[tuple[str, Self]]:
        for kind, model in (("trained", self._fitted(dataset, rng)), ("untrained", self)):
            if model is None:
                continue
            for handicap in HANDICAPS:
                mix = model.weights.get("mix", mixing.UNTRAINED).copy()
                mix[1, -1] -= handicap
                yield kind, replace(model, weights=model.weights | {"mix": mix})

    def encode_items(self, items: Items) -> np.ndarray:
        """A vector and an offset for each item. A restaurant's items are best encoded in one call."""
        space = Space.untrained()
        if "centre" in self.weights:
            space = Space(self.weights["centre"], self.weights["whitening"])
        mix, pairs = self.weights.get("mix", mixing.UNTRAINED), items.example_pairs()
        places, owners = pd.factorize(items.rows["restaurant_id"])[0], pairs["item"].to_numpy()
        codes = np.empty((len(places), DIMENSIONS + 1), np.float16)
        for chunk in _chunks(places):
            texts = self._texts(items, chunk)
            here = pairs[np.isin(owners, chunk)]
            here = here.assign(item=np.searchsorted(chunk, here["item"]))
            looks = Looks.of(space, texts, places[chunk], items.examples.embeddings, here)
            text, mean, contrast, offset = (mixing.levels(looks.counts) @ mix).T[..., None]
            look = (mean * looks.means + contrast * looks.contrasts) @ space.whitening.T
            codes[chunk] = np.hstack([text * texts + look, offset - look @ space.centre[:, None]])
        return codes

    def score(self, photo_codes: np.ndarray, item_codes: np.ndarray) -> np.ndarray:
        codes = np.asarray(item_codes, np.float32)
        return np.asarray(photo_codes, np.float32) @ codes[:, :-1].T + codes[:, -1]

    def _texts(self, items: Items, chunk: np.ndarray) -> np.ndarray:
        """A weighted mean, not scaled back to unit length, so that merely having more text is no gain."""
        names = items.embeddings[chunk].astype(np.float32)
        vectors, use = names.copy(), self.weights.get("text_use", [1.0])[0]
        for column, share in TEXT_SHARES.items():
            found = items.texts.get_indexer(items.rows[column].iloc[chunk])
            has = found >= 0
            vectors[has] += use * share * (items.text_embeddings[found[has]] - names[has])
        return vectors

    def _fitted(self, dataset: Dataset, rng: np.random.Generator) -> Self | None:
        """None when there are too few photos to learn from."""
        items = dataset.items(_training_dishes(dataset, rng))
        pairs = items.example_pairs().sort_values("is_web", kind="stable").groupby("item").head(MAX_EXAMPLES)
        repeated = pairs[pairs.duplicated("item", keep=False)]
        names = items.rows["name_key"].iloc[repeated["item"]]
        if names.nunique() < MIN_DISHES or repeated["example"].nunique() < MIN_PHOTOS:
            return None
        mix, off_menu = mixing.fit_mix(items, pairs, self._texts(items, np.arange(len(items.rows))), rng)
        space = Space.fit(items.examples.embeddings, pairs)
        learned = {"mix": mix, "off_menu": off_menu, "centre": space.centre, "whitening": space.whitening}
        return replace(self, weights=self.weights | learned)


class Validation:
    """Photos against their own menus, or web photos against their names and some of train's."""

    def __init__(self, dataset: Dataset, rows: pd.DataFrame) -> None:
        dishes, self.right, self.menus = own_menus(dataset.release.dishes, rows)
        if not any(len(menu) > 1 for _, menu in self.menus):
            trained = dataset.example_rows()["name_key"].drop_duplicates().head(MAX_TRAINING_DISHES)
            dishes = dataset.names()
            dishes = dishes[dishes["name_key"].isin([*rows["name_key"], *trained])]
            self.right = pd.Index(dishes["name_key"]).get_indexer(rows["name_key"])
            self.menus = [(np.arange(len(rows)), np.arange(len(dishes)))]
        self.photos = dataset.photos(rows)
        self.items = dataset.items(dishes)

    def reciprocal_ranks(self, model: ZeroShot) -> pd.Series:
        codes = model.encode_photos(self.photos), model.encode_items(self.items)
        return pd.Series(1 / (1 + rank_on_menus(model.score, *codes, self.right, self.menus).ahead))


def _training_dishes(dataset: Dataset, rng: np.random.Generator) -> pd.DataFrame:
    """Dishes with a train photo of their name, a random restaurant at a time."""
    dishes = dataset.release.dishes
    dishes = dishes[
        pd.Index(dataset.example_rows()["name_key"].unique()).get_indexer(dishes["name_key"]) >= 0
    ]
    places, distinct = pd.factorize(dishes["restaurant_id"])
    return dishes.iloc[
        np.argsort(rng.permutation(len(distinct))[places], kind="stable")[:MAX_TRAINING_DISHES]
    ]


def _chunks(places: np.ndarray) -> Iterator[np.ndarray]:
    """Sorted positions of a few items at a time, which divide a restaurant only if it is huge."""
    order = np.argsort(places, kind="stable")
    ordered, start = places[order], 0
    while start < len(order):
        limit = start + ITEM_CHUNK
        end = int(np.searchsorted(ordered, ordered[limit])) if limit < len(order) else limit
        end = end if end > start else limit
        yield np.sort(order[start:end])
        start = end
