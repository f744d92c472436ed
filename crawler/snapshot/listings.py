"""Which dish each of a restaurant's menu entries and photos belongs to, where one name is several dishes."""

from collections import defaultdict

import pandas as pd

from crawler.names import clean_name, name_key
from crawler.records import listing_key
from crawler.snapshot.same_name import Listing, distinctions
from menuset.console import say

NAME = ["restaurant_id", "raw_name"]
PLACE = ["menu", "section", "own_id"]


def tell_apart(listings: pd.DataFrame, photos: pd.DataFrame, undivided: list[tuple[str, str]]) -> pd.Series:
    """Each listing's distinction, which is null unless its name is several dishes.

    `undivided` gets the name and the crawl of those that have to stay one.
    """
    found = pd.Series(None, listings.index, dtype="str")
    rows = _repeated_names(listings)
    photos = photos.merge(rows[NAME].drop_duplicates())
    shown: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for *place, photo_id in photos[[*NAME, "listing", "photo_id"]].to_numpy():
        shown[tuple(place)].add(photo_id)
    # Crawls of format 1 do not say which entry shows a photo, so such a name stays the one dish that it was.
    unplaced = set(map(tuple, photos.loc[photos["is_unplaced"], NAME].to_numpy()))

    groups = defaultdict(list)
    for row in rows.astype(object).fillna("").itertuples():
        groups[row.restaurant_id, row.name_key].append(row)
    apart: dict[int, str] = {}
    for group in groups.values():
        listed = [
            Listing(
                *(row.raw_name, row.crawl, row.menu, row.section, row.own_id),
                frozenset(filter(None, [row.description.casefold()])),
                frozenset(filter(None, [row.price])),
                frozenset(shown.get((row.restaurant_id, row.raw_name, row.listing), ())),
            )
            for row in group
        ]
        if not any(labels := distinctions(listed)):
            continue
        if any((row.restaurant_id, row.raw_name) in unplaced for row in group):
            undivided.append((group[0].raw_name, group[0].crawl))
        else:
            apart.update(zip((row.Index for row in group), labels, strict=True))
    return found.fillna(pd.Series(apart, dtype="str"))


def mention_undivided(undivided: list[tuple[str, str]]) -> None:
    if undivided:
        name, crawl = min(undivided)
        say(
            f"{len(undivided):,} names, such as {name!r}, stand for several dishes. To tell "
            f"their photos apart, import {crawl} again, or crawl it with --refresh."
        )


def _repeated_names(listings: pd.DataFrame) -> pd.DataFrame:
    """The listings whose name, in any spelling, stands at several places in its restaurant."""
    places = listings[["restaurant_id", *PLACE]].drop_duplicates()["restaurant_id"]
    rows = listings[listings["restaurant_id"].isin(places[places.duplicated()].unique().tolist())]
    keys = {name: name_key(clean_name(name)) for name in rows["raw_name"].unique()}
    rows = rows.assign(name_key=rows["raw_name"].map(keys))
    rows = _with_listing_keys(rows[rows.duplicated(["restaurant_id", "name_key"], keep=False)])
    return rows[rows.groupby(["restaurant_id", "name_key"])["listing"].transform("nunique") > 1]


def _with_listing_keys(listings: pd.DataFrame) -> pd.DataFrame:
    keys = [listing_key(*place) for place in listings[PLACE].fillna("").to_numpy()]
    return listings.assign(listing=pd.array(keys, "str"))


def with_dish_ids(photos: pd.DataFrame, listings: pd.DataFrame) -> pd.DataFrame:
    """A photo that no one entry shows is filed under every dish of its name, for dedupe to find ambiguous."""
    photos = photos.astype({"listing": "str"})
    apart = _with_listing_keys(listings[listings["distinction"].notna()])
    placed = photos.merge(apart[[*NAME, "listing", "dish_id"]].drop_duplicates(), "left")
    by_name = placed[placed["dish_id"].isna()].drop(columns="dish_id")
    by_name = by_name.merge(listings[[*NAME, "dish_id"]].drop_duplicates(), "left")
    return pd.concat([placed[placed["dish_id"].notna()], by_name], ignore_index=True)
