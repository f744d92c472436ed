"""The copies of a picture that is taken down. They must go too, or one would take its place."""

from collections import defaultdict

import pandas as pd

from crawler.names import clean_name, name_key
from curation.duplicates.likeness import Likeness
from curation.duplicates.pictures import Pictures
from menuset.tables import map_distinct
from menuset.workspace import Workspace


def copies_of(workspace: Workspace, taken: set[str], pictures: Pictures) -> dict[str, set[str]]:
    """Each photo and all that match it, however indirectly, but for other dishes' look-alikes."""
    groups = set(map(pictures.group, taken))
    rows = pd.read_parquet(
        workspace.snapshot / "photos.parquet", columns=["photo_id", "restaurant_id", "raw_name"]
    )
    rows = rows[map_distinct(rows["photo_id"], pictures.group).isin(groups)].dropna()
    members, restaurants, names = defaultdict(set), defaultdict(set), defaultdict(set)
    for photo, restaurant, name in rows.itertuples(index=False):
        members[pictures.group(photo)].add(pictures.picture(photo))
        restaurants[pictures.picture(photo)].add(restaurant)
        names[pictures.picture(photo)].add(name_key(clean_name(name)))
    found = {}
    for photo in taken:
        own = pictures.picture(photo)
        # Pixels alone cannot tell another topping from a sticker, so the menu has to say so too.
        other_dishes = {
            picture
            for picture in members[pictures.group(photo)]
            if restaurants[picture] & restaurants[own] and not names[picture] & names[own]
        }
        found[photo] = _reached(photo, pictures, other_dishes)
    return found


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
