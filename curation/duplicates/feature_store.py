"""The features of all the photos that are compared. Their keypoints wait on disk."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

import numpy as np

from crawler.store.locator import crawl_shards
from curation.duplicates.features import FEATURES, KEYPOINT
from curation.photos.mapping import run_shards
from menuset.compute.cached_map import cached_parts
from menuset.compute.keys import sorted_keys
from menuset.compute.partitions import scratch_file
from menuset.workspace import Workspace


class Features:
    """A photo is known by its position among the sorted `ids`."""

    def __init__(self, workspace: Workspace, photo_ids: Iterable[str], file: IO[bytes]) -> None:
        self.workspace, self._file = workspace, file
        self.ids = sorted_keys(photo_ids)
        self.hashes = np.zeros(len(self.ids), np.uint64)
        self.counts = np.zeros(len(self.ids), np.int64)
        self.starts = np.zeros(len(self.ids), np.int64)
        shards, run = partial(crawl_shards, workspace), partial(run_shards, workspace)
        for photos, table in cached_parts(workspace.cache, FEATURES, self.ids, shards, run):
            keypoints = table["keypoints"].to_pylist()
            sizes = np.array(list(map(len, keypoints)), np.int64)
            self.hashes[photos] = table["phash"].to_numpy()
            self.counts[photos] = sizes // KEYPOINT.itemsize
            self.starts[photos] = file.tell() + sizes.cumsum() - sizes
            file.write(b"".join(keypoints))
        file.flush()

    def keypoints(self, photos: np.ndarray) -> np.ndarray:
        """Of one photo after another."""
        sizes, starts = (self.counts[photos] * KEYPOINT.itemsize).tolist(), self.starts[photos].tolist()
        # Not a memory map, whose pages would all count as this process's memory.
        read = partial(os.pread, self._file.fileno())
        return np.frombuffer(b"".join(map(read, sizes, starts)), KEYPOINT)

    def codes(self, photos: np.ndarray) -> np.ndarray:
        return self.keypoints(photos)["code"].copy()


@contextmanager
def features_of(workspace: Workspace, photo_ids: Iterable[str]) -> Iterator[Features]:
    with scratch_file(workspace.datasets) as file:
        yield Features(workspace, photo_ids, file)
