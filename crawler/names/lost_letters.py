"""Telling a `_` or `?` that replaced a letter from one that is a space or asks a question."""

import re

# Only a known word can show that "caf?" is no question, or that "saut_ed_kale" is not three words.
ACCENTED_WORDS = """
açaí béarnaise béchamel bánh brûlée brûlé café camarón canapé champiñón château chèvre chicharrón consommé
crème crêpe crudité éclair entrecôte entrée épinard étouffée flambé flambée forêt fraîche française frappé
frisée gâteau gemüse glacé gratiné gratinée gruyère jalapeño jamón käse limón maître meunière niçoise pâté
phở piña provençal provençale purée puréed ragoût ragù rösti sauté sautée sautéed soufflé spätzle tampiqueña
tiramisù velouté
"""
DAMAGED_WORD = re.compile(
    "(?<![a-z])(?:{})s?(?![a-z])".format(
        "|".join(re.sub("[^a-z]", "[_?]{1,3}", word) for word in ACCENTED_WORDS.split())
    ),
    re.IGNORECASE,
)
SHORT_WORDS = """
a ai al am an at au bbq bi blt by ca cb da de di do du el en ga gf go hk ii in ip it ka ki kg la lb le lg lo
ma me mi ml my n na no ny nyc of oh on or oz pb pbj pc pcs po sm so st to up us vs w xl xo y yu
"""
SNAKE_WORDS = frozenset(SHORT_WORDS.split())
LETTER_AS_A_WORD = re.compile(r"\bt bone|(?<=[a-z]{3} )[bcs]\b")
UNDERSCORE = re.compile(r"[^\W\d_]_|_[^\W\d_]|(?<!\S)_{1,2} \w")
QUESTION_MARK = re.compile(
    r"[^\W\d_]\?+[a-zß-ÿ]|[A-Z]\?+[A-Z]|(?<![^\s('\"-])\?+[^\W\d_]|(?<!\S)\?\?|(?<!\S)\? (?:[a-z]|L[Aa']\b)"
)


def is_damaged_word_in(name: str) -> bool:
    """Whether a well-known accented word has a mark in place of its accented letters."""
    return bool(DAMAGED_WORD.search(name))


def has_lost_letter(name: str) -> bool:
    if "_" not in name and "?" not in name:
        return False
    return bool(UNDERSCORE.search(name) or QUESTION_MARK.search(name)) or is_damaged_word_in(name)


def is_snake_case(name: str) -> bool:
    """Whether underscores stand between words, and not between the pieces of one."""
    if "_" not in name or " " in name or "_" in (name[0], name[-1]) or is_damaged_word_in(name):
        return False
    words = LETTER_AS_A_WORD.sub("", name.lower().replace("_", " ")).split()
    return all(
        word in SNAKE_WORDS
        or not re.fullmatch("[a-z]+", word)
        or (len(word) > 2 and re.search("[aeiouy]", word))
        for word in words
    )
