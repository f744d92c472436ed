"""Finding close 64-bit codes among millions. Tables are sorted and read once, so no step is quadratic."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from menuset.compute.cached_map import worker_count

TABLES = 12
# A code meets this many that follow it in its bucket, however many a logo or a placeholder puts there.
WINDOW = 3
# Keys have this many bits more than it takes to number the codes, so chance collisions stay a fixed share.
SPARE_BITS = 4
BLOCK = 1 << 17  # Fits the processor's cache.
MOST_THREADS = 2  # Each holds a table of all codes.


def close_pairs(codes: np.ndarray, max_distance: int, largest_bucket: int | None = None) -> np.ndarray:
    """Rows of the positions of two close codes that share a key, in a bucket that is not too large."""
    size = len(codes).bit_length()
    low = np.uint64((1 << size) - 1)

    def in_table(table: int) -> np.ndarray:
        entries = _sorted_entries(codes, _key_mask(table, min(size + SPARE_BITS, 64 - size)), low)
        found = [np.empty(0, np.int64)]
        for positions, linked in _buckets(entries, low, largest_bucket):
            members, together = codes[positions], linked
            for gap in range(1, WINDOW + 1):
                close = np.bitwise_count(members[:-gap] ^ members[gap:]) <= max_distance
                (at,) = (together & close).nonzero()
                found.append(positions[at] << 32 | positions[at + gap])
                together = together[:-1] & linked[gap:]
        return np.concatenate(found)

    with ThreadPoolExecutor(min(MOST_THREADS, worker_count())) as pool:
        met = np.concatenate(list((pool.map if len(codes) > BLOCK else map)(in_table, range(TABLES))))
    met.sort()
    is_first = np.ones(len(met), bool)
    np.not_equal(met[1:], met[:-1], out=is_first[1:])
    return halves(met[is_first])


@cache
def _key_mask(table: int, bits: int) -> np.uint64:
    """Some of a code's bits, mostly the low ones: those of the slow waves, which edits change least."""
    order = np.argsort(np.arange(64) + 48 * np.random.RandomState(table).random(64))
    return np.uint64(sum(1 << int(bit) for bit in order[:bits]))


def _sorted_entries(codes: np.ndarray, mask: np.uint64, low: np.uint64) -> np.ndarray:
    """A hash of each key above its code's position: plain numbers sort several times faster than indices."""
    entries = np.arange(len(codes), dtype=np.uint64)
    for start in range(0, len(codes), BLOCK):
        keys = codes[start : start + BLOCK] & mask
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys &= ~low
        entries[start : start + BLOCK] |= keys
    entries.sort()
    return entries


def _buckets(
    entries: np.ndarray, low: np.uint64, largest: int | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Block by block, the positions of codes that share a key, and whether each shares it with the next."""
    start = 0
    while start < len(entries):
        end = int(entries.searchsorted(entries[min(start + BLOCK, len(entries)) - 1] | low, "right"))
        block, start = entries[start:end], end
        keys = block | low
        linked = np.zeros(len(block) + 1, bool)
        np.equal(keys[1:], keys[:-1], out=linked[1:-1])
        is_member = linked[1:] | linked[:-1]
        if largest and not (has_room := keys[largest:] != keys[:-largest]).all():
            for step in range(largest + 1):
                is_member[step : step + len(has_room)] &= has_room
        (at,) = is_member.nonzero()
        yield (block[at] & low).view(np.int64), linked[1:][at[:-1]]


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pairs of positions as single numbers, which sort quickly."""
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)


def halves(pairs: np.ndarray) -> np.ndarray:
    """The reverse of `joined`, as rows. A view, since there can be a hundred million."""
    return pairs.astype("<i8", copy=False).view("<i4").reshape(-1, 2)[:, ::-1]
