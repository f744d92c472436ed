"""Set aside the dishes that have too few photos."""

import pandas as pd

from crawler.params import load_params
from curation.batch import Batch
from curation.params import FilterParams
from curation.reasons import Reason, Rejection
from curation.schemas import REFERENCE


def run(batch: Batch) -> None:
    params = load_params("filter", FilterParams)
    for frame in (batch.dishes, batch.photos):
        frame["pool_id"] = frame["dish_id"]
    set_aside_small_pools(batch, params.min_photos)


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
