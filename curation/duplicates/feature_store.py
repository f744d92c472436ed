"""The features of all the photos that are compared."""

from collections.abc import Collection

import numpy as np

from curation.duplicates.features import FEATURES, KEYPOINT
from curation.photos.mapping import map_photos
from menuset.workspace import Workspace


class Features:
    """Of many photos, in the order of their ids."""

    def __init__(self, workspace: Workspace, photo_ids: Collection[str]) -> None:
        self.workspace = workspace
        table = map_photos(workspace, FEATURES, photo_ids)
        self.ids: list[str] = table["photo_id"].to_pylist()
        self.hashes: np.ndarray = table["phash"].to_numpy()
        self.keypoints = [np.frombuffer(found.as_buffer(), KEYPOINT) for found in table["keypoints"]]
        self.codes = [keypoints["code"] for keypoints in self.keypoints]
