"""How the search for candidates grows, on random codes with planted copies.

Usage: python benchmarks/candidates.py codes PHOTOS FOLDER
       python benchmarks/candidates.py cache PHOTOS FOLDER

`codes` runs the search across names alone, and makes the codes as they are read. `cache` first writes them
as cached features, and runs all that `dedupe` does before it compares pixels, with ten photos to a name.
Both work in a temporary folder inside FOLDER, and need 2 and 6 KB a photo there.

One photo in 20 has a copy, which keeps a third of its codes, with a tenth of their bits flipped.
"""

import hashlib
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa

from curation.duplicates.candidates import candidate_pairs
from menuset.workspace import Workspace

KEYPOINTS, KEPT, FLIPS = 160, 160 // 3, 0.1


class Planted:
    """Photo `count // 2 + n` is a copy of photo `n`, for every tenth `n`."""

    def __init__(self, workspace: Workspace, count: int) -> None:
        self.workspace, self.half = workspace, count // 2
        self.counts, self.starts = np.full(count, KEYPOINTS), np.arange(count)
        self.originals = np.arange(0, self.half, 10)
        random = np.random.default_rng(0)
        self.hashes = random.integers(0, 2**64, count, np.uint64)
        flips = (random.random((KEPT, 64), np.float32) < FLIPS for _ in self.originals)
        self.noise = np.fromiter((np.packbits(bits).view("u8") for bits in flips), (np.uint64, KEPT))

    def codes(self, photos: np.ndarray) -> np.ndarray:
        codes = _random_codes(photos)
        originals = photos - self.half
        is_copy = (originals >= 0) & (originals < self.half) & (originals % 10 == 0)
        originals = originals[is_copy]
        codes[is_copy, :KEPT] = _random_codes(originals)[:, :KEPT] ^ self.noise[originals // 10]
        return codes.ravel()

    def report(self, pairs: np.ndarray) -> None:
        pairs = np.unique(np.sort(pairs), axis=0)
        found = np.isin(self.originals, pairs[pairs[:, 1] - pairs[:, 0] == self.half, 0])
        others = len(pairs) - found.sum()
        print(f"{found.mean():.2%} of {len(found):,} copies found, and {others:,} other pairs")


def _random_codes(photos: np.ndarray) -> np.ndarray:
    """SplitMix64, which gives any place of its sequence at once."""
    codes = photos.astype(np.uint64)[:, None] * KEYPOINTS + np.arange(1, KEYPOINTS + 1, dtype=np.uint64)
    for factor, shift in ((0x9E3779B97F4A7C15, 30), (0xBF58476D1CE4E5B9, 27), (0x94D049BB133111EB, 31)):
        codes *= np.uint64(factor)
        codes ^= codes >> shift
    return codes


def photo_id(photo: int) -> str:
    return hashlib.sha256(str(photo).encode()).hexdigest()


def write_cache(planted: Planted) -> None:
    from curation.duplicates.features import FEATURES, KEYPOINT
    from menuset.compute.cache_files import KEY, write_results

    folder = planted.workspace.own_cache / FEATURES.folder_name
    for number, photos in enumerate(np.array_split(planted.starts, len(planted.starts) // 100)):
        keypoints = np.zeros((len(photos), KEYPOINTS), KEYPOINT)
        keypoints["code"] = planted.codes(photos).reshape(-1, KEYPOINTS)
        columns = {"phash": planted.hashes[photos], "keypoints": [row.tobytes() for row in keypoints]}
        table = pa.table(columns, FEATURES.schema).add_column(0, KEY, [list(map(photo_id, photos))])
        write_results(table, folder / f"{number}.parquet")


def search_cache(planted: Planted) -> np.ndarray:
    import pandas as pd

    from curation.duplicates.feature_store import features_of
    from curation.duplicates.matching import _candidates
    from menuset.compute.keys import positions_in

    photos = pd.DataFrame({"photo_id": map(photo_id, planted.starts), "name_key": planted.starts // 10})
    with features_of(planted.workspace, photos["photo_id"]) as features:
        pairs = _candidates(photos, features, (), ())
    return positions_in(features.ids, photos["photo_id"]).argsort()[pairs]


def measure(mode: str, count: int, folder: Path) -> None:
    from harness import timed

    with tempfile.TemporaryDirectory(dir=folder) as root:
        timed("curate", "init", ".", cwd=Path(root))
        if mode == "cache":
            write_cache(Planted(Workspace(root), count))
        before = os.times()
        cost = timed(sys.executable, Path(__file__).resolve(), f"run-{mode}", count, cwd=Path(root))
        after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{count:,} photos: {cpu:.1f} CPU s, {cost}; {cost.output.splitlines()[-1]}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["codes" | "cache" as mode, count, folder]:
            measure(mode, int(count), Path(folder).resolve())
        case ["run-codes", count]:
            planted = Planted(Workspace(), int(count))
            planted.report(candidate_pairs(planted.hashes, planted))
        case ["run-cache", count]:
            planted = Planted(Workspace(), int(count))
            planted.report(search_cache(planted))
        case _:
            sys.exit(__doc__)
