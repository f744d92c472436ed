"""Covering a region with the circles that the Places API searches."""

import math

from crawler.regions.gazetteer import towns
from crawler.regions.geo import BoundingBox, distance_m
from crawler.regions.typed import LARGE_TOWN, Region

MAX_RADIUS = 40_000
TILE_SIDE = 56_000  # Metres. The largest square in such a circle, with a little to spare.


def search_radius(tile: BoundingBox) -> int:
    return min(math.ceil(tile.radius_m) + 1, MAX_RADIUS)


def first_tiles(region: Region) -> list[BoundingBox]:
    """The largest tiles that may be searched. The most populous come first, since a day's quota is small."""
    own = [t for t in towns(LARGE_TOWN) if region.contains(t.latitude, t.longitude, t.state)]

    def population(tile: BoundingBox) -> int:
        return sum(town.population for town in own if tile.contains(town.latitude, town.longitude))

    return sorted((tile for box in region.boxes for tile in _grid(box)), key=population, reverse=True)


def _grid(box: BoundingBox) -> list[BoundingBox]:
    widest = max(box.south, min(box.north, 0))
    height = distance_m(box.south, 0, box.north, 0)
    width = distance_m(widest, 0, widest, 1) * (box.east - box.west)
    return box.grid(math.ceil(height / TILE_SIDE), math.ceil(width / TILE_SIDE))
