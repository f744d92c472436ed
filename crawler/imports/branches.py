"""Telling a chain's branches apart by their coordinates."""

import math
from collections.abc import Iterable
from itertools import takewhile

from crawler.imports.numbers import Place

SAME_BRANCH_DEGREES = 0.002  # About 220 m: more than two geocoders disagree about one door.


def branches(places: Iterable[Place]) -> dict[Place, Place]:
    """For each place of one name, the place that stands for its branch, whatever their order."""
    found: list[Place] = []
    branch_of = {}
    for place in sorted(set(places)):
        branch_of[place] = _nearby(place, found) or place
        if branch_of[place] == place:
            found.append(place)
    return branch_of


def _nearby(place: Place, further_south: list[Place]) -> Place | None:
    north, east = place
    shrink = math.cos(math.radians(north))
    for other in takewhile(lambda other: north - other[0] <= SAME_BRANCH_DEGREES, reversed(further_south)):
        if math.hypot(north - other[0], (east - other[1]) * shrink) <= SAME_BRANCH_DEGREES:
            return other
    return None
