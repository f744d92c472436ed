"""Filing the photos that came without a dish, against their restaurant's whole menu."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

import pandas as pd

from crawler.names import clean_name
from crawler.names.file_names import file_words
from crawler.names.menu_names import MenuNames
from crawler.names.photo_texts import PhotoTexts, dishes_shown

PHOTO = ["restaurant_id", "photo_id"]
Rows = tuple[tuple[str, ...], ...]


def filed_by_captions(
    untagged: pd.DataFrame, tagged: pd.DataFrame, listings: pd.DataFrame, names: Mapping[str, str | None]
) -> pd.DataFrame:
    """The rows of `untagged`, some with a dish. A photo that its restaurant has in `tagged` is left out."""
    untagged = untagged[untagged["restaurant_id"].notna()]
    # These still count towards how often a text repeats.
    has_dish = pd.MultiIndex.from_frame(untagged[PHOTO]).isin(pd.MultiIndex.from_frame(tagged[PHOTO]))
    texts = _by_restaurant(untagged, ["photo_id", "caption", "alt_text", "source"])
    listings = listings[listings["restaurant_id"].isin(list(texts))]
    menus = _by_restaurant(listings, ["raw_name", "section", "menu", "distinction", "dish_id"])
    shown = lru_cache(maxsize=100)(_shown)  # A chain's branches ask the same.
    found = {}
    for restaurant, menu in menus.items():
        ids = {name: dish_id for name, *_, dish_id in menu}
        entries = tuple(entry[:-1] for entry in menu)
        for photo, name in shown(tuple(texts[restaurant]), entries, names[restaurant] or "").items():
            found[restaurant, photo] = (name, ids[name], "caption")
    untagged = untagged[~has_dish]
    rows = [found.get((restaurant, photo), (None,) * 3) for restaurant, photo in untagged[PHOTO].to_numpy()]
    filed = pd.DataFrame(rows, untagged.index, ["raw_name", "dish_id", "label_source"], dtype="str")
    return untagged.assign(**{column: filed[column] for column in filed.columns})


def _by_restaurant(frame: pd.DataFrame, columns: list[str]) -> dict[str, list[tuple[str, ...]]]:
    found = defaultdict(list)
    for restaurant, *row in frame[["restaurant_id", *columns]].fillna("").to_numpy():
        found[restaurant].append(tuple(row))
    return found


def _shown(rows: Rows, entries: Rows, restaurant: str) -> dict[str, str]:
    """The raw name of each photo's dish. A name that stands for several dishes files nothing."""
    photos: defaultdict[str, PhotoTexts] = defaultdict(PhotoTexts)
    for photo, caption, alt_text, source in rows:
        photos[photo].captions.update(filter(None, (caption, alt_text)))
        photos[photo].file_names.update(filter(None, [file_words(source)]))
    raw_names, headings, several = dict[str, str](), defaultdict[str, str](str), set()
    for raw_name, section, menu, distinction in sorted(set(entries)):
        raw_names.setdefault(name := clean_name(raw_name), raw_name)
        headings[name] += f" {section} {menu}"
        several.update([name] if distinction else [])
    found = dishes_shown(photos, MenuNames(raw_names, headings=headings, restaurant=restaurant))
    return {photo: raw_names[name] for photo, name in found.items() if name not in several}
