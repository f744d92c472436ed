"""Which item of a menu a caption names. It would rather name none than a wrong one."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple
from unicodedata import normalize

from crawler.names import caption_words, name_key, name_words, vietnamese_keys
from crawler.names.captions import FOODS, PRAISE, REMARKS, stem, without_asides, words_of
from crawler.names.keys import UNSPACED

SCENES = frozenset(words_of(caption_words.SCENES))
OCCASIONS = frozenset(words_of(caption_words.OCCASIONS))
# As an item's whole name, these are most often something to add to a dish.
EXTRAS = frozenset(words_of("cheese extra fish fruit meat sauce seafood topping vegetable veggie"))
WITH = frozenset(caption_words.WITH.split())
LINKS = frozenset(caption_words.LINKS.split()) | WITH | {"with"}
HARMLESS = (frozenset(words_of(caption_words.FILLERS)) | PRAISE | REMARKS | LINKS) - SCENES - FOODS
KINDS = {name: kind for kind, names in caption_words.KINDS.items() for name in words_of(names)}
# Punctuation, and wording that says nothing although its words elsewhere would.
BREAK = re.compile(r"((?<!\d)[.,]|[.,](?!\d)|[;:!?()|\n\u2013\u2014、。・「」【】]|\s-\s)")
PADDING = re.compile(
    rf"(?i)\b(({'|'.join(caption_words.HELPINGS.split())})s? of|chef['’]s|house[- ](made|special)|menu item"
    r"|(wood|oven|stone)[- ](fired|baked)( oven)?)\b"
    r"|(本店|当店|我们|我們|自慢|人気|名物|美味)[的の]?|招牌|特[製制]|自家製|おすすめの?|の写真|的?照片|です"
)
EXPLAINS = frozenset(":(-\u2013\u2014")
LISTS = frozenset("、・")  # In scripts without spaces, the other entries cannot be told from remarks.
SECOND_NAME = re.compile(r"\s[-\u2013\u2014/|]\s")
LETTER = re.compile(r"[^\W\d_]")
SCRIPT_CHANGE = re.compile(rf"(?<=[A-Za-z])(?={UNSPACED.pattern})|(?<={UNSPACED.pattern})(?=[A-Za-z])")
STEM = 4  # Letters that a word shares with its other forms, as pizza does with pizze.
GENERIC = 3  # A word in this many other items' names is a kind of dish.


class Worded:
    """A text's words, without case or accents, and the punctuation before each."""

    def __init__(self, text: str) -> None:
        self.plain: list[str] = []
        self.marks: dict[int, str] = {}
        for number, part in enumerate(BREAK.split(PADDING.sub(" ", normalize("NFKC", text)))):
            if number % 2:
                self.marks[len(self.plain)] = part.strip()
            else:
                self.plain += name_words(SCRIPT_CHANGE.sub(" ", part))
        self.words = [stem(word) for word in self.plain]

    @property
    def key(self) -> str:
        return stem("".join(self.plain))

    def spans(self, keys: Container[str], longest: int) -> Iterator[tuple[range, str]]:
        """Where it has one of these keys, however that is spaced."""
        for start in range(len(self.plain)):
            joined = ""
            for end in range(start, len(self.plain)):
                if len(joined := joined + self.plain[end]) > longest + len("es"):
                    break
                if (key := stem(joined)) in keys:
                    yield range(start, end + 1), key


class Reading(NamedTuple):
    name: str | None = None  # The item that the photo shows.
    is_bare: bool = False  # The text says no more than that name.
    subjects: frozenset[str] = frozenset()  # Its words for foods, items of the menu, places and people.


class MenuNames:
    """Finds the item that a caption names. `whole` says that the restaurant has no other items.

    `headings` has each item's sections, which a caption may add to its name.
    """

    def __init__(
        self,
        names: Iterable[str],
        whole: bool = True,
        headings: Mapping[str, str] | None = None,
        restaurant: str = "",
    ) -> None:
        self.whole, self.headings = whole, headings or {}
        self.names: dict[str, list[str]] = {}
        short_forms: dict[str, list[str]] = {}
        uses: dict[str, set[str]] = {}
        for name in sorted(set(names)):
            self.names.setdefault((worded := Worded(name)).key, []).append(name)
            for short in {Worded(form).key for form in _short_forms(name)}:
                short_forms.setdefault(short, []).append(name)
            for word in worded.words:
                uses.setdefault(word, set()).add(worded.key)
        self.names = {key: each for key, each in (short_forms | self.names).items() if LETTER.search(key)}
        self.foods = FOODS | {word for word in uses if len(word) > 3 and word.isalpha()} - HARMLESS
        kinds = {word for word, keys in uses.items() if len(keys) > GENERIC}
        self.generic = OCCASIONS | SCENES | EXTRAS | kinds
        self.own_names = {Worded(part).key for part in (restaurant, *SECOND_NAME.split(restaurant))} - {""}
        self.longest = max(map(len, (*self.names, *self.own_names)), default=0)

    def named_in(self, caption: str) -> str | None:
        return self.read(caption).name

    def read(self, caption: str) -> Reading:
        text = Worded(caption)
        own = [set(span) for span, _ in text.spans(self.own_names, self.longest)]
        found = [
            (span, key)
            for span, key in text.spans(self.names, self.longest)
            if not any(places.issuperset(span) for places in own)
        ]
        # The restaurant's name is no food, and stands beside a dish's as a preposition would.
        in_own = set[int]().union(*own)
        words = ["at" if place in in_own else word for place, word in enumerate(text.words)]
        subjects = frozenset(word for word in words if word in self.foods or word in SCENES)
        if not found:
            return Reading(subjects=subjects)
        best, key = max(found, key=lambda pair: len(pair[1]))
        subjects |= {words[place] for span, _ in found for place in span}
        named = {text.words[place] for place in best}
        names_another = any(
            other != key and not named.issuperset(text.words[span.start : span.stop]) for span, other in found
        )
        if names_another or key in self.generic or not (name := _one_of(self.names[key], caption)):
            return Reading(subjects=subjects)
        # Words of its own name or heading tell no other dish, as in "Margherita pizza".
        known = {
            word[:STEM] for word in words_of(f"{name} {self.headings.get(name, '')} {KINDS.get(key, '')}")
        }
        is_one_word = len(words_of(without_asides(name))) < 2
        if is_one_word and "best" in words[: best.start] and "in" in words[best.stop :]:
            return Reading(subjects=subjects)  # A slogan, as "Best pizza in town".
        words = ["" if _is_idle(word, known) else word for word in words]
        if not self._is_subject(words, text.marks, best, is_one_word):
            return Reading(subjects=subjects)
        return Reading(name, not any(words[: best.start] + words[best.stop :]), subjects)

    def _is_subject(self, words: list[str], marks: dict[int, str], name: range, is_one_word: bool) -> bool:
        """False for "curry with rice", "pizza oven" and "chicken tikka masala", of their shorter names."""
        before, after = words[: name.start], words[name.stop :]
        # `menu-pad-thai.jpg` shows a dish, and `menu-pizza.jpg` may be a page of the menu.
        if any(word in SCENES or word in WITH or word in self.foods for word in before if word != "menu"):
            return False
        clause_end = min((place for place in marks if place >= name.stop), default=len(words))
        phrase = list(takewhile(lambda word: word not in LINKS, words[name.stop : clause_end]))
        if LISTS.intersection((marks.get(name.start), marks.get(name.stop))) and any(before + after):
            return False
        if is_one_word and any(word and word not in LINKS for word in before + phrase):
            return False
        is_explained = self.whole and marks.get(clause_end) in EXPLAINS
        rest = phrase if is_explained else list(takewhile(lambda word: word not in WITH | {"with"}, after))
        # Part of a menu cannot rule out that a food further on is an item.
        if self.whole and len(phrase) < clause_end - name.stop:
            rest = phrase
        return SCENES.isdisjoint(phrase) and self.foods.isdisjoint(rest)


def is_of_a_scene(caption: str) -> bool:
    """True of "Menu" and "Bar seating". A caption with a food in it may be of that."""
    words = Worded(caption).words
    return not SCENES.isdisjoint(takewhile(lambda word: word not in LINKS, words)) and FOODS.isdisjoint(words)


def _is_idle(word: str, known: set[str]) -> bool:
    if word in LINKS or word in SCENES:
        return False
    return word in HARMLESS or word[:STEM] in known or not LETTER.search(word)


def _short_forms(name: str) -> Iterator[str]:
    """Without its number and asides, and each language of a name that is in two."""
    yield (name := without_asides(name))
    first, *others = SECOND_NAME.split(name)
    if len(first.split()) > 1 or "/" not in name:  # "Sweet / Salt Lassi" is in one language.
        yield from (first, *(other for other in others if len(other.split()) > 2))
    if UNSPACED.search(name):
        latin = " ".join(word for word in name.split() if not UNSPACED.search(word))
        if len(latin.split()) > 1 or len(latin) > STEM:
            yield from (latin, " ".join(filter(UNSPACED.search, name.split())))


def _one_of(names: list[str], caption: str) -> str | None:
    """Of several items that a caption may mean, the one that it spells. Spellings of one name are one."""
    if len(set(map(name_key, names))) == 1 and not vietnamese_keys(names):
        return names[0]
    spelt = [name for name in names if name.casefold() in caption.casefold()]
    return max(spelt, key=len, default=None)
