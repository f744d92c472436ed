"""A release's restaurants, dishes and vectors, loaded once. It holds no photo."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from menuset.compute.cached_map import Shard
from menuset.errors import UserError
from recognition.data.chains import pictured_ids
from recognition.data.dataset import EXAMPLE_COLUMNS, Items, Photos
from recognition.data.item_texts import menu_texts
from recognition.encoder.base import Encoder
from recognition.prediction.texts import TextEmbedder

RESTAURANT_COLUMNS = ["restaurant_id", "name", "address", "latitude", "longitude"]


class Catalog:
    def __init__(self, restaurants: pd.DataFrame, items: Items) -> None:
        self.restaurants = restaurants[RESTAURANT_COLUMNS]
        # With no cache, a model leaves no trace of what was asked.
        self.items = replace(items, examples=replace(items.examples, cache=None))
        dishes, examples = items.rows, items.examples.rows
        self._pictured = _numbered(pictured_ids(dishes), pictured_ids(examples))
        self._named = _numbered(dishes["name_key"], examples["name_key"])
        self._is_web = (examples["origin"] == "web").to_numpy(bool)
        # pandas builds an index's hash table on first use, which two threads must not do at once.
        items.texts.get_indexer(items.texts[:1])

    def items_of(self, restaurant_ids: frozenset[str] | None) -> Items:
        """As `Dataset.items` gives these restaurants' dishes."""
        if restaurant_ids is None:
            return self.items
        at = np.flatnonzero(self.items.rows["restaurant_id"].isin(restaurant_ids))
        by_id, by_name = (np.isin(theirs, ours[at]) for ours, theirs in (self._pictured, self._named))
        shown, examples = np.flatnonzero(by_id | (by_name & self._is_web)), self.items.examples
        rows = examples.rows.iloc[shown].reset_index(drop=True)
        items = self.items.take(at)
        texts = menu_texts(items.rows)
        return replace(
            items,
            texts=texts,
            text_embeddings=self.items.text_embeddings[self.items.texts.get_indexer(texts)],
            examples=replace(examples, rows=rows, embeddings=examples.embeddings[shown]),
        )

    def write(self, folder: Path) -> None:
        folder.mkdir()
        items = self.items
        self.restaurants.to_parquet(folder / "restaurants.parquet", index=False)
        for name, rows, vectors in (
            ("dishes", items.rows, items.embeddings),
            ("texts", pd.DataFrame({"text": items.texts.astype("str")}), items.text_embeddings),
            ("examples", items.examples.rows[EXAMPLE_COLUMNS], items.examples.embeddings),
        ):
            rows.to_parquet(folder / f"{name}.parquet", index=False)
            np.save(folder / f"{name}.npy", vectors)

    @classmethod
    def read(cls, folder: Path, encoder: Encoder) -> Self:
        def part(name: str) -> tuple[pd.DataFrame, np.ndarray]:
            vectors = np.load(folder / f"{name}.npy", mmap_mode="r")
            return pd.read_parquet(folder / f"{name}.parquet"), np.asarray(vectors)

        (dishes, names), (stored, vectors) = part("dishes"), part("texts")
        texts, wanted = pd.Index(stored["text"]), menu_texts(dishes)
        # Another version of menuset may gloss a name otherwise.
        if len(new := wanted[texts.get_indexer(wanted) < 0]):
            texts, vectors = texts.append(new), np.vstack([vectors, TextEmbedder(encoder).in_memory([*new])])
        examples = Photos(*part("examples"), _no_photos, None, encoder)
        items = Items(dishes, names, texts, vectors, examples)
        return cls(pd.read_parquet(folder / "restaurants.parquet"), items)


def _numbered(ours: pd.Series, theirs: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Numbers that are equal where the texts are, and far quicker to search."""
    numbers = pd.factorize(pd.concat([ours.astype("str"), theirs.astype("str")]))[0]
    return numbers[: len(ours)], numbers[len(ours) :]


def _no_photos(photo_ids: list[str]) -> Iterable[Shard]:
    if photo_ids:
        raise UserError("this model reads the example photos, which a bundle lacks; serve the workspace")
    return []
