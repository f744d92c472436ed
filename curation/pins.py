"""`splits.csv`: what must stay in its split as the dataset grows."""

from crawler import paths
from crawler.errors import UserError
from crawler.sheets import read_sheet
from curation.overrides import normal_id
from curation.schemas import SPLITS

COLUMNS = {"id": ["dish_id", "restaurant_id", "photo_id"], "split": []}
SPELLINGS = {
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "dev": "validation",
    "testing": "test",
}


def read_pins() -> dict[str, str]:
    pins: dict[str, str] = {}
    for row in (
        read_sheet(paths.PINNED_SPLITS, COLUMNS, list(COLUMNS)) if paths.PINNED_SPLITS.exists() else ()
    ):
        record_id, split = normal_id(row.cells["id"]), row.cells["split"].lower()
        split = SPELLINGS.get(split, split)
        where = f"{paths.PINNED_SPLITS}, line {row.line}"
        if not record_id or split not in SPLITS:
            raise UserError(f"{where}: needs an id, and train, validation or test; found {split!r}")
        if pins.setdefault(record_id, split) != split:
            raise UserError(f"{where}: {record_id} is pinned to both {pins[record_id]} and {split}")
    return pins
