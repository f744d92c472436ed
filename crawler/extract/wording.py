"""What one line of a menu says: a name, a description, a price, or none of them."""

import re
from dataclasses import dataclass

from crawler.extract.layout import SEAM
from crawler.names.cleaning import ITEM_NUMBER
from crawler.names.prices import DECIMAL, MEASURE, SIGNED, parse_price

BARE = re.compile(
    r"(?:^|(?<=[\s.…|–—-]))(?<!\d[.,\s–-])(?<!\d\s[–-]\s)(?<!\d,\s)(?!\d\d?/\d\d?/\d\d)"  # No range or date.
    r"[1-9]\d{0,2}(?:[.,]\d)?(?:\s{0,2}[/|]\s{0,2}\d{1,3}(?:\.\d)?){0,3}\s*$"
)
LEADING_BARE = re.compile(rf"^[1-9]\d{{0,2}}(?= ?{SEAM})")
MARKET_PRICE = re.compile(r"\b(?:MP|MKT|(?i:market price))\W{0,3}$")
SIZE = re.compile(
    r"\b(small|medium|large|regular|sm|med|lg|reg|x?[sml]|half|full|whole|single|double"
    r"|cup|bowl|glass|bottle|btl"
    r"|pint|quart|pitcher|carafe|slice|each|ea|per|person|pp|from|ab|desde|only|price"
    r"|preis|prix|sale|dozen|for|or"
    r"|klein|mittel|gro(ß|ss)e?|normal|glas|flasche|petite?|grande?|verre|bouteille"
    r"|chic[oa]|median[oa]|piccola"
    rf"|media|copa|botella|lunch|dinner)\b|(?<![^\W\d]){MEASURE}",
    re.I,
)
CONTROL = re.compile(
    r"add( to \w+)?|order( now| online)?|buy( now)?|select options?|(read|show|view|see|learn) (more|details)"
    r"|quick (view|shop)|sold out|out of stock|sale|new|popular|details|quantity|qty"
    r"|unit price|in den warenkorb",
    re.I,
)
NOT_A_DISH = re.compile(
    r"\b(gift ?(cards?|certificates?)|e-?gift|vouchers?|\w{0,12}gutschein\w?|tickets?"
    r"|admission|entry|eintritt"
    r"|(sub-?)?total|delivery|shipping|minimum|mindest\w+|liefer\w+|fees?|gratuity"
    r"|deposit|corkage|t-?shirts?|hoodies?"
    r"|tote|membership|parking|copyright|tel|phone|telefon|fax|cart|warenkorb|(opening"
    r"|happy) hours?|per night"
    r"|workshop|class|rental|comments?)\b|©|\w@\w|\d ?[ap]m\b|\d:\d\d|\d uhr\b",
    re.I,
)
WHEN_OR_WHERE = re.compile(
    r"(\W*\b((mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(days?)?|(mon|diens|donners"
    r"|frei|sams|sonn)tags?|mittwoch"
    r"|mo|di|mi|do|fr|sa|so|(lun|mar|mercre|jeu|vendre|same)di|dimanche|lunes|martes"
    r"|jueves|viernes|s[aá]bado|domingo"
    r"|jan(uary?)?|feb(ruary?)?|mar(ch)?|apr(il)?|ma[yi]|jun[ei]?|jul[yi]?|aug(ust)?"
    r"|sep(t|tember)?|o[ck]t(ober)?"
    r"|nov(ember)?|de[cz](ember)?|to|bis|and|und|open|daily|page|suite|room|step|posted"
    r"|on|\d{1,4})\b){1,8}\W*"
    r"|.*(stra(ß|ss)e|str\.?|weg|platz|gasse|allee|straat|gatan)|(via|rue|calle|avenida|piazza) .*",
    re.I,
)
EXTRA = re.compile(
    r"(add|extra|sub(stitute)?|with|w/|make it|upgrade|or|and|mit|avec|con|served|choice of|choose)\b|\+",
    re.I,
)
DESCRIPTION_START = re.compile(
    r"\s[-–—|]\s|:\s|\s(?=\([^()]{0,80},)|\s(?=\([a-z]+ [a-z]+ \w)|\.{3}|…"
    r"|(?<=[A-ZÀ-Þ]{3})\s(?=\(?[a-z]+ [a-z])"
)
ADD_ON = re.compile(r"\(?(add|sub(stitute)?|make it|upgrade|aufpreis|suppl[eé]ment)\b|\+", re.I)
TIME_SPAN = re.compile(r"\b[012]?\d[.:][0-5][05]\s?([-–—]|to|bis|à)\s?[012]?\d[.:][0-5][05]\b")
# Lower-case words on both sides of an amount.
MID_SENTENCE = re.compile(r"\b[a-z]+ [a-z]+ \0 [a-z]+ [a-z]+ [a-z]")
NOT_A_COURSE = re.compile(
    r"\b(gift|gutschein\w*|vouchers?|merch(andise)?|apparel|tickets|upcoming|reviews|testimonials|rooms)\b",
    re.I,
)
OCCASION = re.compile(
    r"\b(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?\b.{0,12}\d ?[ap]m\b", re.I
)
INGREDIENTS = re.compile(r"^[a-z]|[^\W\d], [^\W\d]{3}|\b(with|served|mit|avec|con)\b")
EDGES = f" {SEAM}.…·•|_:,/–—-"
MAX_LINE = 1000


@dataclass
class Wording:
    name: str  # Or whatever else the line starts with.
    rest: str = ""
    price: tuple[float | None, str | None] | None = None
    is_bare: bool = False  # The price is a plain number, so may be something else.


def phrases(text: str) -> list[str]:
    """A line, or its parts where it lists several priced things between bullets."""
    parts = [part for part in re.split(r"[•·|;]", text[:MAX_LINE]) if part.strip(EDGES)]
    readings = [read_line(part) for part in parts] if len(parts) > 1 else []
    if readings and all(words.price and words.name for words in readings):
        return parts
    return [text[:MAX_LINE]]


def read_line(text: str, allow_bare: bool = True) -> Wording:
    text = re.sub(rf"{SEAM}(\s*{SEAM})+", lambda seams: " " * (" " in seams[0]) + SEAM, text).strip(
        f" {SEAM}•·|"
    )
    text = re.sub(rf"(?<=\d){SEAM}(?=[.,]\d\d)", "", text)
    text = re.sub(rf"^{ITEM_NUMBER}[.)] ?{SEAM}", "", text)  # The dish's number, set apart.
    unsigned = None if TIME_SPAN.search(text) else DECIMAL.search(text)
    found = SIGNED.search(text) or unsigned or MARKET_PRICE.search(text)
    bare = (BARE.search(text) or LEADING_BARE.search(text)) if allow_bare and not found else None
    if not (match := found or bare):
        return Wording(*_name_and_rest(text))
    before, after = text[: match.start()], DECIMAL.sub("", SIGNED.sub("", text[match.end() :]))
    price = parse_price(re.split(r"[/|]", match[0])[0].replace(SEAM, ""))
    is_prose = MID_SENTENCE.search(f"{before}\0{after}") and SEAM not in before
    if is_prose or before.rstrip(f" {SEAM}").endswith("+") or ADD_ON.match(before):
        return Wording(*_name_and_rest(text))
    before, after = (part if has_words(SIZE.sub("", part)) else "" for part in (before, after))
    name, rest = _name_and_rest(before or after)
    return Wording(name, _plain(f"{rest} {after if before else ''}"), price, not found)


def _name_and_rest(text: str) -> tuple[str, str]:
    text = text.strip(EDGES.replace(".", ""))
    for cut in re.finditer(rf"{SEAM}|{DESCRIPTION_START.pattern}", text):
        name, rest = text[: cut.start()], text[cut.end() :].lstrip(EDGES)
        is_mid_word = name[-1:].isalpha() and text[cut.end() : cut.end() + 1].islower() and cut[0] == SEAM
        is_description = cut[0] == SEAM or re.search(r"^\(?[a-z]|,|\s[a-z]{4}", rest)
        is_unfinished = re.search(r"(\b(or|and|with|de|alla|mit)|&)\W*$", name[-8:], re.I) or rest.startswith(
            ("OR", "&")
        )
        if has_words(name) and is_description and not (is_unfinished or (is_mid_word and " " not in rest)):
            return _plain(name), _plain(rest)
    return _plain(text), ""


def _plain(text: str) -> str:
    return " ".join(text.replace(SEAM, "").split()).strip(EDGES)


def has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}|[\u3040-\ud7a3]", text))


def may_be_name(text: str) -> bool:
    if not has_words(text) or len(text) > 100 or len(text.split()) > 14 or text.endswith("?"):
        return False
    return not (
        CONTROL.fullmatch(text.rstrip("!")) or NOT_A_DISH.search(text) or WHEN_OR_WHERE.fullmatch(text)
    )


def name_likeness(text: str) -> float:
    """Above zero for short, capitalised text; below it for a list of ingredients or a sentence."""
    words = text.split()
    score = 1.0 * text.isupper() + 0.5 * all(not word[0].islower() for word in words if len(word) > 3)
    score -= (
        1.5 * text[:1].islower() + 2 * bool(EXTRA.match(text)) + text.startswith("(") + text.endswith("!")
    )
    return score - min(text.count(","), 2) - min(max(len(words) - 5, 0) * 0.3, 2) - (len(text) < 4)
