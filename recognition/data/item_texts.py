"""The texts of a menu's item that are embedded beside its name."""

import pandas as pd

from recognition.data.glossing import gloss


def item_texts(dishes: pd.DataFrame) -> pd.DataFrame:
    """A column for each kind, which is null where an item has no such text.

    `entry` is the name, section and description in one, and `glossed` the name followed by its English.
    """
    names = dishes["name"].astype("str")
    description, section = (_written(dishes[column]) for column in ("description", "section"))
    rest = (", " + section).fillna("") + (". " + description).fillna("")
    glosses = names.map({name: gloss(name) for name in names.unique()}).astype("str")
    texts = {"description": description, "section": section, "entry": (names + rest).where(rest != "")}
    return pd.DataFrame(texts | {"glossed": names + " " + glosses})


def menu_texts(dishes: pd.DataFrame) -> pd.Index:
    """Each distinct one."""
    texts = item_texts(dishes)
    return pd.Index(pd.concat([texts[column].dropna() for column in texts]).unique())


def _written(texts: pd.Series) -> pd.Series:
    texts = texts.astype("str")
    return texts.where(texts.str.strip() != "")
