"""Divide the photos into train, validation and test, with no picture in two of them."""

import pandas as pd

from crawler import paths
from crawler.console import say
from crawler.params import load_params
from curation.batch import Batch
from curation.params import FilterParams, SplitParams
from curation.pins import read_pins
from curation.reasons import Reason, Rejection
from curation.schemas import REFERENCE, SEVERAL_SPLITS, SPLIT_UNITS
from curation.splitting.assignment import assign, whole_parts
from curation.splitting.pinned import first_splits, pinned_dishes
from curation.stages.filter import set_aside_small_pools


def run(batch: Batch) -> None:
    params = load_params("split", SplitParams)
    min_photos = load_params("filter", FilterParams).min_photos
    pins = _pin(batch, params.by, read_pins())
    while True:
        batch.photos["assigned"], few_photos_by = assign(batch.photos, batch.dishes, params, pins)
        if not (_reject_leaks(batch) | set_aside_small_pools(batch, min_photos)):
            break
    batch.notes["few_photos_by"] = few_photos_by
    if withheld := batch.count("photos", Reason.SPLIT_CONFLICT):
        say(
            f"{paths.PINNED_SPLITS}: {withheld:,} pinned photos are now one dish or one picture with another "
            "split's. They are left out, as `split_conflict`, so that none changes its split."
        )
    photos, is_few = batch.photos, batch.photos["split"] == REFERENCE
    photos["few_photos_split"] = photos["assigned"].where(is_few)
    photos["split"] = photos["assigned"].mask(is_few, REFERENCE)
    splits = photos.groupby("pool_id")["split"]
    split_of_pool = splits.first().where(splits.nunique() == 1, SEVERAL_SPLITS)
    in_splits = batch.dishes["split"] != REFERENCE
    batch.dishes.loc[in_splits, "split"] = batch.dishes["pool_id"][in_splits].map(split_of_pool).astype("str")


def _pin(batch: Batch, split_by: str, pins: dict[str, str]) -> dict[str, str]:
    """Note each photo's own pin and its dish's. Returns the split of each whole part that has either."""
    photos, dishes = batch.photos, batch.dishes
    of_dishes = pinned_dishes(batch.tables, split_by, pins)
    photos["picture_pin"] = photos["photo_id"].map(pins).astype("str")
    photos["dish_pin"] = photos["dish_id"].map(of_dishes.set_axis(dishes["dish_id"])).astype("str")
    parts = whole_parts(photos, split_by)
    of_groups = photos["picture_group"].map(first_splits(photos["picture_pin"], photos["picture_group"]))
    # One stray picture from another split does not take a whole dish there.
    votes = of_groups.groupby([parts, of_groups]).transform("size")
    is_usual = 2 * votes >= votes.groupby(parts).transform("max")
    found = first_splits(of_groups[is_usual], parts[is_usual]).to_dict()
    if SPLIT_UNITS[split_by] != "picture_group":
        found |= first_splits(of_dishes, dishes[SPLIT_UNITS[split_by]]).to_dict()
    return found


def _reject_leaks(batch: Batch) -> bool:
    """Leave out what could not be joined. A picture stays where it is pinned, or else by precedence."""
    photos = batch.photos
    pin = photos["picture_pin"].fillna(photos["dish_pin"])
    groups, assigned = photos["picture_group"], photos["assigned"]
    home = pd.Series(None, photos.index, dtype="str")
    is_astray = pin.notna() & (pin != assigned)
    for claims in (photos["picture_pin"], pin, assigned):
        home = home.fillna(groups.map(first_splits(claims, groups)).astype("str"))
    leaving = is_astray | (assigned != home)
    stays_elsewhere = groups.isin(groups[~leaving & groups.duplicated(keep=False)].tolist())
    is_lost = pin.notna() & (~stays_elsewhere | (photos["picture_pin"].fillna(home) != home))
    batch.reject(
        "photos",
        {
            index: Rejection(Reason.SPLIT_CONFLICT, f"pinned to {pin[index]}")
            if is_lost[index]
            else Rejection(Reason.SPLIT_LEAK, f"kept in {home[index]}")
            for index in photos.index[leaving]
        },
    )
    return bool(leaving.any())
