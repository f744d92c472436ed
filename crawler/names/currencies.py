"""Which currency a sign means, alone or in a country."""

from collections.abc import Collection
from datetime import date
from functools import cache
from unicodedata import normalize

from babel.numbers import get_territory_currencies, is_currency

# `$`, `¥` and `kr` each stand for several currencies, so they stay as written.
CURRENCY_CODES = {
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₩": "KRW",
    "₫": "VND",
    "฿": "THB",
    "₪": "ILS",
    "₺": "TRY",
    "₽": "RUB",
    "₴": "UAH",
    "zł": "PLN",
    "Kč": "CZK",
    "円": "JPY",
    "US$": "USD",
    "CA$": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
    "NZ$": "NZD",
    "HK$": "HKD",
    "R$": "BRL",
}
# Fixed, so that one snapshot gives the same release on any day.
CURRENCIES_AS_OF = date(2026, 1, 1)
DOLLARS_AND_PESOS = (
    "USD CAD AUD NZD SGD HKD TWD MOP BND FJD SBD BBD BMD BSD BZD GYD JMD KYD LRD NAD SRD TTD XCD "
    "MXN ARS CLP COP CUP DOP UYU BRL NIO CVE"
)
# Ways to write a currency, separated by spaces, and the currencies that each may mean.
WRITINGS = {
    "$": DOLLARS_AND_PESOS,
    "dollar dollars": DOLLARS_AND_PESOS.partition(" MXN")[0],
    "peso pesos": "MXN ARS CLP COP CUP DOP UYU PHP",
    "c$": "CAD NIO",
    "kr kroner kronor": "SEK NOK DKK ISK",
    "¥": "JPY CNY",
    "元 块 塊": "CNY TWD HKD MOP",
    "rs rupee rupees रु": "INR PKR LKR NPR MUR SCR",
    "fr f": "CHF XOF XAF XPF",
    "lei": "RON MDL",
    "руб р": "RUB BYN",
    "r": "ZAR",
    "﷼ rial riyal ريال": "SAR QAR OMR YER IRR",
    "dh dhs درهم": "AED MAD",
    "euro euros": "EUR",
    "u$s $us": "USD",
    "can$": "CAD",
    "s$ sg$": "SGD",
    "nt$ nt ntd": "TWD",
    "mx$ mex$": "MXN",
    "rd$": "DOP",
    "rmb": "CNY",
    "yen": "JPY",
    "원 won": "KRW",
    "₱": "PHP",
    "đ vnđ": "VND",
    "บาท baht": "THB",
    "rm": "MYR",
    "rp": "IDR",
    "tl": "TRY",
    "ft": "HUF",
    "sfr": "CHF",
    "zl": "PLN",
    "грн": "UAH",
    "лв": "BGN",
    "s/": "PEN",
    "ر.س sr": "SAR",
    "د.إ": "AED",
    "₦": "NGN",
    "₸": "KZT",
    "₾": "GEL",
    "₼": "AZN",
    "֏": "AMD",
    "৳": "BDT",
    "₡": "CRC",
    "₲": "PYG",
    "₵": "GHS",
    "₭": "LAK",
    "₮": "MNT",
    "៛": "KHR",
}


def _plain(sign: str) -> str:
    return normalize("NFKC", sign).casefold().strip(". ")


MEANINGS = {
    _plain(sign): frozenset(codes.split())
    for signs, codes in (WRITINGS | CURRENCY_CODES).items()
    for sign in signs.split()
}


@cache
def meanings(sign: str) -> frozenset[str]:
    """The ISO codes that a sign or a code may stand for."""
    plain = _plain(sign)
    return MEANINGS.get(plain) or frozenset([plain.upper()] if is_currency(plain.upper()) else [])


def code_of(sign: str | None) -> str | None:
    """The ISO code, where the sign alone settles it."""
    return only(meanings(sign)) if sign else None


@cache
def currencies_of(country: str) -> frozenset[str]:
    return frozenset(get_territory_currencies(country, CURRENCIES_AS_OF))


def fitting(sign: str | None, codes: Collection[str]) -> frozenset[str]:
    """Those of `codes` that the sign may mean. A price without a sign may be in any."""
    return meanings(sign).intersection(codes) if sign else frozenset(codes)


def only(codes: Collection[str]) -> str | None:
    return next(iter(codes)) if len(codes) == 1 else None
