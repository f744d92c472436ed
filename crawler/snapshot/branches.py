"""Whether two mentions of one name are at one place, or are two branches."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from crawler.names import name_words
from crawler.regions.geo import EARTH_RADIUS_M, Point, distance_m

SAME_PLACE_M = 220  # More than two geocoders disagree about one door.
SHORT_FORMS = dict(
    pair.split(":")
    for pair in re.findall(
        r"\S+",
        "street:st str:st strasse:st saint:st avenue:ave av:ave road:rd boulevard:blvd bd:blvd drive:dr "
        "lane:ln place:pl square:sq court:ct highway:hwy parkway:pkwy suite:ste north:n south:s east:e "
        "west:w and:n with:w",  # `name_words` reads N as "and", and W as "with".
    )
)


class Spot(NamedTuple):
    point: Point | None
    address: str | None

    def is_elsewhere(self, other: "Spot") -> bool:
        """Whether anything says that these are two places."""
        if self.point and other.point and is_far(self.point, other.point):
            return True
        if not (self.address and other.address):
            return False
        if self.point and other.point:
            # So close together, other words are another way to write it. Other numbers are another door.
            return not _nested(_numbers(self.address), _numbers(other.address))
        return not same_address(self.address, other.address)


def is_far(here: Point, there: Point) -> bool:
    return bool(distance_m(*here, *there) > SAME_PLACE_M)


@lru_cache(maxsize=100_000)
def address_words(address: str) -> frozenset[str]:
    words = name_words(re.sub(r"(?i)(?<=\w)(str\b|stra(ss|ß)e\b)|,", r" \g<0> ", address))
    return frozenset(SHORT_FORMS.get(word, word) for word in words)


def same_address(address: str, other: str) -> bool:
    """One may add to the other, as a town or a postcode does."""
    return _nested(address_words(address), address_words(other))


def _numbers(address: str) -> frozenset[str]:
    return frozenset(re.findall(r"\d+", address))


def _nested(some: frozenset[str], others: frozenset[str]) -> bool:
    return some <= others or others <= some


def branches_by_point(points: Iterable[Point]) -> dict[Point, Point]:
    """For each point of one name, the point that stands for its branch, whatever their order."""
    reach = math.degrees(SAME_PLACE_M / EARTH_RADIUS_M)
    found: list[Point] = []
    branch_of = {}
    for point in sorted(set(points)):
        band = takewhile(lambda other: point[0] - other[0] <= reach, reversed(found))  # noqa: B023
        branch_of[point] = next((other for other in band if not is_far(point, other)), point)
        if branch_of[point] == point:
            found.append(point)
    return branch_of


def branches_by_address(addresses: Iterable[str]) -> dict[str, str]:
    """For each address of one name, the fullest way in which it is written, whatever their order."""
    having: defaultdict[str, list[str]] = defaultdict(list)
    branch_of = {}
    for address in sorted(set(addresses), key=lambda text: (-len(address_words(text)), text)):
        words = address_words(address)
        rarest: list[str] = min((having[word] for word in sorted(words)), key=len, default=[])
        fuller = next((other for other in rarest if words <= address_words(other)), None)
        branch_of[address] = fuller or address
        if not fuller:
            for word in words:
                having[word].append(address)
    return branch_of
