"""`splits.csv`: what must stay in its split as the dataset grows.

Pins are a Series of splits by id. There may be one for each photo, and a dict is far larger.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from more_itertools import chunked

from crawler.splits import read_split
from curation.decisions.files import PHOTO_ID, Cells, append_rows, normal_id
from curation.release.reader import Release
from curation.schemas import BY_MODEL, SPLITS
from menuset.errors import UserError
from menuset.files.sheets import open_sheet
from menuset.tables import COUNT, PIECE_ROWS, are_among, are_repeated, in_pieces, looked_up, places_among
from menuset.workspace import Workspace

COLUMNS = {"id": ["dish_id", "restaurant_id", "photo_id"], "split": []}
ROWS = pa.schema({"id": pa.large_string(), "split": pa.large_string(), "line": COUNT})
# What `pins_of` reads of a release's photos.
PINNED_BY = ["photo_id", "restaurant_id", "pool_id", "origin", "given_split", "label_source"]


def read_pins(workspace: Workspace) -> pd.Series:
    pieces = (pa.table([*zip(*some, strict=True)], ROWS) for some in chunked(_rows(workspace), PIECE_ROWS))
    rows = pa.concat_tables([ROWS.empty_table(), *pieces]).to_pandas()
    if len(repeated := rows[are_repeated(rows["id"])]):
        is_again = repeated["id"].duplicated()
        again, rows = repeated[is_again], rows.drop(repeated.index[is_again])
        again = again.assign(first=looked_up(again["id"], repeated.set_index("id")["split"]))
        for record_id, split, line, first in again[again["split"] != again["first"]][:1].to_numpy():
            raise UserError(
                f"{workspace.pinned_splits}, line {line}: {record_id} is pinned to both {first} and {split}"
            )
    return rows.set_index("id")["split"]


def _rows(workspace: Workspace) -> Iterator[tuple[str, str, int]]:
    path = workspace.pinned_splits
    for row in open_sheet(path, COLUMNS, list(COLUMNS), any_length=True) if path.exists() else ():
        record_id, split = normal_id(row.cells["id"]), read_split(row.cells["split"])
        if not record_id or not split:
            found = row.cells["split"].lower()
            raise UserError(
                f"{path}, line {row.line}: needs an id, and train, validation or test; found {found!r}"
            )
        yield record_id, split, row.line


def pinned_splits(ids: pd.Series, pins: pd.Series) -> pd.Series:
    """Each one's pin, or null."""
    places = places_among(ids, pd.Series(pins.index))
    return pd.Series(pins.array.take(places, allow_fill=True), ids.index)


def are_on_photos(pins: pd.Series) -> np.ndarray:
    return np.asarray(pins.index.str.fullmatch(PHOTO_ID.pattern, case=False), bool)


def pins_of(release: Release) -> pd.Series:
    """The pins that hold a release's splits as they are: every photo's, and those of what is kept whole."""
    # A pin on an accepted match would hold its copies and its restaurant in train.
    photos = release.photos.assign(split=release.photos["few_photos_split"].fillna(release.photos["split"]))
    photos = photos[["photo_id", "restaurant_id", "pool_id", "given_split", "split"]][
        photos["label_source"] != BY_MODEL
    ]
    pins = [_pins(photos, "photo_id")]
    # A pin on their dish or restaurant would overrule the splits of photos that are given later.
    given = photos[["pool_id", "restaurant_id"]][photos["given_split"].notna()]
    if release.manifest["split_by"] == "dish":
        pins.append(_pins(release.dishes[~are_among(release.dishes["pool_id"], given["pool_id"])], "dish_id"))
    if release.manifest["split_by"] == "restaurant":
        whole = photos[["restaurant_id", "split"]].dropna().drop_duplicates(keep="last")
        pins.append(_pins(whole[~are_among(whole["restaurant_id"], given["restaurant_id"])], "restaurant_id"))
    return pd.concat(pins).drop_duplicates("id", keep="last").set_index("id")["split"]


def _pins(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows[[column, "split"]][rows["split"].isin(SPLITS)].rename(columns={column: "id"}).astype("str")


def add_pins(workspace: Workspace, pins: pd.Series) -> int:
    """Add those that are new, below the user's own rows. Returns how many."""
    new = pins[pinned_splits(pd.Series(pins.index), read_pins(workspace)).isna().to_numpy()].sort_index()

    def rows() -> Iterator[Cells]:
        for piece in in_pieces(new):
            for key, split in zip(piece.index.tolist(), piece.tolist(), strict=True):
                yield {"id": key, "split": split}

    if len(new):
        append_rows(workspace.pinned_splits, COLUMNS, rows)
    return len(new)
