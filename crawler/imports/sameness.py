"""Whether data from a new place is an earlier import again, by how much of that import it holds."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, Protocol

from crawler.records import Dish, Restaurant
from crawler.store.crawl import Crawl
from crawler.store.queries import photos_of, records_of, whole_import_keys

WHOLE = ""  # Stands for the key of a restaurant that is named after its import, and so changes with it.


class Sign(Enum):
    """What two imports have in common, the surest first."""

    PHOTOS_OF_RESTAURANTS = auto()
    PHOTOS = auto()
    DISHES_OF_RESTAURANTS = auto()
    DISHES = auto()
    DISHES_WITH_OTHER_PHOTOS = auto()  # As the train and test tables of one dataset have.


class Origin(Enum):
    """Where the earlier import came from."""

    BESIDE = auto()  # The same folder and name, as another kind of file.
    MOVED = auto()  # The same name, at a place where it is no more.
    RENAMED = auto()  # Another name, at a place where it is no more.
    COPIED = auto()  # The same name, at a place where it may still be.
    OTHER = auto()


NEVER = math.inf
# The share of an earlier import that the new one must hold to replace it, for each `Origin` in order.
NEEDED = {
    Sign.PHOTOS_OF_RESTAURANTS: (0.25, 0.25, 0.5, 0.5, NEVER),
    Sign.PHOTOS: (0.25, 0.25, 0.5, NEVER, NEVER),
    Sign.DISHES_OF_RESTAURANTS: (0.25, 0.25, 0.75, 0.75, NEVER),
    Sign.DISHES: (0.25, 0.5, 0.9, NEVER, NEVER),
    Sign.DISHES_WITH_OTHER_PHOTOS: (0.25, NEVER, NEVER, NEVER, NEVER),
}
DOUBTFUL = 0.25  # From this share on, an import that is kept is mentioned.


@dataclass(frozen=True)
class Overlap:
    share: float
    sign: Sign

    @property
    def is_doubtful(self) -> bool:
        return self.share >= DOUBTFUL and self.sign is not Sign.DISHES_WITH_OTHER_PHOTOS

    def is_enough(self, origin: Origin) -> bool:
        return self.share >= NEEDED[self.sign][list(Origin).index(origin)]


class Contents(Protocol):
    def overlap(self, crawl: Crawl, task: str) -> Overlap: ...


class ListedDishes:
    """A table or a menu file. It is read only if there is an import to compare it with.

    `photos` has the URL of each photo that is linked, and the id of each other.
    """

    def __init__(self, listed: Iterable[tuple[Restaurant, Dish]], photos: Iterable[str | None]) -> None:
        self.listed, self.photos = listed, photos

    @cached_property
    def _photo_marks(self) -> set[int]:
        return set(map(hash, filter(None, self.photos)))

    @cached_property
    def _marks(self) -> tuple[set[int], dict[str, set[str]]]:
        """Hashes, since a table can have millions of dishes; and each restaurant's places."""
        dishes, places = set(), defaultdict[str, set[str]](set)
        for restaurant, dish in self.listed:
            key = WHOLE if restaurant.is_whole_import else restaurant.key
            dishes.add(hash((key, dish.name.casefold())))
            places[key].update(_place(vars(restaurant)))
        return dishes, dict(places)

    def overlap(self, crawl: Crawl, task: str) -> Overlap:
        dishes, places = self._marks
        whole = whole_import_keys(crawl, task)
        earlier = defaultdict[str, set[str]](set)
        for record in records_of(crawl, task, Restaurant):
            earlier[WHOLE if record["key"] in whole else record["key"]].update(_place(record))
        # Another branch of a chain has its name and its dishes.
        elsewhere = {key for key, at in earlier.items() if at and places.get(key) and not at & places[key]}
        shared = total = 0
        for record in records_of(crawl, task, Dish):
            key = WHOLE if record["restaurant"] in whole else record["restaurant"]
            shared += key not in elsewhere and hash((key, record["name"].casefold())) in dishes
            total += 1
        share, sign = shared / max(total, 1), Sign.DISHES if whole else Sign.DISHES_OF_RESTAURANTS
        if total and not shared:  # An import of untagged photos alone is known by those.
            return Overlap(0, sign)
        kept = [
            hash(source if "://" in source else photo_id) in self._photo_marks
            for _, source, _, photo_id in photos_of(crawl, task)
        ]
        if not kept or 2 * len(kept) < total:  # A few photos say little about the rest.
            return Overlap(share, sign)
        if sum(kept) < DOUBTFUL * len(kept):
            return Overlap(share, Sign.DISHES_WITH_OTHER_PHOTOS)
        return Overlap(sum(kept) / len(kept), Sign.PHOTOS if whole else sign)


def _place(restaurant: dict[str, Any]) -> Iterator[str]:
    if restaurant["address"]:
        yield restaurant["address"].casefold()
    if None not in (point := (restaurant["latitude"], restaurant["longitude"])):
        yield "{:.3f},{:.3f}".format(*point)


@dataclass(frozen=True)
class FiledPhoto:
    restaurant: Restaurant
    size: int
    read_id: Callable[[], str | None]


class FiledPhotos:
    """A folder or an archive. Only files of a size that the earlier import has are read."""

    def __init__(self, photos: Iterable[FiledPhoto]) -> None:
        self.photos = photos

    @cached_property
    def _by_size(self) -> dict[tuple[str, int], list[FiledPhoto]]:
        found = defaultdict(list)
        for photo in self.photos:
            key = WHOLE if photo.restaurant.is_whole_import else photo.restaurant.key
            found[key, photo.size].append(photo)
        return dict(found)

    def overlap(self, crawl: Crawl, task: str) -> Overlap:
        whole = whole_import_keys(crawl, task)
        earlier = {
            (WHOLE if key in whole else key, size, photo_id)
            for key, _, size, photo_id in photos_of(crawl, task)
            if size is not None
        }
        alike = {(key, size) for key, size, _ in earlier} & self._by_size.keys()
        files = [(*mark, photo) for mark in alike for photo in self._by_size[mark]]
        if len(files) < DOUBTFUL * len(earlier):
            return Overlap(0, Sign.PHOTOS)
        shared = earlier & {(key, size, photo.read_id()) for key, size, photo in files}
        names = {r["name"] for r in records_of(crawl, task, Restaurant) if r["key"] in whole}
        # Two restaurants of a chain can show the same photos, so under another name they count for less.
        is_renamed = any(key == WHOLE and photo.restaurant.name not in names for key, _, photo in files)
        sign = Sign.PHOTOS if is_renamed else Sign.PHOTOS_OF_RESTAURANTS
        return Overlap(len(shared) / max(len(earlier), 1), sign)
