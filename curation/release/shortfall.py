"""Why splits are empty, and what each remedy would keep."""

import pandas as pd

from curation.schemas import SPLITS


def explain_empty_splits(photos: pd.DataFrame, min_photos: int) -> str | None:
    empty = [split for split in SPLITS if split not in set(photos["split"])]
    if not empty:
        return None
    if photos.empty:
        return "The splits are empty: no dish has a usable photo. `crawl web-photos` finds some by name."
    counts = photos["pool_id"].value_counts()
    enough = (counts >= min_photos).sum()
    if enough:
        lead = f"Nothing is left for {' or '.join(empty)}: dishes with {min_photos} photos number {enough}."
    else:
        lead = f"The splits are empty: no dish has {min_photos} photos, and the most is {counts.max()}."
    remedies = [
        f"`filter.min_photos: {minimum}` would keep {(counts >= minimum).sum():,} dishes"
        f" with {counts[counts >= minimum].sum():,} photos."
        for minimum in sorted({1, int(counts.iloc[: len(SPLITS)].min())}, reverse=True)
        if minimum < min_photos
    ]
    if not (photos["origin"] == "web").any():
        remedies.append("`crawl web-photos` adds openly licensed photos for the names that have too few.")
    return " ".join([lead, *remedies])
