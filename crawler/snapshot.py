"""Merging crawls into the snapshot's tables. The result does not depend on the order of fetching."""

import json
from dataclasses import fields
from typing import Any

import pandas as pd

from crawler.records import Dish, Photo, Record, Restaurant
from crawler.store import Crawl
from crawler.tables import Tables, make_id

DEFAULT_MENU = "Menu"


def merge(crawls: list[Crawl]) -> Tables:
    restaurants = _frame(crawls, Restaurant)
    ids = {key: make_id("restaurant", key) for key in restaurants["key"]}
    restaurants["restaurant_id"] = restaurants["key"].map(ids)

    listings = _with_ids(_frame(crawls, Dish).rename(columns={"name": "raw_name"}), ids)
    listings = listings[listings["restaurant_id"].notna()]
    dishes = listings.groupby("dish_id", as_index=False).first()
    return {
        "restaurants": restaurants.groupby("restaurant_id", as_index=False).first(),
        "menus": _menus(listings),
        "dishes": dishes,
        "photos": _photos(crawls, ids, dishes),
    }


def _frame(crawls: list[Crawl], kind: type[Record]) -> pd.DataFrame:
    names = [field.name for field in fields(kind)]
    rows = ([*(_cell(record.get(n)) for n in names), c.name] for c in crawls for record in c.records(kind))
    return pd.DataFrame(rows, columns=[*names, "crawl"], dtype=object)


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        return json.dumps(value, sort_keys=True, ensure_ascii=False) if value else None
    return value


def _with_ids(frame: pd.DataFrame, ids: dict[str, str]) -> pd.DataFrame:
    restaurant_ids = [ids.get(key) for key in frame["restaurant"]]
    dish_ids = [
        r and make_id("dish", r, name) for r, name in zip(restaurant_ids, frame["raw_name"], strict=True)
    ]
    return frame.assign(
        restaurant_id=pd.array(restaurant_ids, dtype="str"), dish_id=pd.array(dish_ids, dtype="str")
    )


def _menus(listings: pd.DataFrame) -> pd.DataFrame:
    on_named_menu = listings["dish_id"].isin(listings.loc[listings["menu"].notna(), "dish_id"])
    menus = listings[listings["menu"].notna() | ~on_named_menu]
    menus = menus.assign(name=menus["menu"].fillna(DEFAULT_MENU))
    menus = menus.drop_duplicates(["name", "section", "dish_id", "price"])
    menus["menu_id"] = [
        make_id("menu", *pair) for pair in zip(menus["restaurant_id"], menus["name"], strict=True)
    ]
    return menus.assign(position=menus.groupby("menu_id").cumcount())


def _photos(crawls: list[Crawl], ids: dict[str, str], dishes: pd.DataFrame) -> pd.DataFrame:
    photos = _with_ids(_frame(crawls, Photo).rename(columns={"dish": "raw_name"}), ids)
    fetched = {crawl.name: crawl.fetched_photos() for crawl in crawls}
    photos["photo_id"] = [
        fetched[c].get(task) for c, task in zip(photos["crawl"], photos["task"], strict=True)
    ]
    # A gallery outlives its dish when a refreshed menu no longer lists it.
    has_dish = photos["dish_id"].isin(dishes["dish_id"]) | (photos["origin"] == "web")
    photos = photos[photos["photo_id"].notna() & has_dish]
    # One fetch that several pages link to is one photo. Two files with the same bytes are left to dedupe.
    same = ["crawl", "task", "dish_id", "raw_name"]
    return photos.groupby(same, as_index=False, dropna=False).first()
