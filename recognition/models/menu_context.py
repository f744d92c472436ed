"""What the rest of its menu says about an item, and what the restaurant's photos of other dishes do."""

import numpy as np
import pandas as pd

from recognition.encoder.base import unit_rows

# An item loses this share of its likeness to the menu's mean text, since it would fit every photo a little.
CENTRAL_TEXT = 0.05
# And this share of its likeness to the restaurant's other photos, which comes from tableware and lighting.
HOUSE_STYLE = 0.35
# The style counts for half at this many pictured dishes.
STYLE_HALF = 4
# The weight of the look that is predicted from dishes of similar text, and the ridge of that regression.
PREDICTED_LOOK, RIDGE = 0.2, 0.5
MIN_PICTURED, MAX_PICTURED = 3, 256


def menu_context(texts: np.ndarray, places: np.ndarray, looks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A vector and an offset to add to each item's text, in cosines. A restaurant's offsets sum to zero.

    `looks` has the mean of each item's own photos, or zeros. No item is judged here by its own.
    """
    vectors, offsets = np.zeros_like(texts), np.zeros(len(texts), np.float32)
    is_pictured = np.count_nonzero(looks, axis=1) > 0
    styles, trust = house_styles(looks, is_pictured, places)
    for rows in pd.Series(places).groupby(places).indices.values():
        menu = texts[rows]
        offset = -CENTRAL_TEXT * menu @ unit_rows(menu.mean(axis=0))
        if trust[rows[0]]:
            pictured = np.flatnonzero(is_pictured[rows])[:MAX_PICTURED]
            seen = looks[rows[pictured]]
            predicted = _predicted_looks(menu, pictured, seen - seen.mean(axis=0))
            vectors[rows] = trust[rows] * PREDICTED_LOOK * predicted
            offset -= HOUSE_STYLE * (trust[rows] * menu * styles[rows]).sum(axis=1)
            offset -= (vectors[rows] * (seen.mean(axis=0) + predicted / 2)).sum(axis=1)
        offsets[rows] = offset - offset.mean()
    return vectors, offsets


def house_styles(
    looks: np.ndarray, is_pictured: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each item, the mean look of its restaurant's other dishes, and from 0 to 1 how far to trust it."""
    styles, trust = np.zeros_like(looks), np.zeros((len(looks), 1), np.float32)
    for rows in pd.Series(places).groupby(places).indices.values():
        if (count := is_pictured[rows].sum()) >= MIN_PICTURED:
            own = looks[rows] * is_pictured[rows, None]
            styles[rows] = (own.sum(axis=0) - own) / (count - is_pictured[rows, None])
            trust[rows] = count / (count + STYLE_HALF)
    return styles, trust


def _predicted_looks(menu: np.ndarray, pictured: np.ndarray, looks: np.ndarray) -> np.ndarray:
    """Kernel ridge regression from what sets a text apart to what sets its photos apart."""
    distinct = unit_rows(menu - menu.mean(axis=0), shortest=1e-3)
    likeness = distinct @ distinct[pictured].T
    inverse = np.linalg.inv(likeness[pictured] + RIDGE * np.eye(len(pictured), dtype=np.float32))
    shares = inverse @ looks
    predicted = likeness @ shares
    # What a pictured item would get if it were left out of the regression.
    predicted[pictured] = looks - shares / inverse.diagonal()[:, None]
    return predicted
