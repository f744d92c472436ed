"""What a menu's words say about a dish: its name, description and section as one vector, or as a label."""

import numpy as np
import pandas as pd

from recognition.data.dataset import Items
from recognition.data.item_texts import item_texts

# The shares of an item's text vector that its other texts take from its name.
TEXT_SHARES = {"description": 0.1, "entry": 0.55}
GLOSS_SHARE = 0.55
# "Chicken" under both Tacos and Burritos is half a name, and the section is the other half.
REPEATED_NAME_SECTION_SHARE = 0.5


def text_vectors(items: Items, chunk: np.ndarray, use: float = 1.0) -> np.ndarray:
    """A weighted mean, not scaled back to unit length, so that merely having more text is no gain.

    `chunk` holds the positions of whole menus, and `use` scales `TEXT_SHARES`.
    """
    rows, names = items.rows.iloc[chunk], items.embeddings[chunk].astype(np.float32)
    found = {kind: items.texts.get_indexer(texts) for kind, texts in item_texts(rows).items()}
    shares = {kind: use * share for kind, share in TEXT_SHARES.items()} | {"glossed": GLOSS_SHARE}
    # An entry holds the section, and so does this work where it counts in full.
    shares["section"] = (1 - use) * REPEATED_NAME_SECTION_SHARE
    found["section"][~_is_repeated(rows).to_numpy()] = -1
    vectors = names.copy()
    for kind, share in shares.items():
        has = found[kind] >= 0
        vectors[has] += share * (items.text_embeddings[found[kind][has]] - names[has])
    return vectors


def distinct_labels(dishes: pd.DataFrame) -> pd.Series:
    """Each name, with its section where its menu has that name twice."""
    names, sections = dishes["name"].astype("str"), dishes["section"].astype("str")
    return names.mask(_is_repeated(dishes) & sections.notna(), names + " (" + sections + ")")


def _is_repeated(dishes: pd.DataFrame) -> pd.Series:
    return dishes.reindex(columns=["restaurant_id", "name"]).duplicated(keep=False)
