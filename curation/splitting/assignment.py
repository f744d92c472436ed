"""Each photo's split: first those of data/, then those of few_photos around them."""

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa

from curation.params import SplitParams
from curation.schemas import REFERENCE, SPLIT_UNITS, SPLITS
from curation.splitting.shares import SHARES, are_far_off, counted_rows, divide, shares_of
from curation.splitting.units import Units
from menuset.ids import make_id
from menuset.tables import looked_up

# What `assign` reads of the photos. It only counts their ids, which may be numbers.
ASSIGNED_BY = ["photo_id", "picture_group", "pool_id", "restaurant_id", "origin", "split"]


def whole_parts(rows: pd.DataFrame, split_by: str) -> pd.Series:
    """What a split by this never divides. A web photo has no restaurant, so there it goes by its name."""
    return rows[SPLIT_UNITS[split_by]].fillna(rows["pool_id"])


def assign(
    photos: pd.DataFrame, dishes: pd.DataFrame, params: SplitParams, pins: Mapping[str, str]
) -> tuple[pd.Series, str]:
    """The split of every row, in data/ or few_photos, and what few_photos is divided by.

    `pins` has the splits of some `whole_parts`.
    """
    photos = photos.assign(part=whole_parts(photos, params.by))
    if params.by == "origin":
        return _by_origin(photos, params.seed, pins), "origin"
    units = Units(pins)
    if params.by == "restaurant":
        units.join_by(dishes["restaurant_id"], dishes["chain_dish_id"])
    units.join_by(photos["part"], photos["picture_group"])
    is_few = photos["split"] == REFERENCE
    data = photos[["photo_id", "picture_group", "pool_id", "origin"]][~is_few]
    data["unit"] = units.of(photos["part"][~is_few])
    units.pins |= _divide(data, params.seed, units.pins, by_pool=params.by == "photo")
    few, few_by = _few_photos(photos[is_few], dishes, units, params)
    return pd.concat([looked_up(data["unit"], units.pins), few]).reindex(photos.index), few_by


def _few_photos(
    rows: pd.DataFrame, dishes: pd.DataFrame, units: Units, params: SplitParams
) -> tuple[pd.Series, str]:
    def divided(joined: Units) -> pd.Series:
        own = rows.assign(unit=joined.of(rows["part"]))
        splits = joined.pins | _divide(counted_rows(own), params.seed, joined.pins)
        return looked_up(own["unit"], splits).fillna("train")

    if params.by == "restaurant":
        return divided(units), "restaurant"
    units.join_by(rows["part"], rows["pool_id"])
    restaurants = Units({})
    restaurants.join_by(dishes["restaurant_id"], dishes["chain_dish_id"])
    by_restaurant = units.copy()
    by_restaurant.join_by(rows["part"], restaurants.of(rows["restaurant_id"]))
    splits, counted = divided(by_restaurant), counted_rows(rows)
    if are_far_off(shares_of(splits[counted.index], counted["photo_id"])):
        return divided(units), "dish"
    return splits, "restaurant"


def _by_origin(photos: pd.DataFrame, seed: int, pins: Mapping[str, str]) -> pd.Series:
    """Validation is from the web too, so that nothing is chosen on the restaurants' own photos."""
    web = photos.assign(unit=photos["part"])[photos["origin"] == "web"]
    splits = {unit: split for unit, split in pins.items() if split != "test"}
    for _, rows in web.groupby(web["split"] == REFERENCE):
        splits |= _divide(rows, seed, splits, by_pool=True, shares={"validation": SHARES["validation"]})
    return looked_up(web["unit"], splits).reindex(photos.index).fillna("test")


def _divide(
    rows: pd.DataFrame,
    seed: int,
    pins: Mapping[str, str],
    by_pool: bool = False,
    shares: Mapping[str, float] = SHARES,
) -> dict[str, str]:
    """The split of each `unit`. With `by_pool` each dish is divided by itself, and the smallest together."""
    strata = pd.Series("", rows.index, dtype="str")
    if by_pool:
        strata = rows["pool_id"] + rows["origin"]
        strata = strata.where(rows["unit"].groupby(strata).transform("nunique") >= len(SPLITS), "")
    # The order comes from the pictures, so it is the same after a rename, and for any number of branches.
    columns = pa.table({"stratum": strata, **rows[["unit", "photo_id", "picture_group"]]})
    units = columns.group_by(["stratum", "unit"], use_threads=False)
    found = units.aggregate([("photo_id", "count_distinct"), ("picture_group", "min")]).to_pandas()
    found = found.rename(columns={"photo_id_count_distinct": "size", "picture_group_min": "picture"})
    found["order"] = [make_id(str(seed), picture) for picture in found["picture"].tolist()]
    sizes: dict[str, dict[str, int]] = {}
    ordered = found.sort_values(["stratum", "order", "unit"])
    for stratum, unit, size in ordered[["stratum", "unit", "size"]].to_numpy():
        sizes.setdefault(stratum, {})[unit] = size
    splits = dict(pins)
    for stratum_sizes in sizes.values():
        splits |= divide(stratum_sizes, splits, shares)
    return splits
