"""Mend text, drop broken names, and make one dish of each restaurant's spellings of a name."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from crawler.console import say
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
    "menus": {"name": plain_text, "section": plain_text, "description": plain_text},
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
    same = ["restaurant_id", "name_key", "distinction"]
    return (group for _, group in dishes[dishes.duplicated(same, keep=False)].groupby(same, dropna=False))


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
    shared_ids = _made_ids(batch.dishes[batch.dishes["distinction"].notna()])
    _add_distinctions(batch.dishes)
    dishes = batch.dishes.assign(
        final_id=_final_ids(batch.dishes, batch.photos), rank=batch.dishes["name"].map(_spelling_rank)
    )
    dishes = dishes.sort_values(["rank", "raw_name"])
    details = ["section", "description", "price", "currency", "extra"]
    batch.dishes[details] = dishes.groupby("final_id")[details].transform("first")
    first = dishes.groupby("final_id")["dish_id"].transform("first")
    batch.merge_dishes(dict(zip(dishes["dish_id"], first, strict=True)), Reason.MERGED)
    batch.rename_dishes(dict(zip(dishes["dish_id"], dishes["final_id"], strict=True)))
    # A decision about the one dish that a name was holds for each that it has become.
    batch.dishes["known_as"] = shared_ids


def _add_distinctions(dishes: pd.DataFrame) -> None:
    """Chicken under Tacos and under Burritos keep their name, and get different keys."""
    dishes["name_key"] = (dishes["name_key"] + "/" + dishes["distinction"]).fillna(dishes["name_key"])


def _made_ids(dishes: pd.DataFrame) -> pd.Series:
    """From the name's key, which a new spelling does not change."""
    pairs = zip(dishes["restaurant_id"].tolist(), dishes["name_key"].tolist(), strict=True)
    return pd.Series([make_id("dish", *pair) for pair in pairs], dishes.index, dtype="str")


def _final_ids(dishes: pd.DataFrame, photos: pd.DataFrame) -> pd.Series:
    """The user's own id wherever it names one dish of the restaurant, and otherwise a made one."""
    made = _made_ids(dishes)
    own = dishes["own_id"].groupby(made).transform("min")
    in_restaurant = dishes["restaurant_id"] + "/" + own
    # Some tables number each restaurant's dishes from 1, and some each section's.
    ids = own.mask(dishes["restaurant_id"].groupby(own).transform("nunique") > 1, in_restaurant)
    repeated = dishes.assign(own_id=in_restaurant, made=made)[made.groupby(ids).transform("nunique") > 1]
    if len(rivals := _rivals(repeated, photos)):
        say(
            f"{len(rivals):,} dishes have a dish_id that another of their restaurant has too, such as "
            f"{dishes['own_id'][rivals[0]]!r}. They stay apart, and get ids of their own."
        )
    return ids.drop(rivals).reindex(dishes.index).fillna(made)


def _rivals(repeated: pd.DataFrame, photos: pd.DataFrame) -> pd.Index:
    """Names with one id are one dish only where one photo is under all of them, as under a translation."""
    if repeated.empty:
        return repeated.index
    shown = repeated[["own_id", "made", "dish_id"]].merge(photos[["dish_id", "photo_id"]])
    most = shown.groupby(["own_id", "photo_id"])["made"].nunique().groupby("own_id").max()
    names = repeated.groupby("own_id")["made"].transform("nunique")
    return repeated.index[repeated["own_id"].map(most).astype(float).fillna(0) < names]


def _spelling_rank(name: str) -> int:
    """Lowest for the spelling that says most: with its accents, and in mixed case."""
    return 2 * name.isascii() + (name.isupper() or name.islower())
