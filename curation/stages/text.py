"""Mend text, drop broken names, and make one dish of each restaurant's spellings of a name."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from crawler.names import clean_name, is_broken, mend, name_key
from crawler.tables import make_id
from curation.batch import Batch
from curation.reasons import Reason, Rejection

FREE_TEXT = {
    "restaurants": ("name", "address"),
    "menus": ("name", "section"),
    "dishes": ("section", "description"),
    "photos": ("caption",),
}


def judge_name(name: str) -> Rejection | None:
    if not any(character.isalnum() for character in name):
        return Rejection(Reason.EMPTY_NAME)
    return Rejection(Reason.BROKEN_NAME, name) if is_broken(name) else None


def judge_dish(dish: Any) -> Rejection | None:
    return judge_name(dish.name)


def judge_web_photo(photo: Any) -> Rejection | None:
    return judge_name(photo.dish_name) if photo.origin == "web" else None


def run(batch: Batch) -> None:
    for table, columns in FREE_TEXT.items():
        for column in columns:
            batch.tables[table][column] = map_distinct(batch.tables[table][column], mend)
    for frame, column in ((batch.dishes, "name"), (batch.photos, "dish_name")):
        frame[column] = map_distinct(frame["raw_name"], clean_name)
        frame["name_key"] = map_distinct(frame[column], name_key)
    batch.filter("dishes", judge_dish)
    batch.filter("photos", judge_web_photo)
    _merge_spellings(batch)


def map_distinct(values: pd.Series, function: Callable[[str], str]) -> pd.Series:
    return values.map({value: function(value) for value in values.dropna().unique()}).astype("str")


def _merge_spellings(batch: Batch) -> None:
    dishes = batch.dishes.assign(
        final_id=_final_ids(batch.dishes), rank=batch.dishes["name"].map(_spelling_rank)
    )
    dishes = dishes.sort_values(["rank", "raw_name"])
    details = ["section", "description", "price", "currency", "extra"]
    batch.dishes[details] = dishes.groupby("final_id")[details].transform("first")
    first = dishes.groupby("final_id")["dish_id"].transform("first")
    batch.merge_dishes(dict(zip(dishes["dish_id"], first, strict=True)), Reason.MERGED)
    batch.rename_dishes(dict(zip(dishes["dish_id"], dishes["final_id"], strict=True)))


def _final_ids(dishes: pd.DataFrame) -> pd.Series:
    """The user's own id, or one from the name's key, which a new spelling does not change."""
    pairs = zip(dishes["restaurant_id"], dishes["name_key"], strict=True)
    made = pd.Series([make_id("dish", *pair) for pair in pairs], dishes.index, dtype="str")
    own = dishes["own_id"].groupby(made).transform("min")
    # Some tables number each restaurant's dishes from 1.
    reused = dishes["restaurant_id"].groupby(own).transform("nunique") > 1
    return own.mask(reused, dishes["restaurant_id"] + "/" + own).fillna(made)


def _spelling_rank(name: str) -> int:
    """Lowest for the spelling that says most: with its accents, and in mixed case."""
    return 2 * name.isascii() + (name.isupper() or name.islower())
