"""Giving prices an ISO currency, where the restaurant's other prices or its place settle it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import pandas as pd

from crawler.names.currencies import code_of, currencies_of, fitting, only
from crawler.regions.countries import countries_at, countries_in, countries_of_site


def iso_currencies(prices: pd.DataFrame, restaurants: pd.DataFrame) -> pd.Series:
    """The `currency` of rows with a `restaurant_id` and a `price`. An unsettled sign stays as written."""
    written = prices.loc[prices["price"].notna(), ["restaurant_id", "currency"]].fillna("")
    signs: dict[str, Counter[str]] = defaultdict(Counter)
    for (restaurant_id, sign), count in written.groupby(["restaurant_id", "currency"]).size().items():
        signs[restaurant_id][sign] = count
    settled = {
        (place.restaurant_id, sign): code
        for place in restaurants.itertuples()
        for sign, code in _settle(signs[str(place.restaurant_id)], cache(partial(_local, place))).items()
    }
    pairs = zip(written["restaurant_id"].tolist(), written["currency"].tolist(), strict=True)
    codes = pd.Series([settled.get(pair) for pair in pairs], written.index, dtype="str")
    return codes.reindex(prices.index).fillna(prices["currency"].astype("str"))


def _settle(signs: Counter[str], local: Callable[[], frozenset[str]]) -> dict[str, str | None]:
    """The code for each of a restaurant's signs, which are counted. No sign is the empty one."""
    codes = {sign: code_of(sign) for sign in signs if sign}
    stated: Counter[str] = Counter()
    for sign, code in codes.items():
        if code:
            stated[code] += signs[sign]
    for sign in [sign for sign, code in codes.items() if not code]:
        codes[sign] = _weigh(fitting(sign, stated), fitting(sign, local()), stated, signs[sign])
    if "" in signs and all(codes.values()):
        used = Counter[str]()
        for sign, code in codes.items():
            used[str(code)] += signs[sign]
        codes[""] = _weigh(frozenset(used), local(), used, signs[""])
    return codes


def _weigh(own: frozenset[str], local: frozenset[str], counts: Counter[str], unsettled: int) -> str | None:
    if not own or not local or own & local:
        return only(own & local or own or local)
    # A few prices in US dollars in Cancún say nothing of the many in `$`.
    code = only(own)
    return code if code and counts[code] >= unsettled else None


def _local(place: Any) -> frozenset[str]:
    """The currencies of the restaurant's place; none where its position and its address disagree."""
    at = countries_at(place.latitude, place.longitude) if pd.notna(place.latitude + place.longitude) else None
    named = countries_in(place.address) if isinstance(place.address, str) else None
    domain = countries_of_site(place.website) if isinstance(place.website, str) else frozenset()
    countries = at & named if at and named else at or named or domain
    return frozenset().union(*map(currencies_of, countries & domain or countries))
