"""Pool the dishes that count as one, and set aside those that have too few photos."""

import pandas as pd

from crawler.errors import UserError
from crawler.params import load_params
from crawler.tables import make_id
from curation.batch import Batch
from curation.params import FilterParams, SplitParams
from curation.reasons import Reason, Rejection
from curation.schemas import REFERENCE


def run(batch: Batch) -> None:
    params = load_params("filter", FilterParams)
    split_by = load_params("split", SplitParams).by
    if params.pool_by_name and split_by == "restaurant":
        raise UserError(
            "filter.pool_by_name joins restaurants' dishes, so it cannot go with split.by: restaurant"
        )
    dishes, photos = batch.dishes, batch.photos
    is_web = photos["origin"] == "web"
    own_photos = dishes["dish_id"].map(photos["dish_id"].value_counts()).fillna(0)
    needs_web = (own_photos < params.min_photos) | (split_by == "origin")
    relies_on_web = dishes["name_key"].isin(photos["name_key"][is_web]) & needs_web
    pooled = (relies_on_web | params.pool_by_name) & (split_by != "restaurant")
    dishes["pool_id"] = dishes["dish_id"].mask(pooled, _name_pools(dishes))
    pool_of_dish = dishes.set_index("dish_id")["pool_id"]
    photos["pool_id"] = photos["dish_id"].map(pool_of_dish).astype("str").mask(is_web, _name_pools(photos))
    _reject_copies_in_pools(batch)
    set_aside_small_pools(batch, params.min_photos)


def _name_pools(frame: pd.DataFrame) -> pd.Series:
    return (
        frame["name_key"].map({key: make_id("name", key) for key in frame["name_key"].unique()}).astype("str")
    )


def _reject_copies_in_pools(batch: Batch) -> None:
    """A picture that several pooled dishes have counts once. A restaurant's copy beats the web's."""
    photos = batch.photos[batch.photos.duplicated(["pool_id", "picture_group"], keep=False)]
    photos = photos.sort_values(["dish_id", "photo_id"]).fillna({"dish_id": ""})
    first = photos.groupby(["pool_id", "picture_group"])[["dish_id", "photo_id"]].transform("first")
    kept = first["photo_id"][photos["dish_id"] != first["dish_id"]]
    batch.reject("photos", {index: Rejection(Reason.DUPLICATE, photo) for index, photo in kept.items()})


def set_aside_small_pools(batch: Batch, min_photos: int) -> bool:
    """Move dishes with too few photos, and those photos, to `reference`. Returns whether there were any."""
    counts = batch.photos["pool_id"].value_counts()
    dishes = batch.dishes[batch.dishes["split"] != REFERENCE]
    photos_of_dish: pd.Series = dishes["pool_id"].map(counts).fillna(0).astype(int)
    small = photos_of_dish[photos_of_dish < min_photos]
    batch.set_aside(
        {
            i: Rejection(Reason.TOO_FEW_PHOTOS, f"{count} of the {min_photos} needed")
            for i, count in small.items()
        }
    )
    pools_left = batch.dishes.loc[batch.dishes["split"] != REFERENCE, "pool_id"]
    moving = ~batch.photos["pool_id"].isin(pools_left) & (batch.photos["split"] != REFERENCE)
    batch.photos.loc[moving, "split"] = REFERENCE
    return bool(moving.any())
