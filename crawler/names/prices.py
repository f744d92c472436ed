"""Finding a price in a line or a name, and reading its amount and currency."""

import re
from unicodedata import normalize

from price_parser import Price

from crawler.names.currencies import CURRENCY_CODES

SIGN = (
    r"(?:(?:US|CA|AU|NZ|HK|[AR]|\b(?:NT|MX|RD|[CS]))?\$|[€£¥￥₹₩₫฿₪₺₽₴₱円元원]|(?<![^\W\d])"
    r"(?:EUR|[Ee]uros?|USD|GBP|CHF|AED|PLN|CZK|SEK|DKK|NOK|RM|Rs\.?|Rp\.?|[Kk]r\.?|Fr\."
    r"|zł|Kč|Ft|lei|TL|руб\.?)(?![^\W\d]))"
)
AMOUNT = r"\d{1,6}(?:[.,]\d{3}){0,2}(?:[.,]\d{1,2}|[.,][-–]{1,2})?"
MEASURE = r"(?:oz|lbs?|[cdm]?l|ltr|liter|k?g|gr|cm|inch|pcs?|pieces?|stk|k?cals?|[ap]\.?m|uhr|h)\b"
# In "Chicken 65 £ 9" the sign belongs to the 9, but not in "6 € 9 €".
NO_AMOUNT_AFTER = rf"(?!\s?\d[\d.,]*+(?!\s?(?:{SIGN}|{MEASURE})))"
SIGNED = re.compile(
    rf"{SIGN}\s{{0,4}}{AMOUNT}(?!\d)|(?<![\d.,]\d)(?<!\d){AMOUNT}\s{{0,4}}{SIGN}{NO_AMOUNT_AFTER}"
)
DECIMAL = re.compile(
    rf"(?<![\d:])(?<!\d[.,])(?!0[.,]\d\d\s+\d)\d{{1,3}}[.,](?:\d\d(?![.,]?\d)|[-–])(?!\s?(?:%|{MEASURE}))",
    re.I,
)

# What cleaning takes off a name. Dish ids are made from what is left, so these cannot follow `SIGNED`.
FIGURE = r"\d{1,5}(?:[.,]\d{2,3}){0,2}"
MONEY = (
    rf"(?:(?:US|[ACR])?[$€£¥₹₩฿] ?(?:{FIGURE}|\d+\.\d|\.\d\d)|\bRs\.? ?{FIGURE}"
    rf"|(?<![\d.,]){FIGURE} ?(?:[$€£¢円元원₫]|USD|EUR|CHF|kr\b))"
)
PRICE_IN_NAME = re.compile(
    rf"[(\[] ?(?:\+ ?|(?i:add) )?{MONEY}(?: (?i:extra|each|upcharge|supplement|per \w+))* ?[)\]]"
    rf"|(?<= )\+{MONEY}(?![\d.,]\d|\d| ?/| (?i:each|per)\b)"
    rf"|(?<!(?i:for) )(?<!(?i:under) ){MONEY}"
    rf"(?: ?[/|–-] ?(?:{MONEY}|{FIGURE}))*(?:\+| ?/? ?(?i:each|ea\.?))?(?=$| \()"
    r"|(?<![\d.,/:#])(?<!\d[-–])(?<!(?i:no\.) )[1-9]\d{0,2}[.,]\d\d(?: ?/ ?\d{1,3}[.,]\d\d)*$"
    rf"|(?<=\.\.){FIGURE}$|(?<=\.\. ){FIGURE}$|(?<=…){FIGURE}$|(?<=[A-Za-z]\.)\d{{1,2}}\.\d\d$"
    r"|(?<=[^\W\d] )[1-9]\d?,\d$"  # A spreadsheet drops the last zero of 6,60.
    r"|^[$€£]\d+[.,]\d\d(?= )|\((?i:market price|mp)\)$|(?<=[-–—] )(?i:market price|mp)$"
)

DIGITS = r"(\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?(?!\d)|[.,]?\d+(?:[.,]\d+)*)"
# In "12oz $5", the number beside the sign is the likeliest.
LIKELIEST_FIRST = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){SIGN}{DIGITS}",
        rf"{DIGITS}\s?{SIGN}",
        rf"{SIGN}\s{DIGITS}",
        rf"{DIGITS}(?![\d.,]*\s?%)",
    )
]
SPACED_CENTS = re.compile(r"(?<=\d)\. (?=\d\d(?![\d.,]))")
EURO_AS_MARK = re.compile(r"(?<![\d.,€])(\d+)€(\d\d)(?![\d.,€])")
NOTATIONS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?"),
}


def parse_price(text: str | None, mark: str | None = None) -> tuple[float | None, str | None]:
    """The first amount, and its currency: the ISO code where the sign is unambiguous, else the sign.

    Unless `mark` gives the decimal mark, 1.500 is thousands. Words alone are no price.
    """
    if not text or not (amounts := amounts_by_mark(text)):
        return None, None
    amount = amounts.get(mark or "", max(amounts.values()))
    if f"{amount:g}¢" in text and amount.is_integer():
        return amount / 100, None
    sign = Price.fromstring(text).currency
    return amount, CURRENCY_CODES.get(sign or "", sign)


def amounts_by_mark(text: str) -> dict[str, float]:
    """The first amount's value under each decimal mark that fits it."""
    if text == "#DIV/0!":  # The one spreadsheet error with a digit.
        return {}
    text = re.sub(r"(?<=[^\W\d])\.", " ", normalize("NFKC", text[:200]))  # "Rs.50" is fifty.
    text = EURO_AS_MARK.sub(r"€\1,\2", SPACED_CENTS.sub(".", text))
    match = next(filter(None, (pattern.search(text) for pattern in LIKELIEST_FIRST)), None)
    digits = re.sub(r"[^\d.,]", "", match[1]) if match else ""
    return {
        mark: float(digits.replace("," if mark == "." else ".", "").replace(",", "."))
        for mark, notation in NOTATIONS.items()
        if digits and notation.fullmatch(digits)
    }
