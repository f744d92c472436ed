"""What a photo's caption says about the dish in it."""

import re

from crawler.names import caption_words, mend, name_words
from crawler.names.cleaning import without_number

MAX_NAME_WORDS = 8
ASIDE = re.compile(r"\([^()]*\)|\+?\$\s?\d[\d.,]*")
REMARK_START = re.compile(r"\s[-\u2013\u2014]+\s|!|\.{2,}|(?<=\w{3})\.\s")
ENDS = re.compile(r"^[\W_]+|[\W_]+$")


def words_of(text: str) -> tuple[str, ...]:
    """Words without case, accents or plural endings."""
    return tuple(map(stem, name_words(text)))


def stem(word: str) -> str:
    if len(word) <= 3:
        return word
    return re.sub(r"ie$", "y", re.sub(r"(?<=[ch]h|sh|to)es?$|(?<!s)s$", "", word))


FOODS = frozenset(words_of(caption_words.FOODS))
PRAISE = frozenset(words_of(caption_words.PRAISE))
REMARKS = frozenset(words_of(caption_words.REMARKS))


def dish_name_in(caption: str) -> str | None:
    """The caption as a dish's name, without praise and asides. None for a remark or a list of dishes."""
    text = REMARK_START.split(without_asides(mend(caption)))[0]
    tokens = text.split()
    for end in (0, -1):
        while tokens and _is_praise(tokens, end):
            tokens.pop(end)
    name = ENDS.sub("", " ".join(tokens))
    words = words_of(name)
    if len(words) > MAX_NAME_WORDS or "?" in text or FOODS.isdisjoint(words):
        return None
    said = set(words_of(re.sub(r"(?i)\b(tom|pad) yum\b", "", name)))
    if said & REMARKS or _lists_dishes(name):
        return None
    return name


def without_asides(text: str) -> str:
    """A bare "A1" goes too, which cleaning must leave in "A1 Steak"."""
    return re.sub(r"^[A-Za-z]\d+[.):]? ", "", without_number(ASIDE.sub(" ", text).strip()))


def _is_praise(tokens: list[str], end: int) -> bool:
    is_tom_yum = end == -1 and words_of(" ".join(tokens[-2:])) == ("tom", "yum")
    return set(words_of(tokens[end])) <= PRAISE and not is_tom_yum


def _lists_dishes(name: str) -> bool:
    """True of "Beef Tacos and Onion Rings", but not of "Fish and Chips"."""
    main = re.split(r"(?i)\swith\s|\sw/", name)[0]
    parts = [words_of(part) for part in re.split(r"(?i)\sand\s|[&+]", main)]
    return bool(re.search(r"[,;:#@]", main)) or sum(len(p) > 1 and p[-1] in FOODS for p in parts) > 1
