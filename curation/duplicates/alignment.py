"""Laying one photo over another by their keypoints."""

import cv2
import numpy as np

MAX_DISTANCE = 14
MIN_INLIERS = 6


def align(first: np.ndarray, second: np.ndarray) -> np.ndarray | None:
    """The turn, scale, shift and perhaps mirroring that takes the first photo's keypoints to the second's."""
    if min(len(first), len(second)) < MIN_INLIERS:
        return None
    distances = np.bitwise_count(first["code"][:, None] ^ second["code"])
    nearest, own = distances.argmin(axis=1), np.arange(len(first))
    good = (distances.argmin(axis=0)[nearest] == own) & (distances[own, nearest] <= MAX_DISTANCE)
    first, second = first[good], second[nearest[good]]
    best, most = None, MIN_INLIERS - 1
    for mirrored in (False, True):
        chosen = (first["flipped"] != second["flipped"]) == mirrored
        if chosen.sum() <= most:
            continue
        side = -1 if mirrored else 1
        source, target = _positions(first[chosen]) * (side, 1), _positions(second[chosen])
        transform, inliers = cv2.estimateAffinePartial2D(
            source, target, ransacReprojThreshold=3, maxIters=300
        )
        if transform is not None and inliers.sum() > most and 0.3 < np.hypot(*transform[0, :2]) < 3.3:
            best, most = transform * (side, 1, 1), int(inliers.sum())
    return best


def _positions(keypoints: np.ndarray) -> np.ndarray:
    return np.stack([keypoints["x"], keypoints["y"]], axis=1) / 4
