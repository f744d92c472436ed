"""Merging crawls into the snapshot's tables. The result does not depend on the order of fetching."""

import json
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import pandas as pd

from crawler.findings.table import findings_table
from crawler.records import DATES, Dish, Photo, Record, Restaurant
from crawler.snapshot.access import access_notes
from crawler.snapshot.dates_seen import with_widest_dates
from crawler.snapshot.filing import RefiledCrawl, refiled
from crawler.snapshot.label_sources import SUREST_FIRST, stored_label_source
from crawler.snapshot.listings import tell_apart, with_dish_ids
from crawler.snapshot.restaurants import Sighting, merge_restaurants
from crawler.snapshot.schemas import RESTAURANTS
from crawler.snapshot.untagged import filed_by_captions
from crawler.store.crawl import Crawl
from crawler.store.queries import tasks_of
from crawler.urls import without_credentials
from menuset.ids import make_id
from menuset.tables import Tables

DEFAULT_MENU = "Menu"


def merge(crawls: list[Crawl], with_findings: bool = False) -> Tables:
    # The oldest crawl names a restaurant, so its id stays when another source finds it too.
    by_age = refiled(sorted(crawls, key=lambda crawl: (crawl.info("created", ""), crawl.name)))
    crawls = [*by_age]
    sightings, days = [], []
    for age, crawl in enumerate(crawls):
        source = crawl.info("source")
        for record in crawl.records(Restaurant):
            days.append((record["key"], record.pop("first_seen"), record.pop("last_seen")))
            sightings.append(Sighting(Restaurant(**record), source, age))
    restaurants, served_by = merge_restaurants(sightings)
    listings = _by_restaurant(_frame(_dishes(crawls), Dish).rename(columns={"name": "raw_name"}), served_by)
    listings = listings[listings["restaurant_id"].notna()].astype({"document": "str", "read_by": "str"})
    photos = _by_restaurant(_fetched_photos(by_age), served_by)
    untagged, photos = photos[photos["raw_name"].isna()], photos[photos["raw_name"].notna()]
    listings["distinction"] = tell_apart(listings, photos)
    ids = listings[["restaurant_id", "raw_name", "distinction"]].fillna("").to_numpy()
    listings["dish_id"] = pd.array(
        [make_id("dish", restaurant, name, *filter(None, [apart])) for restaurant, name, apart in ids], "str"
    )
    # What was written as text says more surely what a dish costs than a picture does.
    surest = listings.sort_values("read_by", key=lambda read_by: read_by == "ocr", kind="stable")
    dishes = with_widest_dates(surest, ["dish_id"]).groupby("dish_id", as_index=False).first()
    return {
        "restaurants": _dated(pd.DataFrame(restaurants, columns=RESTAURANTS.names), days, served_by),
        "menus": _menus(listings),
        "dishes": dishes,
        "photos": _filed(
            photos, untagged, listings, {row["restaurant_id"]: row["name"] for row in restaurants}
        ),
        **({"findings": findings_table(by_age, served_by)} if with_findings else {}),
    }


def _dated(
    restaurants: pd.DataFrame, days: list[tuple[str, str, str]], served_by: dict[str, list[str]]
) -> pd.DataFrame:
    rows = [(restaurant_id, *dates) for key, *dates in days for restaurant_id in served_by[key]]
    seen = with_widest_dates(pd.DataFrame(rows, columns=["restaurant_id", *DATES]), ["restaurant_id"])
    seen = seen.drop_duplicates("restaurant_id").set_index("restaurant_id")
    return restaurants.drop(columns=DATES).join(seen, on="restaurant_id")


def _dishes(crawls: list[Crawl]) -> list[dict[str, Any]]:
    return [record | {"crawl": crawl.name} for crawl in crawls for record in crawl.records(Dish)]


def _photos(crawl: RefiledCrawl) -> Iterator[dict[str, Any]]:
    source = crawl.info("source")
    galleries = {task.key for task, _ in tasks_of(crawl, "gallery", "popular")}
    for task, photo in crawl.records_by_task(Photo):
        label_source = stored_label_source(photo, source, is_in_gallery=task in galleries)
        yield {"alt_text": None} | photo | {"crawl": crawl.name, "label_source": label_source}


def _frame(rows: list[dict[str, Any]], kind: type[Record]) -> pd.DataFrame:
    frame = pd.DataFrame(
        rows, columns=[*(field.name for field in fields(kind)), *DATES, "crawl"], dtype=object
    )
    return frame.assign(extra=frame["extra"].map(_as_json).astype(object))


def _as_json(extra: Any) -> str | None:
    return json.dumps(extra, sort_keys=True, ensure_ascii=False) if extra else None


def _by_restaurant(frame: pd.DataFrame, served_by: dict[str, list[str]]) -> pd.DataFrame:
    """A chain's site has one menu, and each branch gets its own rows for it."""
    owners = [served_by.get(key, [None]) for key in frame["restaurant"]]
    frame = frame.loc[frame.index.repeat([len(ids) for ids in owners])].reset_index(drop=True)
    restaurant_ids = [restaurant_id for ids in owners for restaurant_id in ids]
    return frame.assign(restaurant_id=pd.array(restaurant_ids, dtype="str")).astype({"raw_name": "str"})


def _menus(listings: pd.DataFrame) -> pd.DataFrame:
    # An entry that names no menu counts where it adds a dish, or a price, to those that do.
    entries = listings.sort_values("menu", key=pd.isna, kind="stable")
    repeats = entries.duplicated(["dish_id", "price"]) | (
        entries.duplicated("dish_id") & entries["price"].isna()
    )
    on_named_menu = listings["dish_id"].isin(listings.loc[listings["menu"].notna(), "dish_id"])
    menus = listings[listings["menu"].notna() | ~on_named_menu | ~repeats.reindex(listings.index)]
    menus = menus.assign(name=menus["menu"].fillna(DEFAULT_MENU))
    entry = ["name", "section", "dish_id", "price"]
    menus = with_widest_dates(menus, entry).drop_duplicates(entry)
    menus["menu_id"] = [
        make_id("menu", *pair) for pair in zip(menus["restaurant_id"], menus["name"], strict=True)
    ]
    return menus.assign(position=menus.groupby("menu_id").cumcount())


def _fetched_photos(crawls: list[RefiledCrawl]) -> pd.DataFrame:
    photos = _frame([photo for crawl in crawls for photo in _photos(crawl)], Photo)
    photos = photos.rename(columns={"dish": "raw_name", "split": "given_split"})
    fetched = {crawl.name: crawl.fetched_photos() for crawl in crawls}
    photos["photo_id"] = [
        fetched[c].get(task) for c, task in zip(photos["crawl"], photos["task"], strict=True)
    ]
    photos = photos[photos["photo_id"].notna()]
    photos = photos.assign(access_notes=pd.array(access_notes(photos, [*crawls]), "str"))
    # A table can hold a URL with a password in it.
    return photos.assign(source=photos["source"].map(without_credentials))


def _filed(
    photos: pd.DataFrame, untagged: pd.DataFrame, listings: pd.DataFrame, names: dict[str, str | None]
) -> pd.DataFrame:
    photos = with_dish_ids(photos, listings)
    # A gallery outlives its dish when a refreshed menu no longer lists it.
    photos = photos[photos["dish_id"].notna() | (photos["origin"] == "web")]
    photos = pd.concat([photos, filed_by_captions(untagged, photos, listings, names)], ignore_index=True)
    photos = photos.sort_values("label_source", key=lambda found: found.map(SUREST_FIRST), kind="stable")
    texts = photos[["caption", "alt_text"]].fillna("").to_numpy()
    photos["caption"] = pd.array(
        ["\n".join(dict.fromkeys(filter(None, pair))) or None for pair in texts], "str"
    )
    # One fetch that several pages link to is one photo. Two files with the same bytes are left to dedupe.
    filing = ["task", "photo_id", "dish_id", "raw_name", "given_split", "restaurant_id"]
    return with_widest_dates(photos, filing).groupby(filing, as_index=False, dropna=False).first()
