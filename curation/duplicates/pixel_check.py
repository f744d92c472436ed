"""Whether two aligned photos show the same thing everywhere, and not only on a logo or a backdrop."""

from typing import NamedTuple

import cv2
import numpy as np

SHRINK = 0.55
WINDOW = (7, 7)
# The variance of fine detail, in grey levels, under which a window is plain.
PLAIN = 6.0
COLOUR_TOLERANCE = 36
# The most of the height, at the top or at the bottom, that a caption covers.
CAPTION = 0.3
# The most of each side that a watermark in a corner covers.
CORNER = 0.25
# Lettering has this many times the fine detail of the food that it covers.
LETTERING = 2


class Agreement(NamedTuple):
    # The share of the photo that the other covers best, and of the one that it covers least.
    covered: float
    covering: float
    # The share of the overlap with the same detail in both.
    alike: float
    # Of what has detail, the share that differs.
    unlike: float
    # The width of the widest patch that differs, over that of the overlap. Lettering is thin; food is not.
    patch: float
    # Which photo has lettering that the other lacks: 0 for the first, 1 for the second.
    lettered: int | None = None

    def is_copy(self) -> bool:
        overlaps = self.covered >= 0.55 and self.covering >= 0.2
        return overlaps and self.alike >= 0.1 and self.unlike <= 0.12 and self.patch <= 0.1


def compare(first: np.ndarray, second: np.ndarray, transform: np.ndarray) -> Agreement:
    """`transform` takes places in the first photo to places in the second."""
    zoom = abs(np.linalg.det(transform[:, :2]))
    if swapped := bool(zoom > 1):
        # Compare where there is less detail.
        first, second, transform, zoom = second, first, cv2.invertAffineTransform(transform), 1 / zoom
    size = second.shape[1::-1]
    inside = cv2.warpAffine(np.full(first.shape[:2], 255, np.uint8), transform, size)
    shared = np.count_nonzero(inside)
    covering, covered = sorted((shared / inside.size, shared / (zoom * first.shape[0] * first.shape[1])))
    moved = cv2.warpAffine(first, transform, size, borderMode=cv2.BORDER_REPLICATE)
    left, top, width, height = cv2.boundingRect(inside)
    if min(width, height) < 32:
        return Agreement(covered, covering, 0, 1, 1)
    one, other, inside = (
        cv2.resize(
            pixels[top : top + height, left : left + width], None, None, SHRINK, SHRINK, cv2.INTER_AREA
        )
        for pixels in (moved, second, inside)
    )
    inside = cv2.erode(inside, np.ones((5, 5), np.uint8), borderValue=[0]) == 255
    alike, unlike, energies = _detail(one, other)
    alike &= inside
    if alike.sum() < 200:
        return Agreement(covered, covering, 0, 1, 1)
    recoloured = _recoloured(one, other, inside & ~unlike)
    # A filter that burns out the highlights takes their detail, but leaves them the colour that it should.
    unlike &= recoloured | ~(_burnt(one) | _burnt(other))
    unlike = (unlike | recoloured) & inside
    lettered = _lettered(energies[::-1] if swapped else energies, unlike & _solid(unlike))
    unlike = _without_marks(_without_captions(unlike), energies)
    widest = 2 * cv2.distanceTransform(np.pad(_solid(unlike), 1).astype(np.uint8), cv2.DIST_L2, 3).max()
    area = inside.sum()
    return Agreement(
        covered,
        covering,
        alike.sum() / area,
        unlike.sum() / (alike | unlike).sum(),
        widest / area**0.5,
        lettered,
    )


def _detail(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where fine detail is the same, where it differs, and how much each has. Plain parts are neither."""
    a, b = _fine(one), _fine(other)
    aa, bb, ab = (cv2.blur(product, WINDOW) for product in (a * a, b * b, a * b))
    correlation = ab / np.sqrt(np.abs(aa * bb) + 1e-3)
    same = correlation > 0.7
    return same & (np.minimum(aa, bb) > PLAIN / 3), ~same & (np.maximum(aa, bb) > PLAIN), np.stack([aa, bb])


def _fine(pixels: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 2)


def _burnt(pixels: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return cv2.blur(((grey > 245) | (grey < 6)).astype(np.float32), WINDOW) > 0.3


def _recoloured(one: np.ndarray, other: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """Where colours differ in a way that no filter over the whole photo explains."""
    a, b = (cv2.blur(pixels, (5, 5)).reshape(-1, 3).astype(np.float32) / 255 for pixels in (one, other))
    sample = np.flatnonzero(trusted)[::7]
    masks = []
    # Either may be the filtered one, and a filter cannot always be undone.
    for source, target in ((a, b), (b, a)):
        terms = np.hstack([np.ones_like(source[:, :1]), source, source * source])
        known = terms[sample].astype(np.float64)
        weights = np.linalg.solve(known.T @ known + 1e-3 * np.eye(7), known.T @ target[sample])
        red, green, blue = np.abs((terms @ weights.astype(np.float32)).clip(0, 1) - target).T
        masks.append(np.maximum(np.maximum(red, green), blue).reshape(trusted.shape) > COLOUR_TOLERANCE / 255)
    return min(masks, key=np.count_nonzero)


def _without_captions(unlike: np.ndarray) -> np.ndarray:
    """Forgive a wide strip at the top or the bottom, if it ends there. A dish would reach further in."""
    depth = round(CAPTION * len(unlike))
    for rows in (unlike, unlike[::-1]):
        shares = rows[: depth + 1].mean(axis=1)
        wide = np.flatnonzero(shares > 0.4)
        if len(wide) and shares[depth] < 0.15:
            rows[: min(wide[-1] + 4, depth)] = False
    return unlike


def _without_marks(unlike: np.ndarray, energies: np.ndarray) -> np.ndarray:
    """Forgive a line of lettering anywhere, and a watermark in a corner."""
    height, width = unlike.shape
    words = cv2.morphologyEx(_solid(unlike).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 9), np.uint8))
    for left, top, wide, high, _ in cv2.connectedComponentsWithStats(words)[2][1:]:
        box = np.s_[top : top + high, left : left + wide]
        line = high < 0.2 * height and wide > 2.5 * high
        in_corner = (
            max(min(left + wide, width - left) / width, min(top + high, height - top) / height) < CORNER
        )
        if in_corner or (line and _lettered(energies[:, *box], unlike[box]) is not None):
            unlike[box] = False
    return unlike


def _lettered(energies: np.ndarray, where: np.ndarray) -> int | None:
    if where.sum() < 40:
        return None
    means = energies[:, where].mean(axis=1)
    return int(means.argmax()) if means.max() > LETTERING * means.min() else None


def _solid(mask: np.ndarray) -> np.ndarray:
    """Unrelated detail agrees here and there by chance, which leaves holes in a patch."""
    return cv2.blur(mask.astype(np.float32), WINDOW, borderType=cv2.BORDER_CONSTANT) > 0.5
