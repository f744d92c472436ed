"""Which different files show the same picture."""

from collections.abc import Collection

import faiss
import numpy as np

from curation.inspection import inspections

MAX_HASH_DISTANCE = 6


def find_matches(photo_ids: Collection[str]) -> set[tuple[str, str]]:
    """Pairs of ids, the smaller first."""
    found = inspections(photo_ids)
    ids = found["photo_id"].to_pylist()
    hashes = np.frombuffer(b"".join(found["phash"].to_pylist()), np.uint8).reshape(-1, 8)
    index = faiss.IndexBinaryFlat(64)
    index.add(hashes)
    limits, _, neighbours = index.range_search(hashes, MAX_HASH_DISTANCE + 1)
    queries = np.repeat(np.arange(len(ids)), np.diff(limits.astype(np.int64)))
    return {(ids[a], ids[b]) for a, b in zip(queries, neighbours, strict=True) if a < b}
