"""Which rows the pins of splits.csv hold, and in which split."""

from collections.abc import Mapping

import pandas as pd

from crawler.tables import Tables
from curation.schemas import SPLIT_UNITS
from curation.splitting.units import PRECEDENCE


def first_splits(splits: pd.Series, keys: pd.Series) -> pd.Series:
    """For each key that has any, the one of its splits that takes precedence."""
    ranks = splits.map({split: rank for rank, split in enumerate(PRECEDENCE)}).astype(float)
    return ranks.groupby(keys).min().dropna().map(dict(enumerate(PRECEDENCE))).astype("str")


def pinned_dishes(tables: Tables, split_by: str, pins: Mapping[str, str]) -> pd.Series:
    """Each dish's pin, or its restaurant's. Where photos are divided, a dish has no split to pin."""
    dishes, restaurants = tables["dishes"], tables["restaurants"]
    if SPLIT_UNITS[split_by] == "picture_group":
        return pd.Series(None, dishes.index, dtype="str")
    if split_by != "restaurant":
        return _pinned(dishes, "dish_id", pins)
    by_id = _pinned(restaurants, "restaurant_id", pins).set_axis(restaurants["restaurant_id"])
    # Where a dish and a restaurant have one id, the pin is the restaurant's.
    others = {key: split for key, split in pins.items() if key not in by_id.index}
    return dishes["restaurant_id"].map(by_id).astype("str").fillna(_pinned(dishes, "dish_id", others))


def _pinned(rows: pd.DataFrame, id_column: str, pins: Mapping[str, str]) -> pd.Series:
    """By the row's id, or a former one."""
    ids = pd.concat([rows[id_column], rows["known_as"].dropna().str.split().explode()])
    found = pd.DataFrame({"row": ids.index, "split": ids.map(pins).to_numpy()})
    return first_splits(found["split"], found["row"]).reindex(rows.index)
