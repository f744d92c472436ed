"""Mend text, drop broken names, and make one dish of each restaurant's spellings of a name."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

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
from curation.decisions.applying import apply_decisions
from curation.decisions.overrides import Decision, decisions_hash, read_decisions
from curation.dishes.ids import made_ids, merge_spellings
from curation.dishes.prices import settle_prices
from curation.reasons import Reason, Rejection
from curation.stages.batch import Batch
from menuset.tables import map_distinct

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


def run(batch: Batch) -> None:
    for table, columns in FREE_TEXT.items():
        for column, repair in columns.items():
            batch.tables[table][column] = map_distinct(batch.tables[table][column], repair)
    for frame, column in ((batch.dishes, "name"), (batch.photos, "dish_name")):
        frame[column] = map_distinct(frame["raw_name"], clean_name)
        frame["name_key"] = map_distinct(frame[column], name_key)
    decisions = read_decisions(batch.workspace)
    batch.notes["overrides"] = decisions_hash(decisions)
    _reject_broken_spellings(batch)
    _keep_labelled_items_apart(batch)
    _keep_vietnamese_words_apart(batch.dishes)
    _keep_emoji_apart(batch.dishes)
    decisions = _drop_spellings(batch, decisions)
    merge_spellings(batch)
    # pandas cannot add a column by rows to an empty table, as after a purge of the last photo.
    batch.photos["decision"] = batch.dishes["decision"] = None
    batch.photos["matched_dish_id"] = pd.Series(None, batch.photos.index, dtype="str")
    apply_decisions(batch, decisions)
    _reject_broken_names(batch, "dishes", batch.dishes["name"])
    _reject_broken_names(batch, "photos", batch.photos["dish_name"][batch.photos["origin"] == "web"])
    settle_prices(batch)


def _reject_broken_spellings(batch: Batch) -> None:
    """Those that would merge with a sound one. Any other broken name waits for the user's decisions."""
    dishes = batch.dishes
    rivalled = dishes.duplicated(["restaurant_id", "name_key"], keep=False) | (
        dishes.duplicated(["restaurant_id", "own_id"], keep=False) & dishes["own_id"].notna()
    )
    _reject_broken_names(batch, "dishes", dishes["name"][rivalled])


def _reject_broken_names(batch: Batch, table: str, names: pd.Series) -> None:
    broken = {name: found for name in names.unique().tolist() if (found := judge_name(name))}
    batch.reject(table, {index: broken[name] for index, name in names[names.isin(list(broken))].items()})


def _drop_spellings(batch: Batch, decisions: list[Decision]) -> list[Decision]:
    """A spelling that is rejected as `merged` has an id of its own, which drops only that one."""
    dishes = batch.dishes[batch.dishes.duplicated(["restaurant_id", "name_key"], keep=False)]
    spellings = set(dishes["dish_id"]) - set(made_ids(dishes))
    dropped = {decision.id for decision in decisions if decision.action == "drop"} & spellings
    batch.reject_where("dishes", batch.dishes["dish_id"].isin(list(dropped)), Reason.DROPPED)
    return [decision for decision in decisions if decision.action != "drop" or decision.id not in dropped]


def _same_named(dishes: pd.DataFrame) -> Iterator[pd.DataFrame]:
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
    for group in _same_named(labelled):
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
    for group in _same_named(dishes[~dishes["name"].map(str.isascii).astype(bool)]):
        if keys := vietnamese_keys(set(group["name"])):
            dishes.loc[group.index, "name_key"] = group["name"].map(keys)


def _keep_emoji_apart(dishes: pd.DataFrame) -> None:
    for group in _same_named(dishes[~dishes["name"].map(str.isascii).astype(bool)]):
        if keys := emoji_keys(set(group["name"])):
            dishes.loc[group.index, "name_key"] = group["name_key"] + group["name"].map(keys)
