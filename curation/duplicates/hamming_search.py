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
BLOCK = 1 << 15  # Fits the processor's cache.
TINY = 1 << 14  # Up to here, NumPy's calls cost more than its work, so all tables are made at once.
FEW_CODES = 1 << 17  # Not worth a thread.
MOST_THREADS = 2  # Each holds a table of all codes.


def close_pairs(
    codes: np.ndarray,
    max_distance: int,
    largest_bucket: int | None = None,
    masks: list[np.uint64] | None = None,
    sought: np.ndarray | None = None,
) -> np.ndarray:
    """Rows of the positions of two close codes that share a key, in a bucket that is not too large.

    Each of the `masks` makes a table's keys. With `sought`, each row has a code that it marks.
    """
    size = len(codes).bit_length()
    low = np.uint64((1 << size) - 1)
    # Whoever gives masks has split the work among processes already.
    is_threaded = len(codes) > FEW_CODES and not masks
    masks = masks or [key_mask(table, min(size + SPARE_BITS, 64 - size)) for table in range(TABLES)]
    (few,) = sought.nonzero() if sought is not None and sought.sum() < len(codes) / 4 else (None,)

    def in_table(mask: np.uint64) -> np.ndarray:
        entries = _entries(codes, mask, low)
        if few is not None:
            entries = _near(entries, entries[few])
        entries.sort()
        return close_in(entries)

    def close_in(entries: np.ndarray) -> np.ndarray:
        found = [np.empty(0, np.int64)]
        for positions, linked in _buckets(entries, low, largest_bucket):
            members, together = codes[positions], linked
            for gap in range(1, WINDOW + 1):
                close = np.bitwise_count(members[:-gap] ^ members[gap:]) <= max_distance
                (at,) = (together & close).nonzero()
                found.append(positions[at] << 32 | positions[at + gap])
                together = together[:-1] & linked[gap:]
        return np.concatenate(found)

    if len(codes) <= TINY:
        met = close_in(_all_tables(codes, masks, low))
    else:
        with ThreadPoolExecutor(min(MOST_THREADS, worker_count())) as pool:
            met = np.concatenate(list((pool.map if is_threaded else map)(in_table, masks)))
    met.sort()
    is_first = np.ones(len(met), bool)
    np.not_equal(met[1:], met[:-1], out=is_first[1:])
    pairs = halves(met[is_first])
    return pairs if sought is None else pairs[sought[pairs].any(axis=1)]


@cache
def key_mask(table: int, bits: int, spread: int = 48, always: tuple[int, ...] = ()) -> np.uint64:
    """Some of a code's bits, mostly the low ones: those of the slow waves, which edits change least."""
    ranks = np.arange(64) + spread * np.random.RandomState(table).random(64)
    ranks[list(always)] = -1
    return np.uint64(sum(1 << int(bit) for bit in np.argsort(ranks)[:bits]))


def _hashed(codes: np.ndarray, mask: np.uint64 | np.ndarray) -> np.ndarray:
    keys = codes & mask
    keys *= np.uint64(0x9E3779B97F4A7C15)
    return keys


def _all_tables(codes: np.ndarray, masks: list[np.uint64], low: np.uint64) -> np.ndarray:
    """Their sorted entries, with each table's number in the highest byte."""
    tables = np.arange(len(masks), dtype=np.uint64)[:, None] << 56
    entries = _hashed(codes, np.array(masks)[:, None]) >> 8 & ~low | tables
    entries |= np.arange(len(codes), dtype=np.uint64)
    entries.sort()
    return entries.ravel()


def _entries(codes: np.ndarray, mask: np.uint64, low: np.uint64) -> np.ndarray:
    """A hash of each key above its code's position: plain numbers sort several times faster than indices."""
    entries = np.arange(len(codes), dtype=np.uint64)
    for start in range(0, len(codes), BLOCK):
        keys = _hashed(codes[start : start + BLOCK], mask)
        keys &= ~low
        entries[start : start + BLOCK] |= keys
    return entries


def _near(entries: np.ndarray, few: np.ndarray) -> np.ndarray:
    """All entries that share a key with one of the few, and some others. Far fewer are then sorted."""
    bits = min(len(few).bit_length() + SPARE_BITS, 24)
    is_taken = np.zeros(1 << bits, bool)
    is_taken[few >> 64 - bits] = True
    return entries[is_taken[(entries >> 64 - bits).view(np.int64)]]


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
