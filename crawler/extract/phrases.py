"""A page's lines with their wording, once it is known which plain numbers are prices."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from crawler.extract.layout import Element, Layout, Line
from crawler.extract.wording import (
    CONTROL,
    NOT_A_DISH,
    WHEN_OR_WHERE,
    Wording,
    has_words,
    may_be_name,
    name_likeness,
    phrases,
    read_line,
)

MIN_BARE_PRICES = 4
MIN_DISHES_WITH_A_VARIANT = 4


@dataclass(eq=False)
class Phrase:
    index: int
    line: int
    source: Line
    text: str
    words: Wording

    @property
    def box(self) -> Element:
        return self.source.box

    @property
    def is_only_price(self) -> bool:
        return bool(self.words.price) and not self.words.name

    @cached_property
    def price_look(self) -> str:
        boxes = (self.box, *self.source.block.outward(2))
        # A row without a description has its price one column early.
        return " ".join(box.look.rstrip("0123456789") for box in boxes)

    @cached_property
    def look(self) -> str:
        boxes = (self.box, *self.source.block.outward(2))
        kind = (self.box.emphasis, bool(self.words.price))
        return f"{[box.look for box in boxes]} {kind}"

    @cached_property
    def may_be_name(self) -> bool:
        return may_be_name(self.words.name)

    @cached_property
    def score(self) -> float:
        block = self.source.block
        leads_lines = block.start == self.line and block.end > self.line + 1
        return self.box.emphasis + name_likeness(self.words.name) + 0.75 * leads_lines


def read_phrases(layout: Layout) -> list[Phrase]:
    rows: list[Phrase] = []
    for number, line in enumerate(layout.lines):
        for text in phrases(line.text):
            rows.append(Phrase(len(rows), number, line, text, read_line(text)))
    for row in _other_numbers(rows):
        row.words = read_line(row.text, allow_bare=False)
    for row in rows:
        if CONTROL.fullmatch(row.words.name.rstrip("!")) or not (
            has_words(row.words.name) or row.words.price
        ):
            row.words.name = ""
    for row in _variants(rows):
        row.words.name = ""
    return rows


def _variants(rows: list[Phrase]) -> list[Phrase]:
    """Labels of prices, such as "Tofu", that come back under many dishes and so act as sizes do."""
    labels, under = [], defaultdict(set)
    heading = ""
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        is_short = row.words.name and not row.words.rest and len(row.words.name.split()) <= 2
        if row.box.emphasis and not row.words.price:
            heading = row.words.name
        elif is_short and (row.words.price or (following and following.is_only_price)):
            labels.append(row)
            under[row.words.name].add(heading)
    return [row for row in labels if len(under[row.words.name]) >= MIN_DISHES_WITH_A_VARIANT]


def _other_numbers(rows: list[Phrase]) -> list[Phrase]:
    """The rows whose plain number is a dish's number, a count, a date or a house number."""
    worded = Counter(row.price_look for row in rows if row.words.name)
    priced = Counter(row.price_look for row in rows if row.words.name and row.words.price)
    bare: list[Phrase] = []
    others: list[Phrase] = []
    for row in rows:
        if row.words.is_bare:
            is_part_of_name = row.words.name and 4 * priced[row.price_look] < worded[row.price_look]
            is_other = WHEN_OR_WHERE.fullmatch(row.words.name) or NOT_A_DISH.match(row.words.name)
            (others if is_part_of_name or is_other else bare).append(row)
    certain = {row.index for row in rows if row.words.price and not row.words.is_bare}
    is_the_custom = len(bare) >= MIN_BARE_PRICES and len(bare) > 2 * len(certain)
    alike = defaultdict(list)
    for row in bare:
        alike[row.price_look, row.box.look].append(row)
    for group in alike.values():
        amounts = [row.words.price[0] or 0 for row in group if row.words.price]
        counts_up = sum(b - a == 1 for a, b in pairwise(amounts)) >= max(2, 0.7 * (len(group) - 1))
        beside_prices = sum(not certain.isdisjoint(range(row.index - 3, row.index + 4)) for row in group)
        stands_alone = len(group) >= MIN_BARE_PRICES and beside_prices < len(group) / 2
        if counts_up or not (is_the_custom or stands_alone):
            others += group
    return others
