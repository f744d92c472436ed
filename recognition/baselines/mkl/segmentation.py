"""Hierarchical segmentation of a test photo, to keep the part where food is expected."""

import cv2
import numpy as np
from skimage import color, filters, graph, segmentation

SIDE = 64
BASINS = 64
# Regions merge, weakest boundary first, until every boundary is this strong in CIELAB units.
BOUNDARY = 6.0


def food_mask(picture: np.ndarray) -> np.ndarray:
    """The regions that lie mostly inside the ellipse that the frame holds."""
    lab = color.rgb2lab(cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA))
    edges = np.linalg.norm([filters.sobel(lab[..., band]) for band in range(3)], axis=0)
    basins = segmentation.watershed(edges, BASINS)
    regions = graph.merge_hierarchical(
        basins,
        graph.rag_boundary(basins, edges),
        BOUNDARY,
        rag_copy=False,
        in_place_merge=True,
        merge_func=lambda *_: None,
        weight_func=_joined_boundary,
    )
    central = np.hypot(*(np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2)) < SIDE / 2
    kept = 2 * np.bincount(regions.ravel(), central.ravel()) > np.bincount(regions.ravel())
    # Widened, because corners lie on a region's outline.
    mask = cv2.dilate(kept[regions].astype(np.uint8), np.ones((3, 3), np.uint8))
    return cv2.resize(mask, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST).astype(bool)


def points_on_food(picture: np.ndarray, points: np.ndarray) -> np.ndarray:
    """All the points, if none is on food."""
    x, y = np.clip(points[:, :2].astype(int), 0, np.array(picture.shape[1::-1]) - 1).T
    on_food = food_mask(picture)[y, x]
    return points[on_food] if on_food.any() else points


def _joined_boundary(regions: graph.RAG, first: int, second: int, neighbour: int) -> dict[str, float]:
    parts = [regions[each][neighbour] for each in (first, second) if neighbour in regions[each]]
    length = sum(part["count"] for part in parts)
    return {"count": length, "weight": sum(part["count"] * part["weight"] for part in parts) / length}
