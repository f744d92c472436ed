"""A release's restaurants, dishes and vectors, loaded once. It holds no photo."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from more_itertools import chunked

from menuset.compute.cached_map import Shard
from menuset.console import progress
from menuset.errors import UserError
from recognition.data import embeddings
from recognition.data.chains import pictured_ids
from recognition.data.dataset import EXAMPLE_COLUMNS, ITEM_COLUMNS, Dataset, Items, Photos
from recognition.data.item_texts import menu_texts
from recognition.data.pictured import default_restaurants
from recognition.data.text_cache import TextCache
from recognition.encoder.base import Encoder
from recognition.prediction.texts import STEP

RESTAURANT_COLUMNS = ["restaurant_id", "name", "address", "latitude", "longitude"]


class Catalog:
    """Texts that have no vector are embedded when a photo meets their menu, and kept in memory alone.

    Beside `ITEM_COLUMNS`, `dishes` has `spelling`: the text that stands for its name, or null where `names`
    has a row for it. `is_default` marks the dishes that are ranked for a photo that cannot be placed.
    """

    def __init__(
        self,
        restaurants: pd.DataFrame,
        dishes: pd.DataFrame,
        names: np.ndarray,
        texts: tuple[pd.Index, np.ndarray],
        examples: Photos,
        cache: TextCache | None = None,
    ) -> None:
        self.restaurants, self.dishes = restaurants[RESTAURANT_COLUMNS], dishes
        self._names, (self._texts, self._text_vectors) = names, texts
        self._name_rows = np.cumsum(dishes["spelling"].isna().to_numpy()) - 1
        # With no cache, a model leaves no trace of what was asked.
        self._examples, self._cache = replace(examples, cache=None), cache
        self._pictured = _numbered(pictured_ids(dishes), pictured_ids(examples.rows))
        self._named = _numbered(dishes["name_key"], examples.rows["name_key"])
        self._is_web = (examples.rows["origin"] == "web").to_numpy(bool)
        self._added: dict[str, np.ndarray] = {}
        self._ready: set[str] = set()  # Restaurants whose texts are known to have vectors.
        # pandas builds an index's hash table on first use, which two threads must not do at once.
        self._texts.get_indexer(self._texts[:1])

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        release, encoder = dataset.release, dataset.encoder
        dishes = release.dishes.reindex(columns=ITEM_COLUMNS).reset_index(drop=True)
        names = np.zeros((0, encoder.dimensions), np.float16)
        spellings, texts = dishes["name"], (pd.Index([], dtype="str"), names)
        examples = Photos(pd.DataFrame(columns=EXAMPLE_COLUMNS), names, _no_photos, None, encoder)
        if dataset.is_embedded:
            names, is_stored = dataset.stored(embeddings.NAMES, "name_key", dishes["name_key"])
            others = embeddings.name_spellings(release, dishes["name_key"][~is_stored])
            names = names if is_stored.all() else names[is_stored]
            spellings, texts = dishes["name_key"].map(others).astype("str"), dataset.stored_texts()
            examples = dataset.examples(dishes, for_prediction=True)
        default = default_restaurants(release)
        dishes = dishes.assign(
            spelling=spellings, is_default=default is None or dishes["restaurant_id"].isin(default)
        )
        return cls(release.restaurants, dishes, names, texts, examples, dataset.text_cache)

    @property
    def default_restaurants(self) -> frozenset[str] | None:
        is_default = self.dishes["is_default"]
        return None if is_default.all() else frozenset(self.dishes["restaurant_id"][is_default].unique())

    def items_of(self, restaurant_ids: frozenset[str] | None) -> Items:
        """As `Dataset.items` gives these restaurants' dishes, or all for None."""
        at = self._positions(restaurant_ids)
        dishes = self.dishes.iloc[at].reset_index(drop=True)
        texts, spellings = menu_texts(dishes), pd.Index(dishes["spelling"].dropna())
        new = self._lacking(texts.append(spellings))
        with progress("embed-names", len(new)) as advance:
            for step in chunked(new, STEP):
                self.embed(step)
                advance(len(step))
        is_stored = dishes["spelling"].isna().to_numpy()
        names = np.empty((len(at), self._names.shape[1]), np.float16)
        names[is_stored] = self._names[self._name_rows[at[is_stored]]]
        names[~is_stored] = self._vectors(spellings)
        return Items(dishes[ITEM_COLUMNS], names, texts, self._vectors(texts), self._examples_of(at))

    def unembedded(self, restaurant_ids: frozenset[str] | None) -> list[str]:
        """The texts that `items_of` would have to embed."""
        if restaurant_ids is not None and not (restaurant_ids := restaurant_ids - self._ready):
            return []
        dishes = self.dishes.iloc[self._positions(restaurant_ids)]
        new = self._lacking(menu_texts(dishes).append(pd.Index(dishes["spelling"].dropna())))
        if not new:
            self._ready.update(dishes["restaurant_id"].unique())
        return new

    def embed(self, texts: list[str]) -> None:
        if new := [text for text in texts if text not in self._added]:
            rows = self._examples.encoder.embed_names(new).astype(np.float16)
            self._added.update(zip(new, rows, strict=True))

    def _positions(self, restaurant_ids: frozenset[str] | None) -> np.ndarray:
        if restaurant_ids is None:
            return np.arange(len(self.dishes))
        return np.flatnonzero(self.dishes["restaurant_id"].isin(restaurant_ids))

    def _examples_of(self, at: np.ndarray) -> Photos:
        by_id, by_name = (np.isin(theirs, ours[at]) for ours, theirs in (self._pictured, self._named))
        shown, examples = by_id | (by_name & self._is_web), self._examples
        if shown.all():
            return examples
        rows = examples.rows[shown].reset_index(drop=True)
        return replace(examples, rows=rows, embeddings=examples.embeddings[shown])

    def _lacking(self, texts: pd.Index) -> list[str]:
        """Those that have no vector here, once the workspace's cache has given what it has."""
        new = [text for text in texts[self._texts.get_indexer(texts) < 0].unique() if text not in self._added]
        if self._cache:
            self._added.update(self._cache.known(new))
        return [text for text in new if text not in self._added]

    def _vectors(self, texts: pd.Index) -> np.ndarray:
        at = self._texts.get_indexer(texts)
        vectors = np.empty((len(texts), self._names.shape[1]), np.float16)
        vectors[at >= 0] = self._text_vectors[at[at >= 0]]
        for row, text in zip(np.flatnonzero(at < 0), texts[at < 0], strict=True):
            vectors[row] = self._added[text]
        return vectors

    def write(self, folder: Path) -> int:
        """With every vector that is known. Returns how many texts have none."""
        folder.mkdir()
        lacking = len(self.unembedded(None))
        texts = self._texts.append(pd.Index(list(self._added), dtype="str"))
        self.restaurants.to_parquet(folder / "restaurants.parquet", index=False)
        for name, rows, vectors in (
            ("dishes", self.dishes, self._names),
            ("texts", pd.DataFrame({"text": texts.astype("str")}), self._vectors(texts)),
            ("examples", self._examples.rows[EXAMPLE_COLUMNS], self._examples.embeddings),
        ):
            rows.to_parquet(folder / f"{name}.parquet", index=False)
            np.save(folder / f"{name}.npy", vectors)
        return lacking

    @classmethod
    def read(cls, folder: Path, encoder: Encoder) -> Self:
        def part(name: str) -> tuple[pd.DataFrame, np.ndarray]:
            vectors = np.load(folder / f"{name}.npy", mmap_mode="r")
            return pd.read_parquet(folder / f"{name}.parquet"), np.asarray(vectors)

        (dishes, names), (texts, vectors) = part("dishes"), part("texts")
        if "spelling" not in dishes:  # Format 1 has a vector for every dish.
            dishes = dishes.assign(spelling=None, is_default=True).astype({"spelling": "str"})
        examples = Photos(*part("examples"), _no_photos, None, encoder)
        restaurants = pd.read_parquet(folder / "restaurants.parquet")
        return cls(restaurants, dishes, names, (pd.Index(texts["text"]), vectors), examples)


def _numbered(ours: pd.Series, theirs: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Numbers that are equal where the texts are, and far quicker to search."""
    numbers = pd.factorize(pd.concat([ours.astype("str"), theirs.astype("str")]))[0]
    return numbers[: len(ours)], numbers[len(ours) :]


def _no_photos(photo_ids: list[str]) -> Iterable[Shard]:
    if photo_ids:
        raise UserError("this model reads the example photos, which a bundle lacks; serve the workspace")
    return []
