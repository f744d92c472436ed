"""A dish's name in English, word by word, since the encoder knows English far better than the rest.

A line of a file in `glossary/` is `gloss: term, term`. A term's word that ends in `*` takes any short ending.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

FOLDER = Path(__file__).with_name("glossary")
UNSPACED = ("ja", "ko", "th", "zh")
COMPOUNDING = ("de", "fi", "hu", "nl", "sv")
LONGEST_ENDING, SHORTEST_PART = 4, 4
# The share of a text's letters that one language must explain. English resembles many in part.
LEAST_EXPLAINED, LEAST_EXPLAINED_LATIN = 0.3, 0.5
# The encoder reads no further.
MAX_CHARACTERS = 300
ASCII_WORD = re.compile(r"[a-z0-9]+")


@dataclass(frozen=True)
class Term:
    language: str
    pattern: str
    gloss: str


@dataclass(frozen=True)
class Match:
    start: int
    end: int
    gloss: str


@lru_cache(maxsize=4096)
def gloss(text: str) -> str | None:
    """None where the glossary adds nothing. Words that it lacks stay if they are in Latin letters."""
    text = _plain(text[:MAX_CHARACTERS])
    found: dict[str, list[Match]] = defaultdict(list)
    for language, match in _all_matches(text):
        found[language].append(match)
    readings = {language: _longest_first(matches) for language, matches in sorted(found.items())}
    if not readings:
        return None
    best = max(readings, key=lambda language: (_explained(readings[language]), language == _usual(text)))
    letters = sum(map(str.isalpha, text))
    least = (
        max(LEAST_EXPLAINED_LATIN * letters, SHORTEST_PART) if text.isascii() else LEAST_EXPLAINED * letters
    )
    if _explained(readings[best]) < least:
        return None
    words, position = [], 0
    for match in readings[best]:
        words += [*_left_over(text, position, match.start), match.gloss]
        position = match.end
    words += _left_over(text, position, len(text))
    english = " ".join(dict.fromkeys(words))
    return english if english != text else None


def _usual(text: str) -> str | None:
    """The language that wins a tie: Chinese characters without kana are Chinese."""
    return "zh" if re.search(r"[\u4e00-\u9fff]", text) and not re.search(r"[\u3040-\u30ff]", text) else None


def _left_over(text: str, start: int, end: int) -> list[str]:
    """Whole words only, so not the rest of a compound."""
    words = ASCII_WORD.finditer(text)
    return [word[0] for word in words if start <= word.start() and word.end() <= end]


def _explained(matches: list[Match]) -> int:
    return sum(match.end - match.start for match in matches)


def _longest_first(matches: list[Match]) -> list[Match]:
    """Those that overlap no longer one, in reading order."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda match: match.start - match.end):
        if all(match.end <= other.start or other.end <= match.start for other in kept):
            kept.append(match)
    return sorted(kept, key=lambda match: match.start)


def _all_matches(text: str) -> Iterator[tuple[str, Match]]:
    """Of equal matches, that of the longest stem comes first."""
    terms, longest = _terms()
    for start in range(len(text)):
        for end in range(min(len(text), start + longest), start, -1):
            for term in terms.get(text[start:end], ()):
                if found := _compiled(term.pattern).match(text, start):
                    yield term.language, Match(start, found.end(), term.gloss)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


@cache
def _terms() -> tuple[dict[str, list[Term]], int]:
    """By what each starts with, and the length of the longest such start."""
    terms: dict[str, list[Term]] = defaultdict(list)
    for path in sorted(FOLDER.glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            meaning, _, spellings = line.partition(":")
            for spelling in filter(None, map(_plain, spellings.split(","))):
                start = re.split(r"[* ]", spelling)[0]
                terms[start].append(Term(path.stem, _pattern(spelling, path.stem), meaning))
    return terms, max(map(len, terms))


def _pattern(spelling: str, language: str) -> str:
    words = [re.escape(word).replace(r"\*", rf"\w{{0,{LONGEST_ENDING}}}") for word in spelling.split()]
    if language in UNSPACED and not spelling.isascii():
        return " ?".join(words)
    if language in COMPOUNDING and len(spelling.rstrip("*")) >= SHORTEST_PART:
        return " ".join(words).removesuffix(rf"\w{{0,{LONGEST_ENDING}}}")
    return rf"(?<![^\W\d]){' '.join(words)}(?![^\W\d])"


def _plain(text: str) -> str:
    """In lower case, without the accents that menus often leave out, and with spaces for hyphens."""
    text = unicodedata.normalize("NFKD", text.casefold().translate(str.maketrans("łıđø’-", "lido' ")))
    return " ".join(unicodedata.normalize("NFC", re.sub(r"[\u0300-\u036f]", "", text)).split())
