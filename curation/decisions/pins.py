"""`splits.csv`: what must stay in its split as the dataset grows."""

import pandas as pd

from crawler.splits import read_split
from curation.decisions.files import add_rows, normal_id, read_rows
from curation.release.reader import Release
from curation.schemas import BY_MODEL, SPLITS
from menuset.errors import UserError
from menuset.workspace import Workspace

COLUMNS = {"id": ["dish_id", "restaurant_id", "photo_id"], "split": []}


def read_pins(workspace: Workspace) -> dict[str, str]:
    pins: dict[str, str] = {}
    for row in read_rows(workspace.pinned_splits, COLUMNS, list(COLUMNS)):
        record_id, split = normal_id(row.cells["id"]), read_split(row.cells["split"])
        where = f"{workspace.pinned_splits}, line {row.line}"
        if not record_id or not split:
            found = row.cells["split"].lower()
            raise UserError(f"{where}: needs an id, and train, validation or test; found {found!r}")
        if pins.setdefault(record_id, split) != split:
            raise UserError(f"{where}: {record_id} is pinned to both {pins[record_id]} and {split}")
    return pins


def pins_of(release: Release) -> dict[str, str]:
    """The pins that hold a release's splits as they are: every photo's, and those of what is kept whole."""
    # A pin on an accepted match would hold its copies and its restaurant in train.
    photos = release.photos[release.photos["label_source"] != BY_MODEL]
    photos = photos.assign(split=photos["few_photos_split"].fillna(photos["split"]))
    pins = _pins(photos, "photo_id")
    # A pin on their dish or restaurant would overrule the splits of photos that are given later.
    given = photos[photos["given_split"].notna()]
    if release.manifest["split_by"] == "dish":
        pins |= _pins(release.dishes[~release.dishes["pool_id"].isin(given["pool_id"])], "dish_id")
    if release.manifest["split_by"] == "restaurant":
        whole = photos[~photos["restaurant_id"].isin(given["restaurant_id"])]
        pins |= _pins(whole.dropna(subset="restaurant_id"), "restaurant_id")
    return pins


def _pins(rows: pd.DataFrame, column: str) -> dict[str, str]:
    return dict(rows.loc[rows["split"].isin(SPLITS), [column, "split"]].to_numpy())


def add_pins(workspace: Workspace, pins: dict[str, str]) -> int:
    """Add those that are new, below the user's own rows. Returns how many."""
    new = [{"id": key, "split": pins[key]} for key in sorted(pins.keys() - read_pins(workspace).keys())]
    if new:
        add_rows(workspace.pinned_splits, COLUMNS, list(COLUMNS), new)
    return len(new)
