"""Whether two matching photos show different food, in a way that no crop, filter or caption explains."""

import cv2
import numpy as np

from curation.duplicates.likeness import contrast, difference, overlaid, refined

# A change to the food: this many levels that no filter explains, away from where captions and marks go.
CHANGE_BLUR, CHANGE_LIMIT, CHANGE_MARGIN = 3, 24, 0.2
# Nearer the edge it has to be a patch this wide, with colour and texture in both, as a caption has not.
PATCH, COLOURFUL, TEXTURED = 7, 20, 3


def show_different_food(one: np.ndarray, other: np.ndarray, transform: np.ndarray) -> bool:
    """Of working pixels that match under `transform`. In doubt, they do not."""
    # A caption can mislead the refinement.
    for candidate in (transform, refined(one, other, transform)):
        moved, fixed, inside = overlaid(one, other, candidate)
        # Either may be the filtered one, and a filter cannot always be undone.
        if not (_differs_in_part(moved, fixed, inside) and _differs_in_part(fixed, moved, inside)):
            return False
    return True


def _differs_in_part(source: np.ndarray, target: np.ndarray, inside: np.ndarray) -> bool:
    left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
    across, down = round(CHANGE_MARGIN * width), round(CHANGE_MARGIN * height)
    rows, columns = np.zeros_like(inside), np.zeros_like(inside)
    rows[top + down : top + height - down] = columns[:, left + across : left + width - across] = True
    if not (middle := rows & columns & inside).any():
        return False
    changed = inside.copy()
    # A caption spoils a fit to the whole, and the middle may lack some of the edge's colours.
    for fitted_on in (middle, inside):
        filtered = np.where(inside[..., None], _filtered_like(source, target, fitted_on), target)
        changed &= difference(filtered, target, CHANGE_BLUR).max(axis=2) > CHANGE_LIMIT
    if (changed & middle).any():
        return True
    changed &= rows | columns
    for pixels in (source, target):
        changed &= (np.ptp(pixels, axis=2) > COLOURFUL) & (contrast(pixels, 1.5).max(axis=2) > TEXTURED)
    return bool(cv2.erode(changed.astype(np.uint8), np.ones((PATCH, PATCH), np.uint8), borderValue=[0]).any())


def _filtered_like(source: np.ndarray, target: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The nearest that a filter comes to the target: a mix of the channels, then a tone curve for each."""
    terms = np.dstack([source, np.ones_like(source[..., 0])]) / 255
    channels = []
    for wanted in target.transpose(2, 0, 1):
        mixed = _fitted(terms, wanted, inside & (wanted > 5) & (wanted < 250)) / 255
        channels.append(_fitted(np.dstack([mixed**power for power in range(4)]), wanted, inside))
    return np.dstack(channels).astype(np.float32)


def _fitted(terms: np.ndarray, wanted: np.ndarray, where: np.ndarray) -> np.ndarray:
    return (terms @ np.linalg.lstsq(terms[where][::3], wanted[where][::3])[0]).clip(0, 255)
