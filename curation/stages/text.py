"""Mend text, drop broken names, and make one dish of each restaurant's spellings of a name."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from crawler.names import (
    MAX_LENGTH,
    clean_name,
    emoji_keys,
    is_broken,
    label_of,
    mend,
    name_key,
    plain_text,
    vietnamese_keys,
)
from crawler.tables import make_id
from curation.batch import Batch
from curation.prices import settle_prices
from curation.reasons import Reason, Rejection

FREE_TEXT = {
    "restaurants": {"name": mend, "address": mend},
    "menus": {"name": plain_text, "section": plain_text},
    "dishes": {"section": plain_text, "description": plain_text},
    "photos": {"caption": plain_text},
}


def judge_name(name: str) -> Rejection | None:
    if len(name) > MAX_LENGTH:
        return Rejection(Reason.BROKEN_NAME, f"longer than {MAX_LENGTH:,} characters")
    if not is_broken(name) and not any(character.isalnum() for character in name):
        return Rejection(Reason.EMPTY_NAME)
    return Rejection(Reason.BROKEN_NAME, name) if is_broken(name) else None


def judge_dish(dish: Any) -> Rejection | None:
    return judge_name(dish.name)


def judge_web_photo(photo: Any) -> Rejection | None:
    return judge_name(photo.dish_name) if photo.origin == "web" else None


def run(batch: Batch) -> None:
    for table, columns in FREE_TEXT.items():
        for column, repair in columns.items():
            batch.tables[table][column] = map_distinct(batch.tables[table][column], repair)
    for frame, column in ((batch.dishes, "name"), (batch.photos, "dish_name")):
        frame[column] = map_distinct(frame["raw_name"], clean_name)
        frame["name_key"] = map_distinct(frame[column], name_key)
    batch.filter("dishes", judge_dish)
    batch.filter("photos", judge_web_photo)
    _keep_labelled_items_apart(batch)
    _keep_vietnamese_words_apart(batch.dishes)
    _keep_emoji_apart(batch.dishes)
    _merge_spellings(batch)
    settle_prices(batch)


def map_distinct(values: pd.Series, function: Callable[[str], str]) -> pd.Series:
    return values.map({value: function(value) for value in values.dropna().unique()}).astype("str")


def _namesakes(dishes: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The groups of dishes that are about to merge."""
    same = ["restaurant_id", "name_key"]
    return (group for _, group in dishes[dishes.duplicated(same, keep=False)].groupby(same))


def _keep_labelled_items_apart(batch: Batch) -> None:
    """Give back the number or price where nothing else in their names tells two items apart."""
    dishes = batch.dishes
    shortened = dishes[dishes["name"] != dishes["raw_name"]]
    labelled = shortened.assign(label=map_distinct(shortened["raw_name"], label_of))
    labelled = labelled[labelled["label"] != ""]
    entries = batch.menus[batch.menus["dish_id"].isin(labelled["dish_id"])]
    lists = defaultdict(set)
    for dish_id, menu, section in entries[["dish_id", "name", "section"]].fillna("").itertuples(index=False):
        lists[dish_id].add((menu, section))
    names = {}
    for group in _namesakes(labelled):
        if _are_different_items(group, lists):
            names.update((group["name"] + " " + group["label"]).to_dict())
    dishes.loc[list(names), "name"] = list(names.values())
    dishes.loc[list(names), "name_key"] = list(map(name_key, names.values()))


def _are_different_items(group: pd.DataFrame, lists: Mapping[str, set[tuple[str, str]]]) -> bool:
    """One dish may have one number at lunch and another at dinner, but not two in one list."""
    numbered = group[group["label"].str.startswith("#")]
    rivals = numbered if len(numbered) else group
    if rivals["label"].nunique() < 2:
        return False
    if len({name_key(text) for text in rivals["description"].dropna()}) > 1:
        return True
    listed = {
        (place, row.label) for row in numbered.itertuples() for place in lists[str(row.dish_id)] or [("", "")]
    }
    return len({place for place, _ in listed}) < len(listed)


def _keep_vietnamese_words_apart(dishes: pd.DataFrame) -> None:
    for group in _namesakes(dishes[~dishes["name"].map(str.isascii).astype(bool)]):
        if keys := vietnamese_keys(set(group["name"])):
            dishes.loc[group.index, "name_key"] = group["name"].map(keys)


def _keep_emoji_apart(dishes: pd.DataFrame) -> None:
    for group in _namesakes(dishes[~dishes["name"].map(str.isascii).astype(bool)]):
        if keys := emoji_keys(set(group["name"])):
            dishes.loc[group.index, "name_key"] = group["name_key"] + group["name"].map(keys)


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
