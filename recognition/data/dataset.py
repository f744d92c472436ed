"""A release together with its embeddings, in the form that models take."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from curation.release.reader import Release
from curation.schemas import FEW_PHOTOS, REFERENCE
from menuset.compute.cached_map import Shards
from menuset.console import say
from menuset.errors import UserError
from menuset.workspace import Workspace
from recognition.data import embeddings
from recognition.data.chains import pictured_ids
from recognition.data.item_texts import menu_texts
from recognition.data.pictured import among, pictured_dishes, pictured_names
from recognition.data.text_cache import TextCache
from recognition.encoder import chosen_encoder, cpu_encoder
from recognition.encoder.base import Encoder

ITEM_COLUMNS = ["dish_id", "chain_dish_id", "restaurant_id", "name", "name_key", "description", "section"]
EXAMPLE_COLUMNS = [
    "photo_id",
    "dish_id",
    "chain_dish_id",
    "name_key",
    "origin",
    "restaurant_id",
    "picture_group",
]
DATA = "data"


@dataclass(frozen=True)
class Photos:
    """`rows` has at least `photo_id`. `cache` and `shards` give a model other features, by `cached_map`."""

    rows: pd.DataFrame
    embeddings: np.ndarray
    shards: Shards
    cache: Path | None = None  # The workspace's. Photos that are to leave no trace have none.
    encoder: Encoder = field(default_factory=cpu_encoder)  # The one that made `embeddings`.


@dataclass(frozen=True)
class Items:
    """Candidates to rank: `rows` has `ITEM_COLUMNS`, and `embeddings` has each row's name.

    `text_embeddings` has a row for each of `texts`, the distinct ones that `item_texts` gives.
    """

    rows: pd.DataFrame
    embeddings: np.ndarray
    texts: pd.Index
    text_embeddings: np.ndarray
    examples: Photos

    @classmethod
    def of_texts(
        cls,
        rows: pd.DataFrame,
        embed_texts: Callable[[list[str]], np.ndarray],
        examples: Photos | None = None,
        cache: Path | None = None,
        encoder: Encoder | None = None,
    ) -> Self:
        """Items that are in no embedded release. `rows` needs only `name` and `name_key`."""
        rows = rows.reindex(columns=ITEM_COLUMNS).reset_index(drop=True)
        texts = menu_texts(rows)
        vectors = np.asarray(embed_texts([*rows["name"], *texts]), np.float16)
        if examples is None:
            none = pd.DataFrame(columns=EXAMPLE_COLUMNS)
            examples = Photos(none, vectors[:0], lambda _: [], cache, encoder or cpu_encoder())
        return cls(rows, vectors[: len(rows)], texts, vectors[len(rows) :], examples)

    def take(self, positions: np.ndarray) -> Self:
        rows = self.rows.iloc[positions].reset_index(drop=True)
        return replace(self, rows=rows, embeddings=self.embeddings[positions])

    def without(self, photo_ids: pd.Series) -> Self:
        """The same items, less these examples."""
        kept = ~among(self.examples.rows["photo_id"], photo_ids)
        rows, vectors = self.examples.rows[kept].reset_index(drop=True), self.examples.embeddings[kept]
        return replace(self, examples=replace(self.examples, rows=rows, embeddings=vectors))

    def example_pairs(self, most: int = sys.maxsize) -> pd.DataFrame:
        """Which `example` shows which `item`, both as positions, and whether it `is_web`.

        A dish has its own photos or its chain's, and its name's web photos. An item with no id has all of
        its name's. It has at most `most` of each origin.
        """
        items = self.rows[["name_key"]].astype("str")
        items = items.assign(item=np.arange(len(items)), pictured_id=pictured_ids(self.rows))
        shown = self.examples.rows.reindex(columns=["name_key", "origin"]).astype("str")
        shown["pictured_id"] = pictured_ids(self.examples.rows)
        shown = shown.assign(example=np.arange(len(shown)), is_web=shown["origin"] == "web")
        has_id = items["pictured_id"].notna()
        by_name = shown.groupby(["name_key", "is_web"]).head(most)
        pairs = [
            items[has_id].merge(shown[~shown["is_web"]].groupby("pictured_id").head(most), on="pictured_id"),
            items[has_id].merge(by_name[by_name["is_web"]], on="name_key"),
            items[~has_id].merge(by_name, on="name_key"),
        ]
        return pd.concat([each[["item", "example", "is_web"]] for each in pairs], ignore_index=True)


class Dataset:
    def __init__(self, workspace: Workspace, release: Release, encoder: Encoder | None = None) -> None:
        self.workspace, self.release = workspace, release
        self.encoder = encoder or chosen_encoder(workspace)
        self.embeddings_folder = workspace.embeddings
        self.audit = workspace.reports / "audit.parquet"
        self.text_cache = TextCache(workspace.cache, self.encoder)

    @property
    def empty_splits(self) -> str | None:
        """Why `data/` is empty, if it is."""
        return self.release.manifest["empty_splits"]

    @cached_property
    def main_config(self) -> str:
        """The config that the scores describe: `few_photos` where `data/` is empty."""
        photos = self.release.photos
        stands_in = (photos["split"] == REFERENCE).all() and photos["few_photos_split"].notna().any()
        return FEW_PHOTOS if stands_in else DATA

    @cached_property
    def release_id(self) -> str:
        return embeddings.release_id(self.release)

    @property
    def is_embedded(self) -> bool:
        return self._embeddings_problem() is None

    def _embeddings_problem(self) -> str | None:
        path = self.embeddings_folder / embeddings.MANIFEST
        if not path.is_file():
            return "is missing"
        manifest = json.loads(path.read_bytes())
        if manifest.get("release") != self.release_id:
            return "was made from another release"
        return None if manifest["encoder"] == self.encoder.identity else "was made by another encoder"

    def command(self, stage: str) -> str:
        """What runs a stage on this release, for a message."""
        option = "" if self.release.folder == self.workspace.release else f" --release {self.release.folder}"
        return f"`recognize {stage}{option}`"

    def require_photos(self) -> None:
        """Refuse a release of links alone, or one that is not embedded, and mention what is left out."""
        note = embeddings.links_note(self.release)
        if note and self.release.photos["is_link"].all():
            raise UserError(note)
        if problem := self._embeddings_problem():
            raise UserError(f"{self.embeddings_folder} {problem}; run {self.command('embed')}")
        if note:
            say(note)

    @cached_property
    def pictured_dishes(self) -> pd.DataFrame:
        return pictured_dishes(self.release)

    @cached_property
    def spellings(self) -> pd.Series:
        """Of the names that `embed` wrote: those of the menus with photos, and of the web photos."""
        return embeddings.name_spellings(self.release, pictured_names(self.release, self.pictured_dishes))

    def in_split(self, rows: pd.DataFrame, split: str, config: str | None = None) -> pd.Series:
        column = "few_photos_split" if (config or self.main_config) == FEW_PHOTOS else "split"
        return rows[column] == split

    def rows(self, split: str, config: str | None = None) -> pd.DataFrame:
        rows = embeddings.held_photos(self.release)
        rows = self.with_chains(rows[self.in_split(rows, split, config)])
        return rows.sort_values(["photo_id", "name_key", "dish_id"], ignore_index=True)

    def with_chains(self, rows: pd.DataFrame) -> pd.DataFrame:
        """These photos with their dishes' `chain_dish_id`."""
        chained = self.release.dishes[["dish_id", "chain_dish_id"]].dropna().set_index("dish_id")
        return rows.assign(chain_dish_id=chained["chain_dish_id"].reindex(rows["dish_id"]).array)

    def scored_rows(self, split: str, config: str | None = None) -> pd.DataFrame:
        """The restaurants' own photos in a split, or its web photos if it has no others."""
        return _own_or_web(self.rows(split, config))

    def validation_rows(self) -> pd.DataFrame:
        """What a model chooses on: as `scored_rows`, from both configs."""
        both = [self.rows("validation", config) for config in (DATA, FEW_PHOTOS)]
        return _own_or_web(pd.concat(both, ignore_index=True))

    def photos(self, rows: pd.DataFrame) -> Photos:
        vectors = self.vectors(embeddings.PHOTOS, "photo_id", rows["photo_id"])
        return Photos(rows, vectors, self.release.shards, self.workspace.cache, self.encoder)

    def example_rows(self, for_prediction: bool = False) -> pd.DataFrame:
        """What a model may learn from, less the audit's finds. Only prediction goes beyond train."""
        rows = self._unflagged
        return rows if for_prediction else rows[is_train(rows)]

    @cached_property
    def _unflagged(self) -> pd.DataFrame:
        rows = self.with_chains(embeddings.held_photos(self.release))
        rows = rows[[*EXAMPLE_COLUMNS, "split", "few_photos_split"]]
        if not self.audit.is_file():
            return rows
        # The split is part of the key, so that a flag from another division of the photos does not count.
        key = ["photo_id", "dish_id", "split", "few_photos_split"]
        ours, flagged = (
            pd.MultiIndex.from_frame(table.reindex(columns=key).astype("str").fillna(""))
            for table in (rows, pd.read_parquet(self.audit))
        )
        return rows[~ours.isin(flagged)]

    def items(self, dishes: pd.DataFrame, for_prediction: bool = False) -> Items:
        """Some rows of `release.dishes` or of `names`, in order, with their examples.

        The texts of a menu without photos are embedded now, through the cache.
        """
        rows = dishes.reindex(columns=ITEM_COLUMNS).reset_index(drop=True)
        names, texts = self._name_vectors(rows["name_key"]), menu_texts(rows)
        return Items(rows, names, texts, self._text_vectors(texts), self.examples(rows, for_prediction))

    def examples(self, rows: pd.DataFrame, for_prediction: bool = False) -> Photos:
        """The photos that show these items."""
        shown = self.example_rows(for_prediction)
        bare = rows["dish_id"].isna()
        shown = shown[
            among(pictured_ids(shown), pictured_ids(rows)[~bare])
            | among(shown["name_key"], rows["name_key"][bare])
            | (among(shown["name_key"], rows["name_key"]) & (shown["origin"] == "web"))
        ]
        return self.photos(shown.reset_index(drop=True))

    def names(self) -> pd.DataFrame:
        """Each of `spellings` as an item of no restaurant, with the first description and section it has."""
        dishes, pictured = self.release.dishes, self.pictured_dishes
        of_the_web = dishes[
            among(dishes["name_key"], self.spellings.drop(pictured["name_key"].unique()).index)
        ]
        dishes = pd.concat([pictured, of_the_web]).sort_values("dish_id")
        texts = dishes.groupby("name_key")[embeddings.TEXT_COLUMNS].first()
        return self.spellings.to_frame().join(texts).reset_index()

    def _name_vectors(self, keys: pd.Series) -> np.ndarray:
        vectors, is_stored = self.stored(embeddings.NAMES, "name_key", keys)
        if len(missing := keys[~is_stored]):
            if among(missing, pictured_names(self.release, self.pictured_dishes)).any():
                raise self._incomplete(embeddings.NAMES)
            spellings = missing.map(embeddings.name_spellings(self.release, missing))
            vectors[~is_stored] = self.text_cache.vectors(spellings.tolist())
        return vectors

    def _text_vectors(self, texts: pd.Index) -> np.ndarray:
        vectors, is_stored = self.stored(embeddings.TEXTS, "text", texts)
        if len(missing := texts[~is_stored]):
            vectors[~is_stored] = self.text_cache.vectors(missing.tolist())
        return vectors

    def stored_texts(self) -> tuple[pd.Index, np.ndarray]:
        """All that `embed` wrote beside the names."""
        path = self.embeddings_folder / embeddings.TEXTS
        texts = pd.Index(
            pd.read_parquet(path, columns=["text"])["text"] if path.is_file() else [], dtype="str"
        )
        return texts, self.vectors(embeddings.TEXTS, "text", texts)

    def vectors(self, filename: str, column: str, keys: pd.Series | pd.Index) -> np.ndarray:
        vectors, is_stored = self.stored(filename, column, keys)
        if not is_stored.all():
            raise self._incomplete(filename)
        return vectors

    def _incomplete(self, filename: str) -> UserError:
        path = self.embeddings_folder / filename
        return UserError(f"{path} lacks part of this release; run {self.command('embed')}")

    def stored(self, filename: str, column: str, keys: pd.Series | pd.Index) -> tuple[np.ndarray, np.ndarray]:
        """Vectors, and which keys have one. Reads a row group at a time, to hold only the wanted rows."""
        vectors = np.zeros((len(keys), self.encoder.dimensions), np.float16)
        if not len(keys):
            return vectors, np.zeros(0, bool)
        path = self.embeddings_folder / filename
        if not path.is_file():
            raise UserError(f"{path} is missing; run {self.command('embed')}")
        file, start = pq.ParquetFile(path, pre_buffer=False), 0
        positions = pd.Index(file.read([column])[column].to_pandas()).get_indexer(keys)
        for group in range(file.num_row_groups):
            end = start + file.metadata.row_group(group).num_rows
            if (here := (start <= positions) & (positions < end)).any():
                rows = embeddings.to_matrix(file.read_row_group(group, ["embedding"]))
                vectors[here] = rows[positions[here] - start]
            start = end
        return vectors, positions >= 0


def is_train(rows: pd.DataFrame) -> pd.Series:
    """Which photos are in the train split of either config."""
    return (rows["split"] == "train") | (rows["few_photos_split"] == "train")


def _own_or_web(rows: pd.DataFrame) -> pd.DataFrame:
    own = rows[rows["origin"] != "web"]
    return own.reset_index(drop=True) if len(own) else rows
