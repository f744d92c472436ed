"""Divide the photos into train, validation and test, with no picture in two of them."""

import pandas as pd

from curation.decisions.pinning import apply_pins, mention_conflicts, pinned_parts
from curation.params import FilterParams, SplitParams
from curation.reasons import Reason, Rejection
from curation.schemas import REFERENCE, SEVERAL_SPLITS, SPLIT_UNITS, UNTAGGED
from curation.splitting.assignment import ASSIGNED_BY, assign, whole_parts
from curation.splitting.given import given_splits, mention_overruled
from curation.splitting.matches import file_matches
from curation.splitting.units import first_splits
from curation.stages.batch import Batch, is_untagged
from curation.stages.filter import set_aside_small_pools
from menuset.tables import are_among, are_repeated, looked_up, numbered


def run(batch: Batch, minimum: FilterParams, params: SplitParams) -> None:
    batch.notes["params"] = batch.notes.get("params", {}) | {"split.seed": params.seed}
    with batch.without_untagged():
        _divide(batch, minimum, params)
    batch.photos["split"] = batch.photos["split"].mask(is_untagged(batch.photos), UNTAGGED)
    file_matches(batch, params.by)


def _divide(batch: Batch, minimum: FilterParams, params: SplitParams) -> None:
    apply_pins(batch, params.by, is_pooled=True)
    batch.notes.pop("groups", None)
    of_dishes = batch.dishes.get(SPLIT_UNITS[params.by])
    given = given_splits(batch.photos, _pins(batch))
    pins = pinned_parts(batch, whole_parts(batch.photos, params.by).where(given.isna()), of_dishes)
    while True:
        # The rest are divided among themselves, or they would all go to a split that the given ones lack.
        rest = batch.photos[ASSIGNED_BY].assign(photo_id=numbered(batch.photos["photo_id"]))
        rest = rest[batch.photos["given_split"].isna()]
        assigned, few_photos_by = assign(rest, batch.dishes, params, pins)
        del rest
        batch.photos["assigned"] = given.fillna(assigned)
        if not (_reject_leaks(batch) | set_aside_small_pools(batch, minimum.min_photos)):
            break
    batch.notes["few_photos_by"] = few_photos_by
    mention_conflicts(batch)
    mention_overruled(batch.photos, batch.photos["assigned"])
    photos, is_few = batch.photos, batch.photos["split"] == REFERENCE
    photos["few_photos_split"] = photos["assigned"].where(is_few)
    photos["split"] = photos["assigned"].mask(is_few, REFERENCE)
    splits = photos.groupby("pool_id")["split"]
    split_of_pool = splits.first().where(splits.nunique() == 1, SEVERAL_SPLITS)
    in_splits = batch.dishes["split"] != REFERENCE
    batch.dishes.loc[in_splits, "split"] = batch.dishes["pool_id"][in_splits].map(split_of_pool).astype("str")


def _pins(batch: Batch) -> pd.Series:
    """Each photo's own pin, or else its dish's."""
    photos = batch.photos
    return photos["pin"].fillna(looked_up(photos["dish_id"], batch.dishes.set_index("dish_id")["pin"]))


def _reject_leaks(batch: Batch) -> bool:
    """Leave out what could not be joined. A picture stays where it is pinned, or else by precedence."""
    photos, pin = batch.photos[["picture_group", "assigned", "pin"]], _pins(batch)
    groups, assigned = photos["picture_group"], photos["assigned"]
    is_astray, is_shared = pin.notna() & (pin != assigned), are_repeated(groups)
    shared = groups[is_shared]
    home = pd.Series(None, photos.index, dtype="str")
    for claims in (photos["pin"], pin, assigned):
        home = home.fillna(claims.mask(is_shared, looked_up(shared, first_splits(claims[is_shared], shared))))
    leaving = is_astray | (assigned != home)
    stays_elsewhere = are_among(groups, groups[~leaving & is_shared])
    is_lost = pin.notna() & (~stays_elsewhere | (photos["pin"].fillna(home) != home))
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
