"""The default model: each item's texts and example photos, folded into one linear score."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from recognition.data.chains import distinct_dishes, pictured_ids
from recognition.data.dataset import Dataset, Items
from recognition.data.menu_text import text_vectors
from recognition.models import calibration
from recognition.models.menu_context import house_styles, menu_context
from recognition.models.prototypes import MAX_EXAMPLES, Prototypes, Space
from recognition.models.validation import MIN_SEEN, Validation, can_spare_some
from recognition.models.zero_shot import ZeroShot

# Validation scales the shares of descriptions and sections by one of these.
TEXT_USES = (1.0, 0.5, 0.0)
# Taken from the logit of each item that has photos.
EXAMPLE_PENALTIES = (0.5, 1.0, 2.0, 3.0)
# Below these, the mean photo and the variation within a dish would describe only the few dishes at hand.
MIN_DISHES, MIN_PHOTOS = 10, 100
MAX_TRAINING_DISHES = 1_000
ITEM_CHUNK = 2_048
SUMMARIES = {
    "trained": "It uses trained weights.",
    "untrained": "It uses the built-in weights for example photos.",
    "texts": "Example photos did harm on validation, so it ranks by the menu's text alone.",
}


Candidate = TypeVar("Candidate", bound=ZeroShot)


class Default(ZeroShot):
    """A weight that is not in `weights` has its untrained value."""

    @classmethod
    def train(cls, dataset: Dataset, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        has_validation, examples = not dataset.validation_rows().empty, dataset.example_rows()
        if examples.empty or not (has_validation or can_spare_some(examples)):
            return cls(details={"summary": "It is untrained, since train or validation is empty."})
        texts = [cls({"mix": calibration.NAMES_ONLY, "text_use": np.array([use])}) for use in TEXT_USES]
        by_texts = _choose(Validation.of_texts(dataset, rng), texts) if has_validation else texts[0]
        validation = Validation.of_examples(dataset, rng)
        items = dataset.items(_training_dishes(dataset, rng))
        untrained = cls({"text_use": by_texts.weights["text_use"]})
        fitted = untrained._fitted(items.without(validation.held_out), rng)
        candidates = [
            model._with_penalty(penalty, kind)
            for kind, model in (("trained", fitted), ("untrained", untrained))
            if model
            for penalty in EXAMPLE_PENALTIES
        ]
        # With one photo a dish, every validation photo is of a dish without examples, and would vote for
        # the largest penalty.
        can_choose = validation.is_seen.sum() >= MIN_SEEN
        model = candidates[0]
        if can_choose:
            model = _choose(validation, [*candidates, replace(by_texts, details={"chosen": "texts"})])
        kind = model.details["chosen"]
        ours, floor = (validation.mean(validation.reciprocal_ranks(each)) for each in (model, ZeroShot()))
        scores = f"Mean reciprocal rank on validation: {ours:.3f}, against {floor:.3f} for zero-shot."
        if kind == "trained" and len(validation.held_out):
            model = (untrained._fitted(items, rng) or model)._with_penalty(model.details["handicap"], kind)
        return replace(model, details=model.details | {"summary": f"{SUMMARIES[kind]} {scores}"})

    def _with_penalty(self, penalty: float, kind: str) -> Self:
        mix = self.weights.get("mix", calibration.UNTRAINED).copy()
        mix[1, -1] -= penalty
        details = {"chosen": kind, "handicap": penalty}
        return replace(self, weights=self.weights | {"mix": mix}, details=details)

    def for_menu(self, items: Items) -> Self:
        """Weights are fitted on dishes with several photos. The built-in ones suit a menu that has none."""
        return (
            self if "centre" not in self.weights or len(_with_several_examples(items)) else self._built_in()
        )

    def encode_menus(self, items: Items) -> np.ndarray:
        if "centre" not in self.weights:
            return self.encode_items(items)
        places = pd.factorize(items.rows["restaurant_id"])[0]
        is_suited = np.isin(places, places[_with_several_examples(items)])
        codes = np.empty((len(places), items.embeddings.shape[1] + 1), np.float16)
        for model, chosen in ((self, is_suited), (self._built_in(), ~is_suited)):
            if chosen.any():
                codes[chosen] = model.encode_items(items.take(np.flatnonzero(chosen)))
        return codes

    def _built_in(self) -> Self:
        built_in = replace(self, weights={"text_use": self.weights.get("text_use", np.ones(1))})
        return built_in._with_penalty(EXAMPLE_PENALTIES[0], "untrained")

    def encode_items(self, items: Items) -> np.ndarray:
        """A vector and an offset for each item. A restaurant's items are best encoded in one call."""
        firsts, copies = distinct_dishes(items.rows)
        if len(firsts) < len(copies):
            return self.encode_items(items.take(firsts))[copies]
        space = Space.untrained(items.embeddings.shape[1])
        if is_trained := "centre" in self.weights:
            space = Space(self.weights["centre"], self.weights["whitening"])
        mix, pairs = self.weights.get("mix", calibration.UNTRAINED), items.example_pairs(MAX_EXAMPLES)
        if not mix[1:].any():  # Validation chose text alone.
            pairs = pairs[:0]
        places, owners = pd.factorize(items.rows["restaurant_id"])[0], pairs["item"].to_numpy()
        codes = np.empty((len(places), items.embeddings.shape[1] + 1), np.float16)
        for chunk in _chunks(places):
            texts = self._texts(items, chunk)
            here = pairs[np.isin(owners, chunk)]
            here = here.assign(item=np.searchsorted(chunk, here["item"]))
            prototypes = Prototypes.of(space, texts, places[chunk], items.examples.embeddings, here)
            text, mean, contrast, offset = (calibration.levels(prototypes.counts) @ mix).T[..., None]
            # An item with many photos of its own needs no help from its neighbours.
            need = 2 / (1 + np.maximum(prototypes.counts, 1)[:, None])
            looks = _own_looks(items, chunk, here)
            by_menu, menu_offsets = menu_context(texts, places[chunk], looks)
            common, trust = house_styles(prototypes.means, np.count_nonzero(looks, axis=1) > 0, places[chunk])
            trust *= not is_trained  # Trained weights have learnt how alike a restaurant's photos are.
            means = prototypes.means - need * trust * common
            by_examples = (mean * means + contrast * prototypes.contrasts) @ space.whitening.T
            offset += need * (text * menu_offsets[:, None] + mean * trust * calibration.USUAL_LIKENESS)
            offset -= by_examples @ space.centre[:, None]
            codes[chunk] = np.hstack([text * (texts + need * by_menu) + by_examples, offset])
        return codes

    def score(self, photo_codes: np.ndarray, item_codes: np.ndarray) -> np.ndarray:
        codes = np.asarray(item_codes, np.float32)
        return np.asarray(photo_codes, np.float32) @ codes[:, :-1].T + codes[:, -1]

    def _texts(self, items: Items, chunk: np.ndarray) -> np.ndarray:
        return text_vectors(items, chunk, self.weights.get("text_use", [1.0])[0])

    def _fitted(self, items: Items, rng: np.random.Generator) -> Self | None:
        """None when there are too few photos to learn from."""
        pairs = (
            items.example_pairs(MAX_EXAMPLES)
            .sort_values("is_web", kind="stable")
            .groupby("item")
            .head(MAX_EXAMPLES)
        )
        repeated = pairs[pairs.duplicated("item", keep=False)]
        names = items.rows["name_key"].iloc[repeated["item"]]
        if names.nunique() < MIN_DISHES or repeated["example"].nunique() < MIN_PHOTOS:
            return None
        mix, off_menu = calibration.fit_mix(items, pairs, self._texts(items, np.arange(len(items.rows))), rng)
        space = Space.fit(items.examples.embeddings, pairs)
        learned = {"mix": mix, "off_menu": off_menu, "centre": space.centre, "whitening": space.whitening}
        return replace(self, weights=self.weights | learned)


def _with_several_examples(items: Items) -> np.ndarray:
    """The positions of such items."""
    owners = items.example_pairs(2)["item"]
    return owners[owners.duplicated()].to_numpy()


def _own_looks(items: Items, chunk: np.ndarray, pairs: pd.DataFrame) -> np.ndarray:
    """The mean of the photos that each item has from its own restaurant, or zeros."""
    has_restaurant = items.rows["restaurant_id"].notna().to_numpy()[chunk]
    pairs = pairs[~pairs["is_web"] & has_restaurant[pairs["item"]]]
    looks = np.zeros((len(chunk), items.embeddings.shape[1]), np.float32)
    for item, examples in pairs.groupby("item")["example"]:
        looks[item] = items.examples.embeddings[examples].mean(axis=0, dtype=np.float32)
    return looks


def _choose(validation: Validation, models: list[Candidate]) -> Candidate:
    """The first model that the best does not clearly beat."""
    ranks = [validation.reciprocal_ranks(model) for model in models]
    best = max(ranks, key=validation.mean)
    return next(
        model for model, each in zip(models, ranks, strict=True) if not validation.is_clear_gain(best - each)
    )


def _training_dishes(dataset: Dataset, rng: np.random.Generator) -> pd.DataFrame:
    """Dishes with at least two train photos, a random restaurant at a time, and a chain's only once.

    A dish's only photo has no example to be compared with, and would teach that the right dish has none.
    """
    dishes, examples = dataset.release.dishes, dataset.example_rows()
    web = examples["name_key"][examples["origin"] == "web"].value_counts()
    counts = pictured_ids(examples).value_counts().reindex(pictured_ids(dishes), fill_value=0).to_numpy()
    dishes = dishes[counts + web.reindex(dishes["name_key"], fill_value=0).to_numpy() > 1]
    places, distinct = pd.factorize(dishes["restaurant_id"])
    dishes = dishes.iloc[np.argsort(rng.permutation(len(distinct))[places], kind="stable")]
    return dishes[~pictured_ids(dishes).duplicated()].head(MAX_TRAINING_DISHES)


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
