"""When two names are the same dish's."""

import re
import unicodedata
from collections.abc import Collection
from itertools import pairwise

# Latin letters that Unicode does not take apart into a letter and an accent.
PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "ł": "l", "ı": "i", "þ": "th", "⁄": "/"}
)
SILENT = re.compile("['’‘`´ʻʼ™®©\u200c\u200d\ufe0f]")
# Only after Latin and Greek letters: elsewhere a mark makes another letter.
ACCENTS = re.compile(r"(?<=[a-zα-ω])[\u0300-\u036f]+")
FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
WORD = re.compile(r"(?:[^\x00-/:-`{-\x7f]|(?<=\d)[./,-](?=\d))+|[&+]")
SYNONYMS = {"&": "and", "+": "and", "n": "and", "w": "with"}
UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
VIETNAMESE = re.compile("[ơưđẠ-ỹ]", re.IGNORECASE)


def spaced_words(text: str, keep: str = "") -> str:
    """A space for all but letters and digits. A regex would cut Hindi and Thai words at each vowel mark."""
    return "".join(c if c in keep or unicodedata.category(c)[0] in "LMN" else " " for c in text)


def name_words(name: str) -> list[str]:
    """The name's words, without case, Latin accents or punctuation."""
    text = SILENT.sub("", name)
    if not text.isascii():
        text = unicodedata.normalize("NFKD", FRACTION.sub(" ", text)).casefold().translate(PLAIN_LETTERS)
        text = spaced_words(unicodedata.normalize("NFC", ACCENTS.sub("", text)), keep="&+./,-")
    words = WORD.findall(text.lower())
    # A last "N" or "W" is a label, as in "Combo N".
    return [SYNONYMS.get(word, word) for word in words[:-1]] + words[-1:]


def name_key(name: str) -> str:
    """Equal for spellings of one name. It has no spaces, but for those between two numbers."""
    key = re.sub(r" (?:(?<!\d )|(?!\d))", "", " ".join(name_words(name)))
    return key or name.strip()


def vietnamese_keys(names: Collection[str]) -> dict[str, str]:
    """New keys for names of one `name_key` whose marks make different words: bò is beef, bơ is butter.

    Leaving a word's marks out contradicts nothing, so "Pho" and "Phở" get none.
    """
    if not any(VIETNAMESE.search(name) for name in names):
        return {}
    marks: dict[str, set[str]] = {}
    for name in names:
        for place, word in enumerate(name.lower().split()):
            if not word.isascii():
                # Sorted, since hoà and hòa are one word.
                letters = "".join(sorted(unicodedata.normalize("NFD", "".join(filter(str.isalpha, word)))))
                marks.setdefault(f"{place}{name_key(word)}", set()).add(letters)
    if all(len(found) == 1 for found in marks.values()):
        return {}
    return {name: "".join(filter(str.isalnum, name.lower())) for name in names}


def are_variants(first: str, second: str) -> bool:
    """Whether one name only adds words to the other, plurals and punctuation aside."""
    keys = name_key(first), name_key(second)
    if keys[0] == keys[1]:
        return not vietnamese_keys((first, second))
    words, other_words = name_words(first), name_words(second)
    return _is_within(words, other_words) or _is_within(other_words, words)


def _is_within(words: list[str], others: list[str]) -> bool:
    joined = [word + following for word, following in pairwise(others)]
    forms = {form for word in others + joined for form in _forms(word)}

    def is_there(word: str) -> bool:
        if UNSPACED.search(word):
            return bool(re.search(rf"(?!(?<=\d)\d){re.escape(word)}(?!(?<=\d)\d)", "".join(others)))
        return not forms.isdisjoint(_forms(word))

    needed = [word for word in words if word != "and"]
    return bool(needed) and (all(map(is_there, needed)) or is_there("".join(words)))


def _forms(word: str) -> set[str]:
    """The word, and whatever it could be the plural of."""
    if len(word) < 4 or not word.endswith("s") or word.endswith("ss"):
        return {word}
    return {word, word[:-1], re.sub("ies$", "y", word), re.sub("(?<=[sxzho])es$", "", word)}
