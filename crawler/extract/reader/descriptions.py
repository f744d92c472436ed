"""What a menu says about each dish."""

from collections.abc import Iterator

import numpy as np

from crawler.extract.lines import Box
from crawler.extract.reader.columns import Columns, group_ids, group_size
from crawler.extract.reader.extents import Extent
from crawler.extract.reader.phrases import EDGES, Cut, Document, Phrase
from crawler.extract.reader.wording import wording_of

MAX_PHRASES = 8
MAX_LABEL_WORDS, MIN_LABEL_REPEATS = 3, 4
MIN_SENTENCE_WORDS = 6


def descriptions_of(
    document: Document, names: list[Extent], cards: list[Box], sections: set[int]
) -> Iterator[str | None]:
    phrases, stops = document.phrases, sections | {name.first for name in names}
    is_label = _are_labels([phrase.text for phrase in phrases], document.wording)
    rests = [name.dropped if name.end < phrases[name.last].end else "" for name in names]
    for name, card, rest, is_idle in zip(
        names, cards, rests, _are_labels(rests, wording_of(rests)), strict=True
    ):
        last = phrases[name.last]
        following = _following(document, name, card, stops)
        numbers = [n for n in following if not is_label[n] and phrases[n].text != name.name]
        telling = [phrases[n] for n in _without_badges(document, numbers, card)]
        if rest and not is_idle:
            telling.insert(0, Phrase(rest, last.line, name.end, last.end, last.style, Cut.STYLE, last.after))
        yield _paragraph(document, telling) if telling else None


def _following(document: Document, name: Extent, card: Box, stops: set[int]) -> Iterator[int]:
    """The phrases after a name: in its card where that holds any, or else in the list around it."""
    phrases = document.phrases[name.last + 1 : name.last + 1 + MAX_PHRASES]
    is_filled = phrases and phrases[0].line < card.end and card.end - card.start > 1
    end = (card if is_filled else card.larger()).end
    for number, phrase in enumerate(phrases, name.last + 1):
        if number in stops or phrase.line >= end:
            return
        yield number


def _without_badges(document: Document, numbers: list[int], card: Box) -> list[int]:
    """A few words give way to a sentence in another style that follows them in the card."""
    phrases, words = document.phrases, document.wording["words"]
    start = next((at for at, n in enumerate(numbers) if words[n] > MAX_LABEL_WORDS), 0)
    if not start or words[numbers[start]] < MIN_SENTENCE_WORDS:
        return numbers
    sentence = phrases[numbers[start]]
    is_apart = all(
        phrases[n].line < sentence.line and phrases[n].style != sentence.style for n in numbers[:start]
    )
    return numbers[start:] if is_apart and sentence.line < card.end else numbers


def _are_labels(texts: list[str], wording: Columns) -> np.ndarray:
    """Buttons, sizes, badges and add-ons."""
    is_furniture = (group_size(group_ids(texts)) >= MIN_LABEL_REPEATS) | (wording["starts_option"] > 0)
    says_nothing = sum(wording[kind] for kind in ("size", "mark", "site", "joining", "option")) > 0.99
    is_short = wording["words"] <= MAX_LABEL_WORDS
    return (is_short & (is_furniture | (wording["site"] > 0))) | (says_nothing & (wording["foods"] == 0))


def _paragraph(document: Document, phrases: list[Phrase]) -> str | None:
    """The first phrase with those that carry it on, in its line or in lines that it wraps into."""
    last, text = phrases[0], phrases[0].text
    for phrase in phrases[1:]:
        if phrase.line == last.line and phrase.before < Cut.PRICE:
            text += document.texts[last.line][last.end : phrase.end]
        elif phrase.line == last.line + 1 and _wraps(document, last, phrase):
            text += f" {phrase.text}"
        else:
            break
        last = phrase
    return " ".join(text.split()).strip(f"{EDGES}+") or None


def _wraps(document: Document, upper: Phrase, lower: Phrase) -> bool:
    is_one_text = document.line_of(upper).box is document.line_of(lower).box or document.line_of(lower).place
    is_unfinished = lower.text[0].islower() or upper.text.endswith((",", "&"))
    return bool(is_one_text and is_unfinished) and upper.style == lower.style
