"""Dish names: mending them, telling when one is broken, and when two are the same."""

import re
import unicodedata

import ftfy
from ftfy.badness import is_bad

LOST_LETTER = re.compile(r"\ufffd|[^\W\d_]_|_[^\W\d_]|[^\W\d_]\?+[^\W\d_]")


def mend(text: str) -> str:
    return " ".join(ftfy.fix_text(text, unescape_html=True).split())


def clean_name(raw_name: str) -> str:
    return mend(raw_name)


def is_broken(name: str) -> bool:
    return bool(LOST_LETTER.search(name)) or is_bad(name)


def name_key(name: str) -> str:
    """Equal for spellings of one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def are_variants(first: str, second: str) -> bool:
    """Whether one name only adds words to the other."""
    words, other_words = (set(name_key(name).split()) for name in (first, second))
    return words <= other_words or other_words <= words
