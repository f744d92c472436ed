"""Giving each dish the price of an ordinary single serving, from among its entries on the menus."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from statistics import median
from typing import NamedTuple

import pandas as pd

from crawler.names.serving_words import HEADCOUNT, Serving, serving_of
from curation.dishes.currencies import iso_currencies
from curation.stages.batch import Batch

# Multiples of a dish's lowest price: what needs no word to be several servings, and what confirms a word.
SURELY_LARGE, LARGE_BY_WORD = 3.0, 1.5
# Below this multiple of the restaurant's usual price, a catering entry is a single serving.
CATERING_SINGLE = 2.0
# A price this many times below both the dish's other one and the restaurant's cheap dishes is a misreading.
STRAY = 5.0
DETAILS = ["section", "description", "price", "currency"]


class MenuEntry(NamedTuple):
    """What is missing is empty, and a missing price is NaN."""

    restaurant_id: str
    dish_id: str
    name: str
    position: float
    section: str
    description: str
    price: float
    currency: str

    @property
    def serving(self) -> Serving:
        return max(serving_of(self.name), serving_of(self.section))

    @property
    def listing(self) -> tuple[str, str, str]:
        return self.name, self.section, self.currency


def settle_prices(batch: Batch) -> None:
    menus, dishes = batch.menus, batch.dishes
    columns = ["restaurant_id", "price", "currency"]
    both = pd.concat([menus[columns], dishes[columns]], keys=["menus", "dishes"])
    codes = iso_currencies(both.reset_index(drop=True), batch.restaurants).array
    menus["currency"], dishes["currency"] = codes[: len(menus)], codes[len(menus) :]

    own = {dish.dish_id: dish for dish in _entries(dishes.assign(name="", position=math.inf))}
    changes: dict[str, MenuEntry] = {}
    for _, entries in groupby(_entries(_of_doubtful_restaurants(menus)), lambda entry: entry.restaurant_id):
        changes.update(_settle_restaurant(list(entries), own))
    changed = pd.DataFrame(list(changes.values()), list(changes), list(MenuEntry._fields))
    rows = dishes["dish_id"].isin(changed.index)
    for column in DETAILS:
        values = dishes["dish_id"].map(changed[column].mask(changed[column] == ""))
        dishes[column] = dishes[column].mask(rows, values.astype(dishes[column].dtype))


def _of_doubtful_restaurants(menus: pd.DataFrame) -> pd.DataFrame:
    """Where each dish is listed once, under no special name, there is nothing to choose."""
    labels = pd.concat([menus["name"], menus["section"]]).dropna().unique()
    catering = [label for label in labels if serving_of(label) == Serving.CATERING]
    doubtful = menus.duplicated("dish_id") | menus["name"].isin(catering) | menus["section"].isin(catering)
    return menus[menus["restaurant_id"].isin(menus["restaurant_id"][doubtful])].sort_values("restaurant_id")


def _entries(rows: pd.DataFrame) -> Iterator[MenuEntry]:
    rows = rows.reindex(columns=list(MenuEntry._fields)).astype(object)
    rows = rows.fillna({**dict.fromkeys(MenuEntry._fields, ""), "price": math.nan, "position": 0})
    return map(MenuEntry._make, rows.itertuples(index=False, name=None))


def _settle_restaurant(
    entries: list[MenuEntry], own: dict[str, MenuEntry]
) -> Iterator[tuple[str, MenuEntry]]:
    listed = defaultdict(list)
    for entry in entries:
        listed[entry.dish_id].append(entry)
    levels = PriceLevels(listed)
    for dish_id, choices in listed.items():
        dish = own[dish_id]
        # A snapshot's menus may leave out the entry from a page that does not name its menu.
        if dish.price > 0 and all(dish.price != entry.price for entry in choices):
            choices = [*choices, dish._replace(description="")]
        yield dish_id, _settle_dish(dish, choices, levels)


class PriceLevels:
    """What one restaurant's dishes usually cost, and what those of each of its sections do."""

    def __init__(self, listed: dict[str, list[MenuEntry]]) -> None:
        lowest, sections = defaultdict(list), defaultdict(list)
        self.currencies: Counter[str] = Counter()
        self.menu_sizes: Counter[str] = Counter()
        for entries in listed.values():
            priced = [entry for entry in entries if entry.price > 0]
            for entry in priced:
                sections[entry.listing].append(entry.price)
                self.currencies[entry.currency] += 1
                self.menu_sizes[entry.name] += 1
            if plain := [entry for entry in priced if entry.serving in (Serving.ORDINARY, Serving.LARGE)]:
                cheapest = min(plain, key=lambda entry: (entry.price, entry.currency))
                lowest[cheapest.currency].append(cheapest.price)
        self.usual = {currency: median(prices) for currency, prices in lowest.items()}
        self.cheap = {currency: sorted(prices)[len(prices) // 4] for currency, prices in lowest.items()}
        self.of_section = {listing: median(prices) for listing, prices in sections.items()}

    def oddness(self, entry: MenuEntry) -> float:
        """How far the prices of the entry's section lie from the restaurant's usual one."""
        level = self.of_section.get(entry.listing, entry.price)
        return abs(math.log(level / self.usual.get(entry.currency, level)))


def _settle_dish(dish: MenuEntry, entries: list[MenuEntry], levels: PriceLevels) -> MenuEntry:
    dearest = max((e.price for e in entries if e.price > 0 and e.serving == Serving.ORDINARY), default=0)
    entries = [e for e in entries if not STRAY * e.price < min(dearest, levels.cheap.get(e.currency, 0))]
    servings = _servings(entries)
    nearest = min(servings)
    kept = [entry for entry, serving in zip(entries, servings, strict=True) if serving == nearest]
    best = _likeliest(kept, levels)
    others = [entry for entry in entries if entry not in kept or entry.price >= LARGE_BY_WORD * best.price]
    if nearest == Serving.CATERING and not best.price < CATERING_SINGLE * levels.usual.get(best.currency, 0):
        best = best._replace(price=math.nan)
    section = best.section or next(iter(sorted(e.section for e in kept if e.section and e not in others)), "")
    return best._replace(
        section=section,
        description=best.description or _description(dish, best, others),
        currency="" if math.isnan(best.price) else best.currency,
    )


def _servings(entries: list[MenuEntry]) -> list[Serving]:
    """By words, as far as prices bear them out, and by prices alone."""
    plain = [entry for entry in entries if entry.serving in (Serving.ORDINARY, Serving.LARGE)]
    ordinary = [entry for entry in plain if entry.serving == Serving.ORDINARY]
    is_unpriced = bool(ordinary) and not any(entry.price > 0 for entry in ordinary)
    lowest: dict[str, float] = {}
    for entry in plain:
        if entry.price > 0:
            lowest[entry.currency] = min(entry.price, lowest.get(entry.currency, math.inf))

    def judged(entry: MenuEntry) -> Serving:
        multiple = entry.price / lowest.get(entry.currency, math.inf)
        if entry.serving == Serving.LARGE:
            return Serving.LARGE if is_unpriced or multiple >= LARGE_BY_WORD else Serving.ORDINARY
        return max(entry.serving, Serving.LARGE) if multiple >= SURELY_LARGE else entry.serving

    return list(map(judged, entries))


def _likeliest(entries: list[MenuEntry], levels: PriceLevels) -> MenuEntry:
    if not (priced := [entry for entry in entries if entry.price > 0]):
        return min(entries, key=lambda entry: (math.isnan(entry.price), entry.position, entry.listing))
    least_odd = min(
        priced, key=lambda e: (-levels.currencies[e.currency], levels.oddness(e), e.price, e.currency)
    )
    # Lunch and dinner are both ordinary. The fuller menu is the main one.
    alike = (
        entry
        for entry in priced
        if entry.listing == least_odd.listing
        or (entry.currency == least_odd.currency and 0.8 <= entry.price / least_odd.price <= 1.25)
    )
    return min(alike, key=lambda e: (-levels.menu_sizes[e.name], e.position, e.listing, e.price))


def _description(dish: MenuEntry, best: MenuEntry, others: list[MenuEntry]) -> str:
    """The dish's own, unless it may be that of a serving which was passed over."""

    def is_source(entry: MenuEntry) -> bool:
        if entry.description:
            return entry.description == dish.description
        return entry.price == dish.price != best.price or bool(HEADCOUNT.search(dish.description))

    return "" if any(map(is_source, others)) else dish.description
