"""A release together with its embeddings, in the form that models take."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from crawler import paths
from crawler.console import say
from crawler.errors import UserError
from curation.photo_work import Shard
from curation.release_reader import Release
from recognition import embeddings
from recognition.encoder.base import DIMENSIONS


@dataclass(frozen=True)
class Photos:
    """`rows` has at least `photo_id`. For other features, a model gives `shards` to `cached_results`."""

    rows: pd.DataFrame
    embeddings: np.ndarray
    shards: Callable[[list[str]], Iterable[Shard]]


@dataclass(frozen=True)
class Names:
    """Distinct dish names to choose from. `spellings` is indexed by `name_key`."""

    spellings: pd.Series
    embeddings: np.ndarray

    def positions(self, name_keys: pd.Series) -> np.ndarray:
        return self.spellings.index.get_indexer(name_keys)


class Dataset:
    def __init__(self, release: Release, embeddings_folder: Path) -> None:
        self.release = release
        self.embeddings_folder = embeddings_folder

    @property
    def empty_splits(self) -> str | None:
        """Why there is nothing to train on or score, if so."""
        return self.release.manifest["empty_splits"]

    @cached_property
    def release_id(self) -> str:
        return embeddings.release_id(self.release)

    @property
    def is_embedded(self) -> bool:
        manifest = self.embeddings_folder / embeddings.MANIFEST
        return manifest.is_file() and json.loads(manifest.read_bytes()).get("release") == self.release_id

    def command(self, stage: str) -> str:
        """What runs a stage on this release, for a message."""
        option = "" if self.release.folder == paths.RELEASE else f" --release {self.release.folder}"
        return f"`recognize {stage}{option}`"

    def require_photos(self) -> None:
        """Refuse a release of links alone, or one that is not embedded, and mention what is left out."""
        note = embeddings.links_note(self.release)
        if note and self.release.photos["is_link"].all():
            raise UserError(note)
        if not self.is_embedded:
            problem = "was made from another release" if self.embeddings_folder.exists() else "is missing"
            raise UserError(f"{self.embeddings_folder} {problem}; run {self.command('embed')}")
        if note:
            say(note)

    @cached_property
    def spellings(self) -> pd.Series:
        return embeddings.name_spellings(self.release)

    def rows(self, split: str) -> pd.DataFrame:
        rows = embeddings.held_photos(self.release)
        rows = rows[rows["split"] == split]
        return rows.sort_values(["photo_id", "name_key", "dish_id"], ignore_index=True)

    def scored_rows(self, split: str) -> pd.DataFrame:
        """The restaurants' own photos in a split, or its web photos if it has no others."""
        rows = self.rows(split)
        own = rows[rows["origin"] != "web"]
        return own.reset_index(drop=True) if len(own) else rows

    def photos(self, rows: pd.DataFrame) -> Photos:
        return Photos(
            rows, self._vectors(embeddings.PHOTOS, "photo_id", rows["photo_id"]), self.release.shards
        )

    def names(self, name_keys: pd.Series | None = None) -> Names:
        """These names, or every name in the release."""
        spellings = (
            self.spellings if name_keys is None else self.spellings.loc[name_keys.unique()].sort_index()
        )
        return Names(spellings, self._vectors(embeddings.NAMES, "name_key", spellings.index))

    def _vectors(self, filename: str, column: str, keys: pd.Series) -> np.ndarray:
        """Reads a row group at a time, so that only the wanted rows are ever held."""
        path = self.embeddings_folder / filename
        if not path.is_file():
            raise UserError(f"{path} is missing; run {self.command('embed')}")
        file = pq.ParquetFile(path, pre_buffer=False)
        positions = pd.Index(file.read([column])[column].to_pandas()).get_indexer(keys)
        if (positions < 0).any():
            raise UserError(f"{path} lacks part of this release; run {self.command('embed')}")
        vectors, start = np.empty((len(positions), DIMENSIONS), np.float16), 0
        for group in range(file.num_row_groups):
            end = start + file.metadata.row_group(group).num_rows
            if (here := (start <= positions) & (positions < end)).any():
                rows = embeddings.to_matrix(file.read_row_group(group, ["embedding"]))
                vectors[here] = rows[positions[here] - start]
            start = end
        return vectors
