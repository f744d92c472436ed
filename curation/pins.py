"""`splits.csv`: what must stay in its split as the dataset grows."""

import pandas as pd

from crawler import paths
from crawler.atomic import atomic_file
from crawler.errors import UserError
from crawler.sheets import Row, inert, read_sheet
from curation.overrides import normal_id
from curation.release_reader import Release
from curation.schemas import SPLITS

COLUMNS = {"id": ["dish_id", "restaurant_id", "photo_id"], "split": []}
SPELLINGS = {"training": "train", "testing": "test", **dict.fromkeys(("val", "valid", "dev"), "validation")}


def read_pins() -> dict[str, str]:
    pins: dict[str, str] = {}
    for row in _rows():
        record_id, split = normal_id(row.cells["id"]), row.cells["split"].lower()
        split = SPELLINGS.get(split, split)
        where = f"{paths.PINNED_SPLITS}, line {row.line}"
        if not record_id or split not in SPLITS:
            raise UserError(f"{where}: needs an id, and train, validation or test; found {split!r}")
        if pins.setdefault(record_id, split) != split:
            raise UserError(f"{where}: {record_id} is pinned to both {pins[record_id]} and {split}")
    return pins


def pins_of(release: Release) -> dict[str, str]:
    """The pins that hold a release's splits as they are."""
    split_by = release.manifest["split_by"]
    rows = release.dishes if split_by == "dish" else release.photos
    rows = rows[rows["split"].isin(SPLITS)]
    column = {"dish": "dish_id", "restaurant": "restaurant_id"}.get(split_by, "photo_id")
    return dict(zip(rows[column], rows["split"], strict=True))


def add_pins(pins: dict[str, str]) -> int:
    """Add those that are new, below the user's own rows. Returns how many."""
    new = [{"id": inert(key), "split": pins[key]} for key in sorted(pins.keys() - read_pins().keys())]
    if new:
        with atomic_file(paths.PINNED_SPLITS) as scratch:
            pd.DataFrame([row.cells | row.extra for row in _rows()] + new).to_csv(scratch, index=False)
    return len(new)


def _rows() -> list[Row]:
    return read_sheet(paths.PINNED_SPLITS, COLUMNS, list(COLUMNS)) if paths.PINNED_SPLITS.exists() else []
