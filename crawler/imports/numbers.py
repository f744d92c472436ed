"""Prices and coordinates as people type them."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from crawler.names.prices import amounts_by_mark, parse_price
from crawler.regions.geo import Point
from menuset.errors import UserError
from menuset.files.sheet_formats import Number

EXPONENT = re.compile(r"\d([.,]\d+)?[Ee][+-]?\d\d?")
DEGREES = re.compile(r"([NSEW]?)([+-]?\d*\.?\d+(?:E-\d+)?)°?([NSEW]?)")


def decimal_mark(prices: Iterable[str]) -> str | None:
    """The mark that a column uses, where its prices show one and only one."""
    readings = (amounts_by_mark(price) for price in prices if price and not isinstance(price, Number))
    marks = {next(iter(reading)) for reading in readings if len(reading) == 1}
    return marks.pop() if len(marks) == 1 else None


def read_price(text: str, mark: str | None) -> tuple[float | None, str | None]:
    """A cell's amount and currency. One that the column's mark does not settle is a mistake."""
    if not text:
        return None, None
    if isinstance(text, Number) or EXPONENT.fullmatch(text):
        return (float(text.replace(",", ".")) if text[-1].isdigit() else None), None
    if mark is None and len(set((readings := amounts_by_mark(text)).values())) > 1:
        raise UserError(
            f"the price {text!r} may mean {readings['.']:g} or {readings[',']:g}; "
            "write it with two decimals, or without a thousands separator"
        )
    return parse_price(text, mark)


def read_point(latitude: str, longitude: str) -> Point | None:
    north, east = _degrees(latitude, "latitude", "NS"), _degrees(longitude, "longitude", "EW")
    if not north and not east:  # Exports write 0, 0 for an unknown place.
        return None
    if north is None or east is None:
        raise UserError("latitude and longitude go together; give both or neither")
    if abs(north) > 90 or abs(east) > 180:
        swapped = abs(east) <= 90 and abs(north) <= 180
        fix = "they look swapped" if swapped else "their limits are ±90 and ±180"
        raise UserError(f"latitude {latitude} and longitude {longitude} are out of range; {fix}")
    return north, east


def _degrees(text: str, what: str, sides: str) -> float | None:
    """No coordinate reaches a thousand, so a comma in one is a decimal comma."""
    plain = "".join(normalize("NFKC", text).upper().split()).replace(",", ".").replace("−", "-").lstrip("'")
    if plain in ("", "-", "NA", "N/A", "#N/A", "NAN", "NULL", "NONE"):
        return None
    match = DEGREES.fullmatch(plain) if len(plain) < 50 else None
    if not match or (side := match[1] + match[3]) not in ("", *sides):
        raise UserError(f"{text[:50]!r} is not a {what}; write decimal degrees, such as -33.87")
    return -abs(float(match[2])) if side == sides[1] else float(match[2])
