"""Checking that nothing is in two splits."""

from collections.abc import Iterator

import pandas as pd

from curation.schemas import REFERENCE, SPLIT_UNITS
from menuset.tables import are_repeated

PICTURES = ("photo_id", "picture_group")


def find_leaks(photos: pd.DataFrame, split_by: str) -> Iterator[str]:
    """A sentence for each kind of leak."""
    # A photo that came with its split is in it whatever `split_by` would keep whole.
    is_divided = photos["given_split"].isna()
    in_splits = photos[["origin", "split"]][is_divided & (photos["split"] != REFERENCE)]
    # A picture or a dish counts as in the same split in data/ and in few_photos.
    splits = photos["few_photos_split"].fillna(photos["split"])
    checked = dict.fromkeys(PICTURES, pd.Series(True, photos.index))
    if split_by in ("dish", "restaurant"):
        checked |= dict.fromkeys(("dish_id", SPLIT_UNITS[split_by]), is_divided & (splits != REFERENCE))
    for column, counts in checked.items():
        # Only what occurs twice can be in two splits.
        repeated = counts & are_repeated(photos[column]) if column in PICTURES else counts
        ids, own = photos[column][repeated], splits[repeated]
        spanned = own.groupby(ids, sort=False).nunique()
        if len(leaks := spanned.index[spanned > 1]):
            found = " and ".join(sorted(set(own[ids == leaks.min()])))
            yield f"{column} {leaks.min()} is in {found} ({len(leaks):,} such in all)"
    if split_by == "origin" and ((in_splits["origin"] == "web") == (in_splits["split"] == "test")).any():
        yield "the split by origin mixes web photos with the restaurants' own"
