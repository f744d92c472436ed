"""Which pictures are taken down. Their copies must go too, or one would take the original's place."""

from collections import defaultdict

import pandas as pd

from crawler import paths
from crawler.names import clean_name, name_key
from crawler.store import all_crawls
from curation.duplicates.likeness import Likeness
from curation.duplicates.pictures import Pictures
from curation.inspection import inspections
from curation.overrides import Overrides


def taken_down_photos() -> set[str]:
    """The ids of those that a crawl holds and that decode, whether or not the snapshot still lists them."""
    if not (listed := Overrides.read().ids("takedown")):
        return set()
    snapshot = pd.read_parquet(paths.SNAPSHOT / "photos.parquet", columns=["photo_id", "source"])
    listed |= set(snapshot["photo_id"][snapshot["source"].isin(list(listed))])
    held = {photo_id for crawl in all_crawls() for photo_id, _ in crawl.places() if photo_id in listed}
    found = inspections(held).select(["photo_id", "reason"]).to_pylist()
    return {photo["photo_id"] for photo in found if photo["reason"] is None}


def with_copies(taken: set[str], pictures: Pictures) -> set[str]:
    """The photos and all that match them, however indirectly, but for other dishes' look-alikes."""
    if not taken:
        return set()
    groups = set(map(pictures.group, taken))
    rows = pd.read_parquet(
        paths.SNAPSHOT / "photos.parquet", columns=["photo_id", "restaurant_id", "raw_name"]
    )
    rows = rows[rows["photo_id"].map(pictures.group).isin(groups)].dropna()
    members, restaurants, names = defaultdict(set), defaultdict(set), defaultdict(set)
    for photo, restaurant, name in rows.itertuples(index=False):
        members[pictures.group(photo)].add(pictures.picture(photo))
        restaurants[pictures.picture(photo)].add(restaurant)
        names[pictures.picture(photo)].add(name_key(clean_name(name)))
    gone: set[str] = set()
    for photo in taken:
        own = pictures.picture(photo)
        # Pixels alone cannot tell another topping from a sticker, so the menu has to say so too.
        other_dishes = {
            picture
            for picture in members[pictures.group(photo)]
            if restaurants[picture] & restaurants[own] and not names[picture] & names[own]
        }
        gone |= _reached(photo, pictures, other_dishes)
    return gone


def _reached(start: str, pictures: Pictures, other_dishes: set[str]) -> set[str]:
    """Nearest first, so that a look-alike is spared before a crop that hides the difference leads to it."""
    reached, waiting, spared = {start}, [start], set()
    for photo in waiting:
        matches = {other: found for other, found in pictures.matches(photo).items() if other not in reached}
        alike = {pictures.picture(other) for other, found in matches.items() if found == Likeness.LOOK_ALIKE}
        copied = {
            pictures.picture(other)
            for other in (photo, *matches)
            if matches.get(other) != Likeness.LOOK_ALIKE
        }
        spared |= (alike - copied) & other_dishes
        for other in sorted(matches):
            if matches[other] == Likeness.WHOLE or pictures.picture(other) not in spared:
                reached.add(other)
                waiting.append(other)
    return reached
