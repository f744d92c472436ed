"""What the dataset holds, counted as in section 4 of the menu-recognition paper."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from crawler.names.keys import spaced_words
from curation.release.reader import split_rows
from menuset.tables import Tables


@dataclass(frozen=True)
class Census:
    """As in the paper, a dish counts once it has a photo, and a restaurant once it has such a dish."""

    totals: dict[str, float]
    dishes_a_restaurant: pd.Series
    photos_a_dish: pd.Series
    dishes_a_word: pd.Series


def census(photos: pd.DataFrame) -> Census:
    dishes = photos.dropna(subset="dish_id").drop_duplicates("dish_id")
    words: Counter[str] = Counter()
    for name, count in dishes["dish_name"].value_counts().items():
        words.update(dict.fromkeys(_words(name), count))
    dishes_a_restaurant, photos_a_dish = (
        dishes["restaurant_id"].value_counts(),
        photos["dish_id"].value_counts(),
    )
    totals = {
        "Photos": len(photos),
        "Web photos among them": photos["dish_id"].isna().sum(),
        "Dishes with photos": len(dishes),
        "Restaurants with photos": len(dishes_a_restaurant),
        "Different dish names": dishes["name_key"].nunique(),
        "Words in the vocabulary": len(words),
        "Dishes a restaurant, median": dishes_a_restaurant.median() if len(dishes) else 0,
        "Photos a dish, median": photos_a_dish.median() if len(dishes) else 0,
    }
    dishes_a_word = pd.Series(words, dtype=int).sort_index().sort_values(ascending=False, kind="stable")
    return Census(totals, dishes_a_restaurant, photos_a_dish, dishes_a_word)


def _words(name: str) -> set[str]:
    return {word.strip("'") for word in spaced_words(name.lower(), keep="'").split()} - {""}


def split_sizes(photos: pd.DataFrame) -> dict[str, list[int]]:
    """Photos, dishes and restaurants in each split."""
    return {
        split: [len(part), part["dish_id"].nunique(), part["restaurant_id"].nunique()]
        for split, part in split_rows(
            photos[["split", "few_photos_split", "dish_id", "restaurant_id"]]
        ).items()
    }


def mended_names(text: Tables) -> pd.DataFrame:
    """Each distinct `raw_name` that the text stage changed, beside its `name`."""
    photos = text["photos"].rename(columns={"dish_name": "name"})
    names = pd.concat(
        [frame[["raw_name", "name"]] for frame in (text["dishes"], photos[photos["dish_id"].isna()])]
    )
    return names[names["raw_name"] != names["name"]].dropna().drop_duplicates("raw_name")
