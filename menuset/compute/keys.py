"""Keys as one sorted array of bytes, where a Python string for each would take several times the memory."""

from collections.abc import Iterable

import numpy as np
from more_itertools import chunked

AT_ONCE = 1 << 16


def as_bytes(keys: Iterable[str]) -> np.ndarray:
    pieces = (np.array([key.encode() for key in piece], "S") for piece in chunked(keys, AT_ONCE))
    return np.concatenate([np.empty(0, "S"), *pieces])


def as_strings(keys: np.ndarray) -> list[str]:
    return [key.decode() for key in keys]


def sorted_keys(keys: Iterable[str]) -> np.ndarray:
    """Each once."""
    found = as_bytes(keys)
    found.sort()
    is_first = np.ones(len(found), bool)
    is_first[1:] = found[1:] != found[:-1]
    return found if is_first.all() else found[is_first]


def positions_in(ordered: np.ndarray, keys: Iterable[str]) -> np.ndarray:
    """Where each key is among the `sorted_keys`, or -1."""
    found = [np.empty(0, np.int64)]
    for piece in map(as_bytes, chunked(keys, AT_ONCE)):
        # With a longer key among these, NumPy would copy all the ordered ones to its width.
        at = ordered.searchsorted(piece.astype(ordered.dtype)).clip(max=len(ordered) - 1)
        found.append(np.where(ordered[at] == piece, at, -1) if len(ordered) else at)
    return np.concatenate(found)
