"""`crawl openmenu`: one restaurant in the OpenMenu Format."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring
from w3lib.encoding import html_body_declared_encoding

from crawler.extract.markup import collapse_spaces
from crawler.fetching.options import FetchOptions
from crawler.imports.importer import supersede
from crawler.imports.linked_photos import fetch_linked
from crawler.imports.numbers import decimal_mark, named_currency, read_currency, read_point, read_price
from crawler.imports.sameness import ListedDishes
from crawler.names.code_pages import require_western_words
from crawler.records import Dish, Photo, Record, Restaurant
from crawler.store.writer import CrawlWriter
from crawler.tasks import Task, photo_task
from crawler.urls import without_credentials
from menuset.errors import UserError
from menuset.files.s3 import read_start
from menuset.files.text import TextFile, text_file

MAX_BYTES = 20 << 20
ADDRESS = ("address_1", "address_2", "city_town", "state_province", "postal_code", "country")
SIZES = ("zoom", "full", "thumbnail")  # Of one picture, the largest first.


def read_openmenu(
    path: Path, name: str | None = None, encoding: str | None = None, currency: str | None = None
) -> list[Record | Task]:
    root, currency = _parse(file := _text_file(path, encoding)), read_currency(currency)
    try:
        restaurant = _restaurant(root, name, path.stem)
        results = list(_dishes(root, restaurant.key, currency))
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    if not results:
        raise UserError(f"{path} lists no menu items")
    if file.is_encoding_assumed:
        require_western_words((each.name for each in results if isinstance(each, Dish)), str(path))
    return [restaurant, *results]


def contents_of(results: list[Record | Task]) -> ListedDishes:
    restaurant = next(each for each in results if isinstance(each, Restaurant))
    return ListedDishes(
        ((restaurant, each) for each in results if isinstance(each, Dish)),
        (each.source for each in results if isinstance(each, Photo)),
    )


def import_openmenu(
    crawl: CrawlWriter, path: Path, results: list[Record | Task], options: FetchOptions
) -> None:
    supersede(crawl, path, results)
    # The restaurant wrote this file, so its hosts do not count as named by the user.
    fetch_linked(crawl, options)


def _text_file(path: Path, encoding: str | None) -> TextFile:
    """Text that is valid UTF-8 is that, whatever its template declares."""
    content = read_start(path, MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES >> 20} MB, the limit for an OpenMenu file")
    declared = html_body_declared_encoding(content.lstrip())
    is_believed = declared and not declared.startswith("utf") and not TextFile(path, "utf-8").decodes()
    return text_file(path, encoding or (declared if is_believed else None))


def _parse(file: TextFile) -> Element:
    path = file.path
    try:
        with file.open() as text:
            root = fromstring(text.read().lstrip())
    except DefusedXmlException as error:
        raise UserError(f"{path} declares XML entities, which are refused; write their text out") from error
    except ParseError as error:
        raise UserError(f"{path} is not well-formed XML: {error}") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "omf":
        raise UserError(f"{path} is not an OpenMenu file: it starts with <{root.tag}>, not <omf>")
    return root


def _text(element: Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else collapse_spaces("".join(found.itertext())) or ""


def _enabled(element: Element, path: str) -> list[Element]:
    return [
        found for found in element.iterfind(path) if found.get("disabled") not in ("1", "true", "disabled")
    ]


def _restaurant(root: Element, name: str | None, file_name: str) -> Restaurant:
    def info(tag: str) -> str:
        return _text(root, f"restaurant_info/{tag}")

    name = name or info("restaurant_name") or file_name
    address = ", ".join(filter(None, map(info, ADDRESS)))
    latitude, longitude = read_point(info("latitude"), info("longitude")) or (None, None)
    # Files made from one template share its uuid, so the name is part of the key.
    key = f"openmenu:{root.get('uuid') or address}:{Restaurant.named(name).key}"
    return Restaurant(key, name, latitude, longitude, address or None, info("website_url") or None)


def _dishes(root: Element, restaurant: str, currency: str | None) -> Iterator[Record | Task]:
    mark = decimal_mark(map(_price, root.iterfind("menus/menu/menu_groups/menu_group/menu_items/menu_item")))
    for menu in _enabled(root, "menus/menu"):
        for group in _enabled(menu, "menu_groups/menu_group"):
            for item in _enabled(group, "menu_items/menu_item"):
                if not (name := _text(item, "menu_item_name")):
                    continue
                price, symbol = read_price(_price(item), mark, menu.get("currency_symbol") or currency)
                symbol = named_currency(menu.get("currency_symbol") or symbol, currency)
                dish = Dish(
                    restaurant,
                    name,
                    menu.get("name") or None,
                    group.get("name") or None,
                    _text(item, "menu_item_description") or None,
                    price,
                    None if price is None else symbol,
                )
                yield dish
                for url in _photo_urls(item):
                    yield (task := photo_task(url))
                    yield Photo(
                        restaurant,
                        name,
                        task.key,
                        without_credentials(url),
                        listing=dish.listing,
                        label_source="user",
                    )


def _price(item: Element) -> str:
    return _text(item, "menu_item_price") or _text(item, "menu_item_sizes/*/menu_item_size_price")


def _photo_urls(item: Element) -> list[str]:
    by_size: dict[str, list[str]] = {size: [] for size in SIZES}
    for image in item.iterfind("menu_item_image_urls/menu_item_image_url"):
        if url := _text(image, "."):
            by_size.get(image.get("type", "").lower(), by_size["full"]).append(url)
    return next(filter(None, by_size.values()), [])
