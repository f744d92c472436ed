"""The name, price and photos of one object in a site's JSON, told by its keys."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from crawler.extract.schema_org import text
from crawler.names.currencies import meanings
from crawler.names.prices import parse_price

PRICE_WORDS = "price|pricing|preis|prix|precio|prezzo|prijs|pre[cç]o|pris|cena|harga|fiyat|cost|valor"
LANGUAGE = r"(?:_[a-z]{2}(?:_[a-z]{2})?)?"
OWNER = r"(?:(?:menu_?)?(?:item|dish|product|food|meal|display|category|section|group|menu)_?)?"
# Each field's keys, in snake case. The earlier pattern wins.
KEYS = {
    "name": (
        rf"{OWNER}(?:name|nom|nome|nombre|naam|navn|namn|nazwa|nazev|nama){LANGUAGE}",
        rf"{OWNER}(?:title|titel|titre|titulo|titolo){LANGUAGE}",
        r"label|dish|item|product|plat|plato|prato|piatto|gericht",
    ),
    "description": (
        rf"{OWNER}(?:short_)?(?:desc\w*|beschreibung|omschrijving|opis){LANGUAGE}",
        r"ingredient\w*|details?|body_html|subtitle|summary|text",
    ),
    "price": (
        r"(?:formatted|display)_price|price_(?:formatted|display|text|string)",
        rf"(?:{PRICE_WORDS})",
        rf"(?:{OWNER}|base_|unit_|regular_|current_|selling_|sale_|default_|min_|starting_)(?:{PRICE_WORDS})[es]?"
        r"(?:_(?:in_)?(?:cents|info|money|range|value|amount|min|[a-z]{3}|small|regular|s))?\d?",
        r"variants|variations|sizes|portions",
    ),
    "photos": (
        rf"(?:{OWNER}|main_|featured_|cover_|hero_|primary_|large_)"
        r"(?:image[mn]?|img|photo|picture|pic|foto|bild|immagine|gambar|media)s?_?(?:urls?|src|path|link)?",
        r"thumb(?:nail)?_?(?:url)?|cover|src",
    ),
    "section": (
        r"(?:menu_)?(?:cat|categor[a-z]*|kategor[a-z]*|section|group|course)(?:_(?:name|title|ids?))?",
        r"product_type",
    ),
    "currency": (r"(?:price_)?currency(?:_(?:code|iso|symbol))?",),
}
AMOUNT_KEYS = re.compile(r"formatted\w*|display_string|(?:unit_|cent_)?amount|value|cents|min\w*|fractional")
IN_CENTS = re.compile(r"cents?(?![a-z])|unit_amount|fractional|money")
URL_KEYS = ("original", "xl", "large", "url", "src", "source_url", "secure_url", "raw", "medium")
LANGUAGE_KEY = re.compile(r"[a-z]{2}([-_][A-Za-z]{2})?")
MAX_DEPTH = 4


@dataclass(frozen=True)
class Price:
    amount: float
    currency: str | None = None
    is_bare_integer: bool = False  # Which may count cents.


@lru_cache(maxsize=4096)
def snake_case(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", key).lower()


@lru_cache(maxsize=4096)
def _ranked_keys(field: str, keys: tuple[str, ...]) -> list[str]:
    return [key for pattern in KEYS[field] for key in keys if re.fullmatch(pattern, snake_case(key))]


def values_of(thing: dict[str, Any], field: str) -> Iterator[tuple[str, Any]]:
    """The keys and values that may be the field, the likeliest first."""
    return ((key, thing[key]) for key in _ranked_keys(field, tuple(thing)) if thing[key])


def has_field(thing: dict[str, Any], field: str) -> bool:
    """Even if it is empty."""
    return bool(_ranked_keys(field, tuple(thing)))


def words_of(thing: dict[str, Any], field: str, language: str = "") -> str | None:
    """A field's text. Of its translations, the one in `language`, or else the first."""
    if not has_field(thing, field) and "translations" not in thing and language not in thing:
        return None
    found = sorted(values_of(thing, field), key=lambda pair: not snake_case(pair[0]).endswith(f"_{language}"))
    translated = _in_language(thing.get("translations") or thing.get(language), language)
    if not found and isinstance(translated, dict):
        found = list(values_of(translated, field))
    values = (_in_language(value, language) for _, value in found)
    return next(filter(None, (text(value) for value in values if isinstance(value, str))), None)


def currency_of(thing: dict[str, Any]) -> str | None:
    """Only a real one: a page's translations have this key too, as in `"currency": "{{value}} {{sign}}"`."""
    written = words_of(thing, "currency")
    return written if written and meanings(written) else None


def _in_language(value: Any, language: str) -> Any:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(value)
    if isinstance(value, list):
        return next(
            (each for each in value if isinstance(each, dict) and language in each.values()), value[0]
        )
    if isinstance(value, dict) and value and all(map(LANGUAGE_KEY.fullmatch, value)):
        filled = [key for key in value if value[key]] or list(value)
        return value[next((key for key in filled if key[:2] == language), filled[0])]
    return value.get("rendered", value) if isinstance(value, dict) else value


def price_of(thing: dict[str, Any], depth: int = 0) -> Price | None:
    prices = (_price(key, value, depth) for key, value in values_of(thing, "price"))
    return _in_currency_of(thing, next(filter(None, prices), None))


def _price(key: str, value: Any, depth: int) -> Price | None:
    """Of several sizes, the first."""
    if depth > MAX_DEPTH or isinstance(value, bool):
        return None
    if isinstance(value, list):
        return next(filter(None, (_price(key, each, depth + 1) for each in value[:3])), None)
    if isinstance(value, dict):
        return _nested_price(key, value, depth + 1)
    if key.lower().endswith("range"):  # A restaurant's "$10-20".
        return None
    if re.fullmatch(r"\d{1,9}(\.\d{1,2}|\.\d{4,})?", written := str(value)) or isinstance(value, float):
        in_cents = IN_CENTS.search(snake_case(key)) and written.isdigit()
        amount = round(float(written) / (100 if in_cents else 1), 3)
        return Price(amount, None, written.isdigit() and not in_cents) if 0 < amount < 1e9 else None
    # A sentence or an id is no price, though it holds a number.
    is_short = len(written) <= 40 and re.match(r"\D{0,12}\d[\d.,]*(?![a-f]*\d|[a-f]+-)", written)
    parsed, currency = (
        parse_price(written) if is_short and re.search(PRICE_WORDS, key, re.I) else (None, None)
    )
    return Price(parsed, currency) if parsed else None


def _nested_price(key: str, value: dict[str, Any], depth: int) -> Price | None:
    if price := price_of(value, depth):
        return price
    if not re.search(rf"{PRICE_WORDS}|sizes", key, re.I):
        return None
    amounts = [inner for inner in value if AMOUNT_KEYS.fullmatch(snake_case(inner))]
    sizes = [inner for inner in value if not re.search(r"id$|^_|type|tax", snake_case(inner))]
    prices = (_price(f"{key}_{inner}_price", value[inner], depth) for inner in amounts or sizes)
    price = next(filter(None, prices), None)
    return _in_currency_of(value, price)


def _in_currency_of(thing: dict[str, Any], price: Price | None) -> Price | None:
    if not price:
        return None
    currency = price.currency or currency_of(thing)
    # WooCommerce and others say how many of an amount's digits are decimals.
    decimals = thing.get("currency_minor_unit", thing.get("fractionDigits", thing.get("decimalPlaces")))
    if price.is_bare_integer and decimals in (0, 2, 3):
        return Price(price.amount / 10**decimals, currency)
    return Price(price.amount, currency, price.is_bare_integer)


def photo_of(thing: dict[str, Any], depth: int = 0) -> str | None:
    return next(filter(None, (_address(value, depth) for _, value in values_of(thing, "photos"))), None)


def _address(value: Any, depth: int) -> str | None:
    if isinstance(value, str):
        return value if re.match(r"(https?:)?/|\S.*\.\w{3,4}(\?|$)", value) else None
    if depth > MAX_DEPTH or not value or not isinstance(value, dict | list):
        return None
    if isinstance(value, list):
        return _address(value[0], depth + 1)
    found = (_address(value.get(key), depth + 1) for key in URL_KEYS)
    return next(filter(None, found), None) or photo_of(value, depth + 1)
