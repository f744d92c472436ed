"""Which pairs of photos are worth comparing. Tables are sorted and read once, so no step is quadratic."""

from collections.abc import Iterator

import numpy as np

TABLES = 12
# A code meets this many that follow it in its bucket, however many a logo or a placeholder puts there.
WINDOW = 3
# Keys have this many bits more than it takes to number the codes, so chance meetings stay a fixed share.
SPARE_BITS = 4
MAX_CODE_DISTANCE = 9
MAX_HASH_DISTANCE = 8
MIN_VOTES = 4
MIN_WEIGHT = 2
CANDIDATES_PER_PHOTO = 4
BLOCK = 1 << 22
# A table gives at most this many meetings, and one more for every 48 codes, which bounds the memory.
MEETINGS = 500_000


def candidate_pairs(hashes: np.ndarray, codes: list[np.ndarray], names: np.ndarray) -> np.ndarray:
    """Rows of two photos' positions, the smaller first. `names` numbers each photo's dish name."""
    photos = np.arange(len(hashes), dtype=np.int32)
    counts = np.array([len(found) for found in codes])
    pairs, _, weights = _votes(hashes, photos, MAX_HASH_DISTANCE)
    found = [_strongest(pairs, weights)]
    found.append(_by_keypoints(np.concatenate(codes), photos.repeat(counts)))
    # Most copies share a name. Among so few photos keys are short, and a hard edit is found at any scale.
    order = np.argsort(names, kind="stable").astype(np.int32)
    for group in np.split(order, np.flatnonzero(np.diff(names[order])) + 1):
        if 1 < len(group) < len(photos):
            own = np.concatenate([codes[photo] for photo in group])
            found.append(_by_keypoints(own, group.repeat(counts[group])))
    return _halves(np.unique(np.concatenate(found)))


def _by_keypoints(codes: np.ndarray, owners: np.ndarray) -> np.ndarray:
    pairs, votes, weights = _votes(codes, owners, MAX_CODE_DISTANCE)
    enough = (votes >= MIN_VOTES) & (weights >= MIN_WEIGHT)
    return _strongest(pairs[enough], weights[enough])


def _votes(codes: np.ndarray, owners: np.ndarray, max_distance: int) -> tuple[np.ndarray, ...]:
    """Pairs of photos, how many close codes each has, and what those weigh."""
    size = len(codes).bit_length()
    bits = min(size + SPARE_BITS, 64 - size)
    met = np.empty(0, np.int64)
    for table in range(TABLES):
        close = _close_meetings(codes, owners, _key_mask(table, bits), max_distance)
        met = np.sort(np.concatenate([met, close]))
        met = met[np.diff(met, prepend=-1) != 0]
    ends = _halves(met)
    # A code shares its weight among all that it meets, so a logo's many cannot outvote a copy's few.
    weights = 1 / _crowding(ends)
    pairs, pair_of, votes = np.unique(_joined(*owners[ends].T), return_inverse=True, return_counts=True)
    return pairs, votes, np.bincount(pair_of, weights)


def _close_meetings(codes: np.ndarray, owners: np.ndarray, mask: np.uint64, max_distance: int) -> np.ndarray:
    found = [np.empty(0, np.int64)]
    for first, second in _meetings(codes, mask):
        near = np.bitwise_count(codes[first] ^ codes[second]) <= max_distance
        near &= owners[first] != owners[second]
        found.append(_joined(first[near], second[near]))
    close, most = np.concatenate(found), MEETINGS + len(codes) // 48
    if len(close) <= most:
        return close
    # Common shapes, such as a plate's rim, meet most often and say least.
    ends = _halves(close)
    distances = np.bitwise_count(codes[ends[:, 0]] ^ codes[ends[:, 1]])
    return close[np.lexsort((distances, _crowding(ends)))[:most]]


def _crowding(ends: np.ndarray) -> np.ndarray:
    """For each meeting, how many the busier of its two codes has."""
    return np.bincount(ends.ravel())[ends].max(axis=1)


def _key_mask(table: int, bits: int) -> np.uint64:
    """Some of a code's bits, mostly the low ones: those of the slow waves, which edits change least."""
    order = np.argsort(np.arange(64) + 48 * np.random.RandomState(table).random(64))
    return np.uint64(sum(1 << int(bit) for bit in order[:bits]))


def _meetings(codes: np.ndarray, mask: np.uint64) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The positions of codes that have one key."""
    size = len(codes).bit_length()
    low = np.uint64((1 << size) - 1)
    # A hash of the key above the code's position: plain numbers sort several times faster than indices do.
    entries = codes & mask
    entries *= np.uint64(0x9E3779B97F4A7C15)
    entries &= ~low
    entries |= np.arange(len(codes), dtype=np.uint32)
    entries.sort()
    for start in range(0, len(entries), BLOCK):
        block = entries[start : start + BLOCK + WINDOW]
        at = np.flatnonzero((block[1:] ^ block[:-1]) <= low)
        for gap in range(1, WINDOW + 1):
            at = at[at + gap < len(block)]
            at = at[(block[at] ^ block[at + gap]) <= low]
            yield (block[at] & low).astype(np.int64), (block[at + gap] & low).astype(np.int64)


def _strongest(pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The pairs that are among the heaviest for either of their photos."""
    photos = _halves(pairs).ravel()
    order = np.lexsort((-weights.repeat(2), photos))
    rank = np.arange(len(order)) - np.searchsorted(photos[order], photos[order])
    return pairs[order[rank < CANDIDATES_PER_PHOTO] // 2]


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)


def _halves(pairs: np.ndarray) -> np.ndarray:
    return np.stack([pairs >> 32, pairs & 0xFFFFFFFF], axis=1)
