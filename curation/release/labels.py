"""A class for each pool. `data/` and `reference/` each number their own from 0.

Names are not stored but made from a copy's own rows, so they show nothing that those rows do not.
"""

import re
from collections import Counter

import pandas as pd

from curation.schemas import BY_MODEL, REFERENCE

# Every load of any config parses the card's header, which lists them all.
MOST_NAMED_CLASSES = 5_000
LONGEST_NAME = 60
LABEL_COLUMNS = ["split", "label_source", "pool_id", "dish_name"]  # What `number_classes` reads.
UNNAMED, HELD_BACK_NAME = "unnamed", "held back"


def number_classes(photos: pd.DataFrame) -> pd.Series:
    """Each photo's label, in the order of the dishes' names.

    Those with only accepted matches come last, so that they change no other's number.
    """
    labels = pd.Series(0, photos.index)
    for _, rows in photos.groupby(photos["split"] == REFERENCE):
        pools = _in_order(rows[rows["label_source"] != BY_MODEL]).append(_in_order(rows)).unique()
        labels.loc[rows.index] = pools.get_indexer(rows["pool_id"])
    return labels


def _in_order(photos: pd.DataFrame) -> pd.Index:
    return _dish_names(photos, "pool_id").astype("str").str.casefold().sort_values(kind="stable").index


def class_names(photos: pd.DataFrame) -> list[str]:
    """A unique name for each label of one config. A public copy has gaps where a whole dish was held back."""
    if photos.empty:
        return []
    dishes = _dish_names(photos, "label").reindex(range(photos["label"].max() + 1), fill_value=HELD_BACK_NAME)
    places = photos.groupby("label")["restaurant_name"]
    only_place = places.first()[places.nunique() == 1].map(_one_line).to_dict()
    names = _told_apart(dishes.tolist(), {label: f"({place})" for label, place in only_place.items()})
    numbers = {label: f"#{label}" for label in range(len(names))}
    while (numbered := _told_apart(names, numbers)) != names:
        names = numbered
    return names


def _dish_names(photos: pd.DataFrame, key: str) -> pd.Series:
    """The commonest spelling for each value of `key`."""
    counts = photos.fillna({"dish_name": ""}).groupby([key, "dish_name"]).size()
    spellings = counts.sort_values(ascending=False, kind="stable").index.to_frame(index=False)
    names = spellings.drop_duplicates(key).set_index(key)["dish_name"].sort_index()
    return names.map(_one_line)


def _one_line(name: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", name).strip()[:LONGEST_NAME].rstrip() or UNNAMED


def _told_apart(names: list[str], endings: dict[int, str]) -> list[str]:
    """Each name that another class has too gets its label's ending."""
    counts = Counter(name.casefold() for name in names)
    return [
        f"{name} {endings[label]}" if counts[name.casefold()] > 1 and label in endings else name
        for label, name in enumerate(names)
    ]
