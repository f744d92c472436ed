"""Dish names: mending them, telling when one is broken, and when two are the same."""

from crawler.names.cleaning import MAX_LENGTH, clean_name, is_broken, label_of
from crawler.names.emoji import emoji_keys
from crawler.names.keys import are_variants, name_key, name_words, vietnamese_keys
from crawler.names.lost_letters import is_damaged_word_in
from crawler.names.mending import mend, plain_text

__all__ = [
    "MAX_LENGTH",
    "are_variants",
    "clean_name",
    "emoji_keys",
    "is_broken",
    "is_damaged_word_in",
    "label_of",
    "mend",
    "name_key",
    "name_words",
    "plain_text",
    "vietnamese_keys",
]
