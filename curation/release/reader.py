"""Reading a release, here or downloaded."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from curation.release.labels import number_classes
from curation.schemas import (
    ADDED_IN_FORMAT,
    BY_SEARCH,
    FEW_PHOTOS,
    REFERENCE,
    RELEASE_PHOTOS,
    RELEASE_TABLES,
    SPLITS,
    UNTAGGED,
)
from menuset.errors import UserError
from menuset.tables import read_table, with_all_columns

FORMAT_VERSION = 4
MANIFEST = "release.json"
# In the manifest of a workspace's release, and of no public copy: what `publish` compares with the workspace.
BUILT_FROM = "built_from"
# In the manifest of a public copy: counts of the photos that it lacks, by `reasons` and by `pools` in data/.
HELD_BACK = "held_back"
PHOTO_COLUMNS = [name for name in RELEASE_PHOTOS.names if name not in ("image", "label")]


def photo_folder(split: str) -> str:
    return split if split in (REFERENCE, UNTAGGED) else "data"


def file_prefix(split: str, few_photos_split: str | None = None) -> str:
    """The path in a release with which the names of a split's files start."""
    return f"{photo_folder(split)}/{split}-" + (f"{few_photos_split}-" if few_photos_split else "")


def split_rows(photos: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each split that has any, under a name for people."""
    names = (f"{FEW_PHOTOS} " + photos["few_photos_split"]).fillna(photos["split"])
    order = (*SPLITS, *(f"{FEW_PHOTOS} {split}" for split in SPLITS), REFERENCE, UNTAGGED)
    return {name: rows for name in order if len(rows := photos[names == name])}


@dataclass(frozen=True)
class RowGroupShard:
    """Some of the photos in one row group of a release file."""

    path: Path
    row_group: int
    keys: list[str]

    def read(self) -> list[bytes]:
        with self.path.open("rb") as file:
            rows = pq.ParquetFile(file).read_row_group(self.row_group, ["photo_id", "image"]).to_pylist()
        content = {row["photo_id"]: row["image"]["bytes"] for row in rows if row["image"]}
        return [content[photo_id] for photo_id in self.keys]


class Release:
    def __init__(self, folder: Path, columns: Sequence[str] = PHOTO_COLUMNS) -> None:
        """`columns` are those that `photos` and `untagged` have, among which is `origin`."""
        if not (folder / MANIFEST).is_file():
            raise UserError(f"{folder} holds no release; `dvc repro release` builds one")
        self.folder, self._columns = folder, columns
        self.manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        if self.manifest["format_version"] > FORMAT_VERSION:
            raise UserError(f"{folder} was written by a newer menuset; upgrade to read it")

    @property
    def is_demo(self) -> bool:
        """Whether the pictures are the demo's drawings, on which scores mean nothing."""
        return bool(self.manifest["demo"])

    def has_own_column(self, place: str, column: str) -> bool:
        """Whether its format has the column in this file or folder. If not, one so named is the user's."""
        return bool(self.manifest["format_version"] >= ADDED_IN_FORMAT.get((place, column), 1))

    @cached_property
    def restaurants(self) -> pd.DataFrame:
        return self._table("restaurants")

    @cached_property
    def menus(self) -> pd.DataFrame:
        return self._table("menus")

    @cached_property
    def dishes(self) -> pd.DataFrame:
        return self._table("dishes")

    def _table(self, name: str) -> pd.DataFrame:
        return read_table(self.folder / f"{name}.parquet", RELEASE_TABLES[name])

    @cached_property
    def photos(self) -> pd.DataFrame:
        """The row of every photo that has a dish, without its bytes and its label.

        `split` is one of the three, or `reference`, whose rows have a `few_photos_split` from format 2 on.
        `is_link` marks a row that has a URL and no image.
        Before format 4, `label_source` is `search` for a web photo, and otherwise null.
        """
        return self.photo_columns(self._columns)

    def photo_columns(self, columns: Sequence[str]) -> pd.DataFrame:
        """`photos` with fewer of the files' columns, among which is `origin`. It is not kept in memory."""
        photos = self.rows_of(self.photo_files(), columns)
        if not self.has_own_column("data", "label_source"):
            photos["label_source"] = photos["origin"].map({"web": BY_SEARCH}).astype("str")
        return photos

    @cached_property
    def untagged(self) -> pd.DataFrame:
        """The restaurants' photos that no dish is known for, with the columns of `photos`."""
        return self.rows_of(self.untagged_files(), self._columns)

    @cached_property
    def all_photos(self) -> pd.DataFrame:
        return pd.concat([self.photos, self.untagged], ignore_index=True)

    def rows_of(self, files: Iterable[tuple[str, Path]], columns: Sequence[str]) -> pd.DataFrame:
        """These columns of these files, with `split`, `few_photos_split` and `is_link`."""
        frames = []
        for split, path in files:
            table = pq.ParquetFile(path).read([*columns, "image.path"])
            is_link = table["image"].is_null().to_numpy()
            few = next((each for each in SPLITS if path.name.startswith(f"{REFERENCE}-{each}-")), None)
            rows = with_all_columns(table, RELEASE_PHOTOS).select(columns).to_pandas()
            frames.append(rows.assign(split=split, few_photos_split=few, is_link=is_link))
        empty = RELEASE_PHOTOS.empty_table().select(columns).to_pandas()
        frames = frames or [empty.assign(split="", few_photos_split="", is_link=False)]
        return pd.concat(frames, ignore_index=True).astype({"few_photos_split": "str"})

    @cached_property
    def labels(self) -> pd.Series:
        """The label of each row of `photos`. Before format 3, it is the one that a build would give."""
        if not any(self.photo_files()) or not self.has_own_column("data", "label"):
            return number_classes(self.photo_columns(["origin", "label_source", "pool_id", "dish_name"]))
        stored = (pq.ParquetFile(path).read(["label"])["label"].to_pandas() for _, path in self.photo_files())
        return pd.concat(stored, ignore_index=True)

    def photo_files(self) -> Iterator[tuple[str, Path]]:
        """The files that hold the rows of `photos`, each after its split."""
        return self._files((*SPLITS, REFERENCE))

    def untagged_files(self) -> Iterator[tuple[str, Path]]:
        return self._files([UNTAGGED])

    def _files(self, splits: Iterable[str]) -> Iterator[tuple[str, Path]]:
        for split in splits:
            for path in sorted((self.folder / photo_folder(split)).glob(f"{split}-*.parquet")):
                yield split, path

    def shards(self, photo_ids: Collection[str]) -> Iterator[RowGroupShard]:
        """Shards that hold each of these photos once, untagged or not."""
        wanted = set(photo_ids)
        for _, path in (*self.photo_files(), *self.untagged_files()):
            file = pq.ParquetFile(path)
            for group in range(file.num_row_groups):
                here = wanted.intersection(file.read_row_group(group, ["photo_id"])["photo_id"].to_pylist())
                if here:
                    wanted -= here
                    yield RowGroupShard(path.resolve(), group, sorted(here))
