"""The `match` stage: a dish for each of a release's untagged photos."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from curation.decisions.overrides import read_decisions
from curation.schemas import BY_MODEL
from menuset.console import progress, say
from menuset.files.atomic import atomic_file
from menuset.tables import to_arrow
from recognition.data.dataset import Dataset
from recognition.matching.accepting import are_decided
from recognition.matching.restaurants import match_photos
from recognition.models.default import Default

SCHEMA = pa.schema(
    dict.fromkeys(["photo_id", "dish_id", "dish_name"], pa.string())
    | {"score": pa.float64(), "sure": pa.bool_()}
    | dict.fromkeys(["restaurant_id", "restaurant_name", "source"], pa.string())
    | dict.fromkeys(["runner_up_id", "runner_up_name"], pa.string())
    | dict.fromkeys(["runner_up_score", "not_food", "off_menu"], pa.float64())
)
# Restaurants are read together until they have about this many photos and dishes.
BATCH = 32_768


def write_matches(dataset: Dataset, path: Path) -> pd.DataFrame:
    matches = propose_matches(dataset)
    by_people = [each for each in read_decisions(dataset.workspace) if not each.is_match]
    matches["sure"] &= ~are_decided(matches, by_people, dataset.workspace)
    with atomic_file(path) as scratch:
        pq.write_table(to_arrow(matches, SCHEMA), scratch)
    if matches.empty:
        say("The release has no untagged photos, so there is nothing to match.")
    else:
        say(
            f"Wrote {path}. Untagged photos: {len(matches):,}. Sure matches: {matches['sure'].sum():,}. "
            f"Probably not food: {(matches['not_food'] > 0.5).sum():,}. "
            f"Probably not on the menu: {(matches['off_menu'] > 0.5).sum():,}."
        )
    return matches


def propose_matches(dataset: Dataset) -> pd.DataFrame:
    """A row for each untagged photo, surest first."""
    release = dataset.release
    if release.untagged.empty:
        return SCHEMA.empty_table().to_pandas()
    dataset.require_photos()
    # An accepted match is weighed again, and is no example, or each round would build on earlier mistakes.
    accepted = release.photos[(release.photos["label_source"] == BY_MODEL) & ~release.photos["is_link"]]
    rivals = accepted[accepted["restaurant_id"].isin(release.untagged["restaurant_id"].unique().tolist())]
    rows = pd.concat([release.untagged, rivals]).sort_values(["restaurant_id", "photo_id"], ignore_index=True)
    # Not the trained weights. Fitted on diners' photos, they take a gallery's house style for the dish.
    model, found = Default(), []
    with progress("match", len(rows)) as advance:
        for photos, dishes in _batches(rows, release.dishes):
            items = dataset.items(dishes).without(accepted["photo_id"])
            matches = match_photos(model, dataset.photos(photos), items, dataset.text_cache.vectors)
            found.append(matches.loc[matches["label_source"].isna(), SCHEMA.names])
            advance(len(photos))
    matches = pd.concat(found).sort_values(
        ["score", "photo_id", "restaurant_id"], ascending=[False, True, True]
    )
    # A decision names a photo, so one that several restaurants show gets its likeliest dish.
    return matches.drop_duplicates("photo_id", ignore_index=True)


def _batches(photos: pd.DataFrame, dishes: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    sizes = photos.groupby("restaurant_id").size()
    sizes += dishes.groupby("restaurant_id").size().reindex(sizes.index, fill_value=0)
    batch_of = (sizes.cumsum() - sizes) // BATCH
    menus = dishes.groupby(dishes["restaurant_id"].map(batch_of)).indices
    for batch, own in photos.groupby(photos["restaurant_id"].map(batch_of)):
        yield own, dishes.iloc[menus.get(batch, [])].sort_values("dish_id")
