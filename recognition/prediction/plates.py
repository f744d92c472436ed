"""Finding several plates in one photo, by asking the model about parts of it."""

import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
from PIL import Image

from curation.decoding import decode_with_size
from menuset.compute.cached_map import worker_count
from recognition.prediction.answers import Plate
from recognition.prediction.candidates import AnyRanker

# Left, top, right and bottom, as shares of the photo's sides.
Window = tuple[float, float, float, float]
WHOLE = (0.0, 0.0, 1.0, 1.0)
DECODED_SIDE = 1024
MIN_SCORE = 0.5
# Of the smaller window. Neighbours a half step apart share a quarter or more.
MAX_OVERLAP = 0.2
# In logits: how much worse than the whole photo a part may match, and still be a plate of its own.
SLACK = 1.0


def windows(width: int, height: int) -> list[Window]:
    """Quarters at half steps, halves, and thirds along the longer side: 16 in all."""
    quarters = [(x, y, x + 0.5, y + 0.5) for x, y in product((0, 0.25, 0.5), repeat=2)]
    halves = [(0, 0, 0.5, 1), (0.5, 0, 1, 1), (0, 0, 1, 0.5), (0, 0.5, 1, 1)]
    steps = [(n / 3, (n + 1) / 3) for n in range(3)]
    thirds = [(a, 0.15, b, 0.85) if width >= height else (0.15, a, 0.85, b) for a, b in steps]
    return [*quarters, *halves, *thirds]


def find_plates(
    content: bytes, embed: Callable[[bytes], np.ndarray], ranker: AnyRanker, top: int | None
) -> list[Plate]:
    """Plates in reading order. Unless two parts clearly show different dishes, the photo is one plate."""
    picture, size = decode_with_size(content, at_least=DECODED_SIDE)
    parts = {WHOLE: content} | {window: _crop(picture, window) for window in windows(*size)}
    with ThreadPoolExecutor(worker_count()) as pool:
        vectors = dict(zip(parts, pool.map(embed, parts.values()), strict=True))
    predictions = {window: ranker.rank(parts[window], vectors[window], 1) for window in parts}
    matches = {window: ranker.best_match(parts[window], vectors[window]) for window in parts}

    found: dict[tuple[str, str | None], Window] = {}
    for window in sorted(parts, key=lambda window: -matches[window]):
        best = predictions[window].ranking[0]
        is_clear = best.score >= MIN_SCORE and matches[window] >= matches[WHOLE] - SLACK
        is_apart = all(_overlap(window, other) <= MAX_OVERLAP for other in found.values())
        if window != WHOLE and is_clear and is_apart:
            # On one menu, "Chicken" under Tacos is not "Chicken" under Soups.
            is_one_menu = predictions[window].scope in ("menu", "restaurant")
            found.setdefault((best.dish.casefold(), best.section if is_one_menu else None), window)
    chosen = sorted(found.values(), key=lambda window: (window[1], window[0])) if len(found) > 1 else [WHOLE]
    return [
        Plate(_in_pixels(window, size), ranker.predict(parts[window], vectors[window], top))
        for window in chosen
    ]


def _in_pixels(window: Window, size: tuple[int, int]) -> tuple[int, int, int, int]:
    left, top, right, bottom = (int(share * side) for share, side in zip(window, size * 2, strict=True))
    return left, top, max(right, left + 1), max(bottom, top + 1)


def _crop(picture: Image.Image, window: Window) -> bytes:
    file = io.BytesIO()
    picture.crop(_in_pixels(window, picture.size)).save(file, "BMP")
    return file.getvalue()


def _overlap(a: Window, b: Window) -> float:
    width, height = (max(0, min(a[n + 2], b[n + 2]) - max(a[n], b[n])) for n in (0, 1))
    return width * height / min((w[2] - w[0]) * (w[3] - w[1]) for w in (a, b))
