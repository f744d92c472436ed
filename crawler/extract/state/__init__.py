"""Menus held as JSON, found by their shape: like objects, each with a name and a price."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from crawler.extract.combining import without_stand_ins
from crawler.extract.pictures import photo_urls
from crawler.extract.state.fields import (
    Price,
    currency_of,
    has_field,
    photo_of,
    price_of,
    snake_case,
    values_of,
    words_of,
)
from crawler.extract.state.food import are_dishes
from crawler.names.currencies import code_of
from crawler.records import MenuItem

# Lists of priced things that are not the menu, by their key or their GraphQL type.
NOT_DISHES = re.compile(
    r"(?<![a-z])(modifi[a-z]+|options?|variants?|variations?|sizes?|add_?ons?|choices?|customi[sz]ations?"
    r"|cart|basket|shipping|fees?|rooms?|plans?|tickets?|gift_?cards?|coupons?|reviews?|restaurants|zones?)$"
    r"|^(modifier|option|add_?on|topping|extra)_"
)
DISH_LISTS = ("items", "dishes", "products")
GENERIC_KEYS = re.compile(
    r"(menu_?)?(items?|dishes|products?|data|list|results?|entries|nodes?|edges|menus?)|.*\d.*"
)
MIN_DISHES = 3
# No menu's usual dish costs this much in these currencies, so such whole numbers count cents.
DEAR_CURRENCIES = {"USD", "EUR", "GBP", "CHF", "CAD", "AUD", "NZD", "SGD"}
MIN_USUAL_CENTS = 200


@dataclass(frozen=True)
class _Entry:
    thing: dict[str, Any]
    name: str
    price: Price | None
    section: str | None
    key: str  # Under which it stands.


@dataclass
class _State:
    lists: dict[tuple[str, ...], list[_Entry]] = field(default_factory=lambda: defaultdict(list))
    names: dict[str, str] = field(default_factory=dict)  # Of whatever has no price, by its id.
    holders: dict[str, str] = field(default_factory=dict)  # The name of what lists an id, by that id.
    currency: str | None = None


def items_in_json(values: Iterable[Any], base: str, language: str = "") -> list[MenuItem]:
    """The dishes in parsed JSON values. Of a name's translations, the one in `language` is taken."""
    state = _survey(list(values), language)
    items: dict[tuple[str, float | None], MenuItem] = {}
    for entries in state.lists.values():
        found = list(_items(entries, state, base, language))
        if len({item.name for item in found if item.price}) >= MIN_DISHES and are_dishes(found):
            for item in found:
                items.setdefault((item.name, item.price), item)
    return without_stand_ins(list(items.values()))


def _survey(values: list[Any], language: str) -> _State:
    state = _State()
    seen: set[int] = set()
    pending: list[tuple[Any, str, str | None]] = [(values, "", None)]
    while pending:
        value, key, section = pending.pop()
        if not isinstance(value, dict | list) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, list):
            pending.extend((inner, key, section) for inner in reversed(value))
            continue
        if NOT_DISHES.search(snake_case(str(value.get("__typename", "")))):
            continue
        name = words_of(value, "name", language)
        state.currency = state.currency or currency_of(value)
        holds_dishes = any(isinstance(value.get(inner), list) and value[inner] for inner in DISH_LISTS)
        if name and not holds_dishes and (entry := _entry(value, name, section, key)):
            state.lists[_shape(value)].append(entry)
            continue
        name = name or (words_of(value, "section", language) if holds_dishes else None)
        if name:
            _note_ids(state, value, name, key)
        section = name if name and _lists_objects(value) else section
        pending.extend(
            (inner, inner_key, section)
            for inner_key, inner in reversed(value.items())
            if isinstance(inner, dict | list) and not _lists_other_things(inner_key, inner)
        )
    return state


def _shape(thing: dict[str, Any]) -> tuple[str, ...]:
    """Equal for like objects, whichever optional keys they have."""
    return str(thing.get("__typename")), next((key for key, _ in values_of(thing, "name")), "")


def _entry(thing: dict[str, Any], name: str, section: str | None, key: str) -> _Entry | None:
    price = price_of(thing)
    # A dish may leave its price empty. So may a section or the restaurant, but they hold further objects.
    is_flat = not (_lists_objects(thing) or any(isinstance(value, dict) for value in thing.values()))
    is_unpriced = is_flat and has_field(thing, "price")
    return _Entry(thing, name, price, section or _named_by(key), key) if price or is_unpriced else None


def _lists_objects(thing: dict[str, Any]) -> bool:
    return any(
        isinstance(value, list) and isinstance(next(iter(value), None), dict) for value in thing.values()
    )


def _lists_other_things(key: str, value: dict[str, Any] | list[Any]) -> bool:
    # A single object under such a key is a setting or one restaurant, which may well hold the menu.
    holds_many = isinstance(value, list) or all(isinstance(inner, dict | list) for inner in value.values())
    holds_menu = isinstance(value, list) and key == "restaurants" and len(value) == 1
    return holds_many and not holds_menu and bool(NOT_DISHES.search(snake_case(key)))


def _named_by(key: str) -> str | None:
    """The section in `{"Starters": [...]}`."""
    is_code = GENERIC_KEYS.fullmatch(snake_case(key)) or re.search("[a-z][A-Z]|[_:]", key)
    return None if is_code else key or None


def _note_ids(state: _State, thing: dict[str, Any], name: str, key: str) -> None:
    state.names.update(dict.fromkeys(_ids(thing, key), name))
    for inner_key, members in thing.items():
        if isinstance(members, list) and re.search("item|product|dish", inner_key, re.I):
            references = (each.get("__ref") if isinstance(each, dict) else each for each in members)
            state.holders.update((str(reference), name) for reference in references if reference)


def _ids(thing: dict[str, Any], key: str) -> list[str]:
    return [key, *(str(thing[name]) for name in ("id", "_id", "guid", "uuid") if name in thing)]


def _items(entries: list[_Entry], state: _State, base: str, language: str) -> Iterator[MenuItem]:
    prices = [entry.price for entry in entries if entry.price]
    currency = next((price.currency for price in prices if price.currency), state.currency)
    # Shopify counts hundredths of any currency.
    is_shopify = all("handle" in entry.thing for entry in entries)
    is_whole = bool(prices) and all(price.is_bare_integer for price in prices)
    amounts = [price.amount for price in prices]
    unit = 100 if is_whole and (is_shopify or _are_cents(amounts, code_of(currency))) else 1
    for entry in entries:
        yield MenuItem(
            entry.name,
            None,
            _section(entry, state, language),
            words_of(entry.thing, "description", language),
            entry.price.amount / unit if entry.price else None,
            (entry.price.currency or currency) if entry.price else None,
            photo_urls([photo_of(entry.thing)], base),
        )


def _section(entry: _Entry, state: _State, language: str) -> str | None:
    for key, value in values_of(entry.thing, "section"):
        first = value[0] if isinstance(value, list) else value
        if isinstance(first, dict):
            name = words_of(first, "name", language) or state.names.get(str(first.get("__ref")))
        else:
            is_id = isinstance(first, int) or re.search("ids?$", key, re.I)
            name = state.names.get(str(first)) or (None if is_id else str(first))
        if name:
            return name
    listed_in = (state.holders.get(own) for own in _ids(entry.thing, entry.key))
    return next(filter(None, listed_in), entry.section)


def _are_cents(amounts: list[float], currency: str | None) -> bool:
    if median(amounts) < MIN_USUAL_CENTS:
        return False
    if currency:
        return currency in DEAR_CURRENCIES
    # Yen, forints and tenge are seldom priced at 1295.
    return median(amounts) >= 500 and 4 * sum(amount % 100 in (25, 75, 95) for amount in amounts) >= len(
        amounts
    )
