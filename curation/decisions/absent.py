"""Pictures that a decision holds on to, though the tables no longer have them."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from crawler.store.crawl import all_crawls
from curation.duplicates.hamming_search import close_pairs
from curation.params import ImagesParams
from curation.photos.inspection import inspections
from menuset.workspace import Workspace

# Of 64 bits. A resized or recompressed copy is this near, and a crop or a mirror image is not.
SAME_HASH_DISTANCE = 4
# Smaller pictures are compared only where images.min_side lets them in.
SHORTEST_SIDE = 64
# Up to this many comparisons, every pair of hashes is compared.
MOST_COMPARISONS = 10**9


def still_held(workspace: Workspace, photo_ids: Collection[str]) -> set[str]:
    """Those that a crawl holds and that decode, and so can be compared pixel by pixel."""
    held = {
        photo_id
        for crawl in (all_crawls(workspace) if photo_ids else ())
        for photo_id, _ in crawl.places_of(photo_ids)
    }
    found = (
        inspections(workspace, held).select(["photo_id", "reason", "width", "height"]).to_pylist()
        if held
        else []
    )
    side = min(SHORTEST_SIDE, workspace.params("images", ImagesParams).min_side)
    return {p["photo_id"] for p in found if p["reason"] is None and min(p["width"], p["height"]) >= side}


def alike_by_hash(sought: Mapping[str, str], hashes: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Pairs of a sought photo and one of the others. A hash is all that is left of a photo without bytes."""
    if not sought or not hashes:
        return
    ids = [*sought, *hashes]
    codes = np.array([int(code, 16) for code in (*sought.values(), *hashes.values())], np.uint64)
    if len(sought) * len(hashes) > MOST_COMPARISONS:
        pairs = np.sort(close_pairs(codes, SAME_HASH_DISTANCE), axis=1).tolist()
        yield from ((ids[first], ids[second]) for first, second in pairs if first < len(sought) <= second)
        return
    for position, photo_id in enumerate(sought):
        close = np.bitwise_count(codes[len(sought) :] ^ codes[position]) <= SAME_HASH_DISTANCE
        yield from ((photo_id, ids[len(sought) + other]) for other in np.flatnonzero(close))
