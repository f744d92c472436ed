"""A business page, read from the Apollo (GraphQL) cache that it embeds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup

from crawler.names.menu_names import is_of_a_scene
from crawler.names.prices import parse_price
from crawler.records import MenuItem
from crawler.sources.yelp.common import (
    GalleryPhoto,
    PageChangedError,
    dig,
    embedded_json,
    original_photo_url,
    trimmed,
    yelp_photo_id,
    yelp_soup,
)

MENU_ITEM_LINK = re.compile(r"/menu/[^/?#]+/(?:item/)?([^/?#]+)")
NO_FOOD_TABS = ("inside", "interior", "outside", "exterior", "menu")
MAP_CENTER = re.compile(r"[?&;]center=(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?)")


@dataclass(frozen=True)
class BusinessPage:
    yelp_id: str
    alias: str
    name: str | None
    latitude: float | None
    longitude: float | None
    address: str | None
    website: str | None
    menu_url: str | None
    popular_dishes: list[MenuItem]
    photos: list[GalleryPhoto]


class ApolloCache:
    """Entities by key. A field's name may carry its arguments, and its value may refer to an entity."""

    def __init__(self, soup: BeautifulSoup) -> None:
        script = soup.select_one("script[data-apollo-state]")
        self.entities = embedded_json(script) if script else {}

    def resolve(self, value: Any) -> Any:
        key = dig(value, "__ref")
        return self.entities.get(key) if isinstance(key, str) else value

    def get(self, value: Any, *names: str) -> Any:
        """Follow a path of field names, whatever their arguments."""
        for name in names:
            value = self.resolve(value)
            fields = value.items() if isinstance(value, dict) else ()
            value = next((found for key, found in fields if found and key.partition("(")[0] == name), None)
        return self.resolve(value)

    def keys_of(self, kind: str) -> list[str]:
        return [key for key in self.entities if key.startswith(f"{kind}:")]

    def business_key(self) -> str | None:
        """The page's own business: the one it queried, or else the one it knows most about."""
        queried = self.get(self.entities, "ROOT_QUERY", "business")
        named = [key for key in self.keys_of("Business") if trimmed(dig(self.entities, key, "alias"))]
        return max(
            named, key=lambda key: (self.entities[key] is queried, len(self.entities[key])), default=None
        )


def is_business_page(content: bytes) -> bool:
    """Yelp answers with this page when asked for the menu of a business that has none."""
    return ApolloCache(yelp_soup(content)).business_key() is not None


def parse_business(content: bytes) -> BusinessPage:
    soup = yelp_soup(content)
    cache = ApolloCache(soup)
    if (key := cache.business_key()) is None:
        raise PageChangedError("the business page describes no business")
    business = cache.entities[key]
    latitude, longitude = _coordinates(business, soup)
    address_lines = str(cache.get(business, "location", "address", "formatted") or "").splitlines()
    return BusinessPage(
        yelp_id=key.removeprefix("Business:"),
        alias=business["alias"].strip(),
        name=trimmed(business.get("name")),
        latitude=latitude,
        longitude=longitude,
        address=", ".join(dict.fromkeys(filter(None, map(trimmed, address_lines)))) or None,
        website=trimmed(cache.get(business, "externalResources", "website", "url")),
        menu_url=trimmed(cache.get(business, "yelpMenu", "url")),
        popular_dishes=_popular_dishes(cache),
        photos=_photos(cache, key),
    )


def popular_dish_slugs(content: bytes) -> dict[str, str]:
    """For each popular dish that the page links to a menu item, that item's name in URLs."""
    soup = yelp_soup(content)
    links = (MENU_ITEM_LINK.search(str(link["href"])) for link in soup.select("a[href*='/menu/']"))
    linked = {unquote(link[1]) for link in links if link}
    slugs = {name: trimmed(entity.get("identifier")) for name, entity in _popular_entities(ApolloCache(soup))}
    return {name: slug for name, slug in slugs.items() if slug and slug in linked}


def food_photos(content: bytes) -> list[GalleryPhoto]:
    """The business's photos, but for those that a tab, Yelp's keywords or a caption shows to be no food."""
    cache = ApolloCache(yelp_soup(content))
    others = [
        photo
        for tab in _nested(cache.entities)
        if dig(tab, "__typename") == "BusinessPhotoTab"
        and any(str(tab.get(field)).lower() in NO_FOOD_TABS for field in ("alias", "label"))
        for photo in cache.get(tab, "photos") or ()
    ]
    for key in cache.keys_of("BusinessPhoto"):
        keywords = cache.get(cache.entities[key], "metadata", "keywords")
        if isinstance(keywords, list) and "food" not in keywords:
            others.append(cache.entities[key])
    ids = {yelp_photo_id(_photo_url(cache, photo) or "") for photo in others}
    return [
        photo
        for photo in _photos(cache, cache.business_key() or "")
        if yelp_photo_id(photo.url) not in ids and not is_of_a_scene(photo.caption or "")
    ]


def _nested(value: Any) -> Iterator[Any]:
    """The value and everything inside it, in order, without following references."""
    pending = [value]
    while pending:
        yield (value := pending.pop())
        if isinstance(value, dict | list):
            pending.extend(reversed(value.values() if isinstance(value, dict) else value))


def _coordinates(business: dict[str, Any], soup: BeautifulSoup) -> tuple[float | None, float | None]:
    images = [image["src"] for image in soup.select("img[src*='center=']")]
    for value in _nested([business, images]):
        if isinstance(value, str) and (match := MAP_CENTER.search(unquote(value))):
            return float(match[1]), float(match[2])
    return None, None


def _photo_url(cache: ApolloCache, photo: Any) -> str | None:
    sizes = cache.get(photo, "photoUrl") or cache.get(photo, "url")
    return next(filter(None, map(original_photo_url, _nested(sizes))), None)


def _popular_entities(cache: ApolloCache) -> Iterator[tuple[str, dict[str, Any]]]:
    for value in _nested(cache.get(cache.entities, "ROOT_QUERY", "popularX")):
        entity = cache.resolve(value)
        if name := trimmed(dig(entity, "displayName")):
            yield name, entity


def _popular_dishes(cache: ApolloCache) -> list[MenuItem]:
    dishes: dict[str, MenuItem] = {}
    for name, entity in _popular_entities(cache):
        price, currency = parse_price(trimmed(entity.get("priceString")))
        url = _photo_url(cache, cache.get(entity, "primaryPhoto"))
        dish = MenuItem(name, price=price, currency=currency, photo_urls=(url,) if url else ())
        dishes.setdefault(trimmed(entity.get("identifier")) or name, dish)
    return list(dishes.values())


def _photos(cache: ApolloCache, business_key: str) -> list[GalleryPhoto]:
    others = [cache.entities[key] for key in cache.keys_of("Business") if key != business_key]
    foreign = {value for value in _nested(others) if isinstance(value, str)}
    photos: dict[str | None, GalleryPhoto] = {}
    for key in cache.keys_of("BusinessPhoto"):
        photo = cache.entities[key]
        owner = dig(photo, "business", "__ref")
        is_own = owner == business_key if owner else key not in foreign
        if is_own and (url := _photo_url(cache, photo)):
            # One photo can be cached under two keys, only one of them with its caption.
            known = photos.get(yelp_photo_id(url))
            if known is None or known.caption is None:
                photos[yelp_photo_id(url)] = GalleryPhoto(url, trimmed(dig(photo, "caption")))
    return list(photos.values())
