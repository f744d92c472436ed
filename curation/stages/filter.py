"""Pool the dishes that count as one, and set aside those that have too few photos."""

import pandas as pd

from curation.decisions.pinning import apply_pins, pinned_parts
from curation.dishes.chains import chain_dish_ids
from curation.params import FilterParams, SplitParams
from curation.reasons import Reason, Rejection
from curation.schemas import REFERENCE
from curation.stages.batch import Batch
from menuset.errors import UserError
from menuset.ids import make_id
from menuset.tables import are_among, are_repeated, looked_up, map_distinct, numbered


def run(batch: Batch, params: FilterParams, split: SplitParams) -> None:
    split_by = split.by
    if params.pool_by_name and split_by == "restaurant":
        raise UserError(
            "filter.pool_by_name joins restaurants' dishes, so it cannot go with split.by: restaurant"
        )
    batch.notes["params"] = batch.notes.get("params", {}) | {
        "filter.min_photos": params.min_photos,
        "filter.pool_by_name": params.pool_by_name,
        "split.by": split_by,
    }
    with batch.without_untagged():
        apply_pins(batch, split_by)
        _pool(batch, params, split_by)
        _reject_copies_in_pools(batch)
        set_aside_small_pools(batch, params.min_photos)


def _pool(batch: Batch, params: FilterParams, split_by: str) -> None:
    dishes, photos = batch.dishes, batch.photos
    is_web = photos["origin"] == "web"
    dishes["chain_dish_id"] = chain_dish_ids(
        dishes, photos, pinned_parts(batch, photos["dish_id"], dishes["dish_id"])
    )
    # A chain's dish goes wherever the first of its branches' would, with all of their pictures.
    by_id = dishes.set_index("dish_id")
    first_branch = dishes["chain_dish_id"].fillna(dishes["dish_id"])
    names = first_branch.map(by_id["name_key"]).astype("str")
    owners = looked_up(photos["dish_id"], first_branch.set_axis(by_id.index))
    own_photos = first_branch.map(numbered(photos["picture_id"]).groupby(owners).nunique()).fillna(0)
    needs_web = (own_photos < params.min_photos) | (split_by == "origin")
    relies_on_web = are_among(names, photos["name_key"][is_web]) & needs_web
    pooled = (relies_on_web | params.pool_by_name) & (split_by != "restaurant")
    dishes["pool_id"] = first_branch.mask(pooled, _name_pools(names))
    pools = looked_up(photos["dish_id"], dishes["pool_id"].set_axis(by_id.index))
    photos["pool_id"] = pools.mask(is_web, _name_pools(photos["name_key"]))


def _name_pools(name_keys: pd.Series) -> pd.Series:
    return map_distinct(name_keys, lambda key: make_id("name", key))


def _reject_copies_in_pools(batch: Batch) -> None:
    """A picture that several pooled dishes have is stored once. A restaurant's copy beats the web's."""
    photos = batch.photos[are_repeated(batch.photos["picture_group"])]
    photos = photos[photos.duplicated(["pool_id", "picture_group"], keep=False)]
    photos = photos.assign(
        area=-photos["width"] * photos["height"],
        chain=photos["dish_id"].map(batch.dishes.set_index("dish_id")["chain_dish_id"]),
    )
    photos = photos.sort_values(["origin", "area", "dish_id", "photo_id"]).fillna({"dish_id": ""})
    first = photos.groupby(["pool_id", "picture_group"])[["dish_id", "photo_id", "chain"]].transform("first")
    repeated = photos["dish_id"] != first["dish_id"]
    reasons = {True: Reason.SHARED, False: Reason.DUPLICATE}
    in_chain = (photos["chain"] == first["chain"])[repeated].tolist()
    kept = zip(photos.index[repeated], in_chain, first["photo_id"][repeated].tolist(), strict=True)
    batch.reject("photos", {index: Rejection(reasons[shared], photo) for index, shared, photo in kept})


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
    moving = ~are_among(batch.photos["pool_id"], pools_left) & (batch.photos["split"] != REFERENCE)
    batch.photos.loc[moving, "split"] = REFERENCE
    return bool(moving.any())
