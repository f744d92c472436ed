"""What captions and file names hint at, where they name no dish outright."""

from collections import Counter

import numpy as np
import pandas as pd

from crawler.names.captions import words_of
from crawler.names.file_names import file_words
from crawler.names.keys import UNSPACED
from crawler.names.menu_names import HARMLESS, OCCASIONS, SCENES
from crawler.names.photo_texts import MAX_TEXT, REPEATED
from recognition.encoder.base import unit_rows

IDLE = HARMLESS | OCCASIONS | SCENES | {"and", "the"}
# Log odds for having all the words of a dish's name, and for each unit of cosine beyond `UNRELATED`.
OVERLAP, SIMILARITY, UNRELATED = 5.0, 10.0, 0.2
# What a word counts for when only the dish's section or description has it.
ASIDE = 0.3


def telling_captions(photos: pd.DataFrame) -> pd.Series:
    """One restaurant's captions, with "" for those that say nothing of their own photo."""
    captions = photos["caption"].fillna("").str[:MAX_TEXT]
    words = _own_words(captions)
    return captions.where(np.array([bool(each) for each in words]), "")


def word_overlap(photos: pd.DataFrame, dishes: pd.DataFrame) -> np.ndarray:
    """Log odds, photos by dishes. A word counts for less the more dishes have it."""
    texts = photos["caption"].fillna("").str[:MAX_TEXT] + " " + photos["source"].fillna("").map(file_words)
    names = [_words(name) for name in dishes["name"]]
    asides = map(_words, dishes["section"].fillna("") + " " + dishes["description"].fillna(""))
    uses: dict[str, dict[int, float]] = {}
    for dish, (name, aside) in enumerate(zip(names, asides, strict=True)):
        for word in name | aside:
            uses.setdefault(word, {})[dish] = 1 if word in name else ASIDE
    rarity = {word: np.log1p(len(dishes) / sum(each.values())) for word, each in uses.items()}
    # So a name that is one common word is never strong evidence.
    least = np.log1p(len(dishes))
    wholes = np.array([max(sum(rarity[word] for word in sorted(name)), least) for name in names])
    found = np.zeros((len(photos), len(dishes)))
    for photo, words in enumerate(_own_words(texts)):
        for word in sorted(words & uses.keys()):
            found[photo, list(uses[word])] += rarity[word] * np.array(list(uses[word].values()))
    return OVERLAP * np.minimum(found / wholes, 1)


def similarity(captions: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Log odds, captions by names, from their vectors. They cross languages, as words do not."""
    captions, names = captions.astype(np.float32), names.astype(np.float32)
    if len(names) < REPEATED:  # Too few to tell what all texts share.
        return np.zeros((len(captions), len(names)))
    centre = names.mean(axis=0)
    cosines = unit_rows(captions - centre) @ unit_rows(names - centre).T
    return SIMILARITY * np.maximum(cosines - UNRELATED, 0)


def _words(text: str) -> set[str]:
    """In a script without spaces, each two letters in a row stand for a word."""
    found = set()
    for word in words_of(text):
        if UNSPACED.search(word):
            found |= {word[start : start + 2] for start in range(max(len(word) - 1, 1))}
        elif word not in IDLE and not word.isdigit() and (len(word) > 2 or not word.isascii()):
            found.add(word)
    return found


def _own_words(texts: pd.Series) -> list[set[str]]:
    """Less those on most of the photos, which describe the site."""
    words = [_words(text) for text in texts]
    uses = Counter(word for each in words for word in each)
    common = {word for word, count in uses.items() if count >= REPEATED and count > len(words) / 2}
    return [each - common for each in words]
