"""What a menu's words say about a dish: its name, description and section as one vector, or as a label."""

import numpy as np
import pandas as pd

from recognition.data.dataset import Items
from recognition.data.item_texts import item_texts

# The shares of an item's text vector that its other texts take from its name. What it lacks stays with that.
TEXT_SHARES = {"description": 0.24, "section": 0.09, "entry": 0.4}
# The share of the name's own vector that goes to the name with its English.
GLOSS_SHARE = 0.5
# "Chicken" under both Tacos and Burritos is half a name, and the section is the other half.
REPEATED_NAME_SECTION_SHARE = 0.5


def text_vectors(items: Items, chunk: np.ndarray, use: float = 1.0) -> np.ndarray:
    """A weighted mean, not scaled back to unit length, so that merely having more text is no gain.

    `chunk` holds the positions of whole menus, and `use` scales `TEXT_SHARES`.
    """
    rows, names = items.rows.iloc[chunk], items.embeddings[chunk].astype(np.float32)
    found = {kind: items.texts.get_indexer(texts) for kind, texts in item_texts(rows).items()}
    for kind, share, wanted in (
        ("glossed", GLOSS_SHARE, True),
        ("section", REPEATED_NAME_SECTION_SHARE, _is_repeated(rows).to_numpy()),
    ):
        has = wanted & (found[kind] >= 0)
        names[has] += share * (items.text_embeddings[found[kind][has]] - names[has])
    vectors = names.copy()
    for kind, share in TEXT_SHARES.items():
        has = found[kind] >= 0
        vectors[has] += use * share * (items.text_embeddings[found[kind][has]] - names[has])
    return vectors


def distinct_labels(dishes: pd.DataFrame) -> pd.Series:
    """Each name, with its section where its menu has that name twice."""
    names, sections = dishes["name"].astype("str"), dishes["section"].astype("str")
    return names.mask(_is_repeated(dishes) & sections.notna(), names + " (" + sections + ")")


def _is_repeated(dishes: pd.DataFrame) -> pd.Series:
    return dishes.reindex(columns=["restaurant_id", "name"]).duplicated(keep=False)
