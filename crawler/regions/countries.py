"""The countries that a position, an address or a domain may be in."""

import re
from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np
from babel import Locale
from babel.core import get_global
from babel.localedata import exists

from crawler.regions.gazetteer import COUNTRIES, COUNTRY_ALIASES, STATES, Town, fold, towns
from crawler.regions.geo import xyz_m
from crawler.urls import host_of, with_scheme

Countries = frozenset[str]

LARGE_TOWN, SMALL_TOWN = 15000, 500
# The gazetteer has towns and no borders, so every town this much beyond the nearest one counts too.
MARGINS_M = {LARGE_TOWN: 50_000, SMALL_TOWN: 4_000}
FARTHEST_TOWN_M = 300_000
# Sold to anyone as a word or an abbreviation.
WORLDWIDE_DOMAINS = re.compile(r"ac|ag|ai|am|cc|cf|co|fm|ga|gg|gq|im|io|la|ly|me|ml|nu|sh|so|st|tk|to|tv|ws")
POSTCODES = {
    "US": re.compile(rf"\b({'|'.join([*STATES, *STATES.values()])}),? \d{{5}}(-\d{{4}})?$"),
    "CA": re.compile(r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d$"),
    "AU": re.compile(r"\b(NSW|VIC|QLD|SA|WA|TAS|NT|ACT),? \d{4}$"),
    "GB": re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}$"),
}


def countries_at(latitude: float, longitude: float) -> Countries:
    """One, or several near a border, or none far out at sea."""
    point = xyz_m(latitude, longitude)
    for population, margin in MARGINS_M.items():
        tree, countries = _town_tree(population)
        nearest = tree.query(point)[0]
        found = frozenset(countries[tree.query_ball_point(point, nearest + margin)].tolist())
        if len(found) == 1 and nearest < MARGINS_M[LARGE_TOWN]:
            break
    return found if nearest < FARTHEST_TOWN_M else frozenset()


@cache
def _town_tree(population: int) -> tuple[Any, np.ndarray]:
    from scipy.spatial import KDTree  # Late, since it would slow the start of every crawl.

    known = towns(population)
    points = xyz_m([town.latitude for town in known], [town.longitude for town in known])
    return KDTree(points), np.array([town.country for town in known])


def countries_in(address: str) -> Countries:
    """By how the address ends: a postcode, a town with its state, or a country."""
    address = address.strip(" .,")
    if found := frozenset(country for country, form in POSTCODES.items() if form.search(address)):
        return found
    parts = [part for part in (fold(re.sub(r"\S*\d\S*", "", p)) for p in re.split("[,\n]", address)) if part]
    if not parts:
        return frozenset()
    same_name = _towns_by_name().get(parts[-2], []) if len(parts) > 1 else []
    if found := frozenset(town.country for town in same_name if parts[-1] in town.qualifiers()):
        return found
    # "Georgia" is a state too.
    return countries_named(parts[-1]) | ({"US"} if parts[-1] in map(fold, STATES.values()) else set())


def countries_named(name: str) -> Countries:
    """In English, or in a language of the country."""
    return frozenset(_country_names().get(fold(name), ()))


@cache
def _towns_by_name() -> dict[str, list[Town]]:
    named = defaultdict(list)
    for town in towns(LARGE_TOWN):
        named[fold(town.name)].append(town)
    return named


@cache
def _country_names() -> dict[str, set[str]]:
    named = defaultdict(set, {"us": {"US"}})
    for code, country in COUNTRIES.items():
        language = get_global("likely_subtags").get(f"und_{code}", "en").partition("_")[0]
        own = Locale(language).territories.get(code, "") if exists(language) else ""
        for name in filter(None, (country["name"], country["iso3"], own, *COUNTRY_ALIASES.get(code, ()))):
            named[fold(name)].add(code)
    return named


def countries_of_site(url: str) -> Countries:
    *labels, ending = host_of(with_scheme(url)).split(".")
    if WORLDWIDE_DOMAINS.fullmatch(ending) and labels[-1:] != ["com"]:
        return frozenset()
    return frozenset({"GB" if ending == "uk" else ending.upper()} & COUNTRIES.keys())
