"""Accepted matches. They get their dishes once all else is divided, so they change no other photo's split."""

import pandas as pd

from curation.decisions.pins import read_pins
from curation.schemas import BY_MODEL, HELD_OUT, REFERENCE, UNTAGGED
from curation.splitting.units import Units
from curation.stages.batch import Batch
from menuset.console import say
from menuset.tables import are_among

# The columns that a photo takes from its dish.
OF_THE_DISH = {"dish_id": "dish_id", "dish_name": "name", "name_key": "name_key", "pool_id": "pool_id"}
OF_THE_OTHERS = ["restaurant_id", "pool_id", "given_split", "split", "few_photos_split"]


def file_matches(batch: Batch, split_by: str) -> None:
    """Put each into train, in data/ if its dish is there and else in few_photos, or leave it untagged."""
    photos, dishes = batch.photos, batch.dishes.set_index("dish_id", drop=False)
    groups = batch.notes.pop("matched_groups", ())
    rows = photos[are_among(photos["matched_dish_id"], dishes["dish_id"])]
    if rows.empty:
        return
    others, total = photos[OF_THE_OTHERS][photos["split"] != UNTAGGED], len(rows)
    of_dishes = {column: rows["matched_dish_id"].map(dishes[own]) for column, own in OF_THE_DISH.items()}
    in_data = are_among(of_dishes["pool_id"], others["pool_id"][others["split"] != REFERENCE])
    rows = rows.assign(
        **of_dishes,
        label_source=BY_MODEL,
        split=in_data.map({True: "train", False: REFERENCE}).astype("str"),
        few_photos_split=in_data.map({False: "train"}).astype("str"),
    )
    rows = rows[
        ~are_held_out(rows, others, batch.dishes, split_by, batch.notes["few_photos_by"])
        & ~_are_promised(batch, rows, groups, split_by)
        # Another restaurant has the picture, under a label that is surer.
        & ~are_among(rows["picture_id"], photos["picture_id"][photos["split"] != UNTAGGED])
    ]
    rows = rows.sort_values(["photo_id", "dish_id"]).drop_duplicates("picture_id")
    for column in (*OF_THE_DISH, "label_source", "split", "few_photos_split"):
        photos[column] = photos[column].mask(photos.index.isin(rows.index), rows[column].astype("str"))
    left = f" {total - len(rows):,} stay untagged, as held out or already in." if len(rows) < total else ""
    say(f"split: {len(rows):,} accepted matches go to train.{left}")


def are_held_out(
    rows: pd.DataFrame, others: pd.DataFrame, dishes: pd.DataFrame, split_by: str, few_photos_by: str
) -> pd.Series:
    """Whether training on each row would show a dish or a restaurant that the `others` hold out."""
    if split_by == "origin":  # Every restaurant's own photos are for the test.
        return pd.Series(True, rows.index)
    chains = Units({})
    chains.join_by(dishes["restaurant_id"], dishes["chain_dish_id"])
    is_few = others["split"] == REFERENCE
    found = rows["pool_id"].isin(_held_out(others, others["pool_id"], is_few | (split_by != "photo")))
    if few_photos_by == "restaurant":
        counted = others if split_by == "restaurant" else others[is_few]
        places = _held_out(counted, chains.of(counted["restaurant_id"]), True)
        is_concerned = (rows["split"] == REFERENCE) | (split_by == "restaurant")
        found |= is_concerned & chains.of(rows["restaurant_id"]).isin(places)
    return found


def _held_out(photos: pd.DataFrame, keys: pd.Series, is_kept_whole: pd.Series | bool) -> list[str]:
    """What is kept whole is held out by any photo, and what is divided only if none of it is in train."""
    is_held = _are_tested(photos)
    is_whole = photos["given_split"].isna() & is_kept_whole
    return keys[is_held & (is_whole | ~are_among(keys, keys[~is_held]))].dropna().unique().tolist()


def _are_tested(photos: pd.DataFrame) -> pd.Series:
    return photos["few_photos_split"].fillna(photos["split"]).isin(HELD_OUT)


def _are_promised(batch: Batch, rows: pd.DataFrame, groups: list[list[str]], split_by: str) -> pd.Series:
    """Whether a copy is held out, or a pin or an import keeps the picture, dish or restaurant for that."""
    pins = read_pins(batch.workspace)
    tested = batch.photos[["photo_id", "picture_group"]][_are_tested(batch.photos)]
    named = pd.Series([*rows["photo_id"], *(photo for photo, _ in groups)], dtype="str")
    held = set(named[are_among(named, pins.index[pins.isin(HELD_OUT)])])
    held.update(named[are_among(named, tested["photo_id"])])
    pinned = batch.dishes[batch.dishes["pin"].isin(HELD_OUT)]
    unit = "restaurant_id" if split_by == "restaurant" else "pool_id"
    return (
        rows["photo_id"].isin(list(held))
        | rows["picture_group"].isin([group for photo, group in groups if photo in held])
        | are_among(rows["picture_group"], tested["picture_group"])
        | rows["given_split"].isin(HELD_OUT)
        | rows[unit].isin(pinned[unit])
    )
