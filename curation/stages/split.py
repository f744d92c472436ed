"""Divide the photos into train, validation and test, with no picture in two of them."""

from collections.abc import Collection

from crawler.params import load_params
from crawler.tables import make_id
from curation.batch import Batch
from curation.params import FilterParams, SplitParams
from curation.reasons import Reason, Rejection
from curation.schemas import REFERENCE, SPLITS
from curation.stages.filter import set_aside_small_pools

VALIDATION_SHARE, TEST_SHARE = 0.08, 0.12
# A picture that would span splits stays in the first of these. The small splits can least spare it.
PRECEDENCE = ("test", "validation", "train", REFERENCE)


def run(batch: Batch) -> None:
    params = load_params("split", SplitParams)
    min_photos = load_params("filter", FilterParams).min_photos
    _assign(batch, params)
    while _reject_leaks(batch) | set_aside_small_pools(batch, min_photos):
        if not set(SPLITS) <= set(batch.photos["split"]):
            _assign(batch, params)
    in_splits = batch.dishes["split"] != REFERENCE
    split_of_pool = batch.photos.groupby("pool_id")["split"].first()
    batch.dishes.loc[in_splits, "split"] = batch.dishes["pool_id"][in_splits].map(split_of_pool)


def divide(units: Collection[str], seed: int) -> dict[str, str]:
    """80/8/12, none empty from three units up. A hashed order keeps most units in place as data grows."""
    test = max(round(TEST_SHARE * len(units)), len(units) >= 2)
    validation = max(round(VALIDATION_SHARE * len(units)), len(units) >= 3)
    splits = ["test"] * test + ["train"] * (len(units) - test - validation) + ["validation"] * validation
    return dict(zip(sorted(units, key=lambda unit: make_id(str(seed), unit)), splits, strict=True))


def _assign(batch: Batch, params: SplitParams) -> None:
    units = batch.photos.loc[batch.photos["split"] != REFERENCE, "pool_id"]
    batch.photos.loc[units.index, "split"] = units.map(divide(set(units), params.seed)).astype("str")


def _reject_leaks(batch: Batch) -> bool:
    ranks = batch.photos["split"].map(PRECEDENCE.index)
    best = ranks.groupby(batch.photos["picture_group"]).transform("min")
    leaks = best[ranks > best]
    batch.reject(
        "photos", {i: Rejection(Reason.SPLIT_LEAK, f"kept in {PRECEDENCE[r]}") for i, r in leaks.items()}
    )
    return len(leaks) > 0
