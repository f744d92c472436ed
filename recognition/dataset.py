"""A release together with its embeddings, in the form that models take."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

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
    def spellings(self) -> pd.Series:
        return embeddings.name_spellings(self.release)

    def rows(self, split: str) -> pd.DataFrame:
        rows = self.release.photos[self.release.photos["split"] == split]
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
            raise UserError(f"{path} is missing; `dvc repro embed` writes it")
        file = pq.ParquetFile(path, pre_buffer=False)
        positions = pd.Index(file.read([column])[column].to_pandas()).get_indexer(keys)
        if (positions < 0).any():
            raise UserError(f"{path} was made from another release; `dvc repro embed` renews it")
        vectors, start = np.empty((len(positions), DIMENSIONS), np.float16), 0
        for group in range(file.num_row_groups):
            end = start + file.metadata.row_group(group).num_rows
            if (here := (start <= positions) & (positions < end)).any():
                rows = embeddings.to_matrix(file.read_row_group(group, ["embedding"]))
                vectors[here] = rows[positions[here] - start]
            start = end
        return vectors
