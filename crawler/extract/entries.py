"""Which rows of a page name dishes.

Each price has a few lines near it. Among the prices that look alike, the lines that could name them vote for
a look, and the most name-like look that recurs beside most of those prices is the look of the names.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from crawler.extract.layout import Element
from crawler.extract.phrases import Phrase
from crawler.extract.wording import (
    EXTRA,
    INGREDIENTS,
    NOT_A_DISH,
    OCCASION,
)

MAX_DISTANCE = 7  # In rows, from a name to its price.
MIN_DISHES = 2


@dataclass
class FoundDish:
    name: Phrase
    price: Phrase | None


def find_entries(rows: list[Phrase], is_menu_page: bool) -> list[FoundDish]:
    entries = _without_options(_named_prices(rows), rows)
    if is_menu_page and len(entries) < MIN_DISHES:
        entries = _described(rows)
    if len(entries) < MIN_DISHES or (len(entries) == MIN_DISHES and len({e.name.look for e in entries}) > 1):
        return []
    return sorted([*entries, *_unpriced(rows, entries)], key=lambda entry: entry.name.index)


def count_in(lines: list[int], box: Element) -> int:
    return bisect_left(lines, box.end) - bisect_left(lines, box.start)


def card_of(row: Phrase, peers: list[int], strangers: list[int]) -> Element | None:
    """The largest box around a row that holds no other of its `peers`, and no stranger."""
    card = None
    for box in row.box.outward():
        if count_in(peers, box) > 1 or count_in(strangers, box):
            break
        card = box
    return card


def _neighbourhoods(rows: list[Phrase]) -> list[tuple[Phrase, list[Phrase]]]:
    """Each price, and the rows that could be its name. Several sizes count as one price."""
    worded = [row.line for row in rows if row.words.name]
    prices: list[tuple[Phrase, Element]] = []
    for row in rows:
        if row.words.price:
            scope = next((box for box in row.box.outward() if count_in(worded, box)), row.box)
            follows_price = row.index and rows[row.index - 1].words.price and scope.start < row.line
            if row.words.name or not follows_price:
                prices.append((row, scope))
    lines = [row.line for row, _ in prices]
    found, taken_until = [], 0
    for row, scope in prices:
        card = card_of(row, lines, [])
        end = card.end if card else 0
        before = _until_price(rows[max(row.index - MAX_DISTANCE, 0) : row.index][::-1])[::-1]
        before = [other for other in before if other.line >= taken_until]
        taken_until = end
        if not row.words.name and scope.end > row.line + 1 and rows[_first_row(rows, scope)].is_only_price:
            # The box opens with a price, so prices come before their names.
            end = max(end, scope.end)
            before = [other for other in before if other.line < scope.start]
        after = _until_price([r for r in rows[row.index + 1 : row.index + MAX_DISTANCE] if r.line < end])
        found.append((row, [other for other in (*before, row, *after) if other.words.name]))
    return found


def _first_row(rows: list[Phrase], box: Element) -> int:
    return min(bisect_left(rows, box.start, key=lambda row: row.line), len(rows) - 1)


def _until_price(rows: list[Phrase]) -> list[Phrase]:
    return rows[: next((n for n, row in enumerate(rows) if row.words.price), len(rows))]


def _named_prices(rows: list[Phrase]) -> list[FoundDish]:
    alike = defaultdict(list)
    for price, near in _neighbourhoods(rows):
        if not any(OCCASION.search(row.text) for row in near):
            alike[price.price_look].append((price, near))
    entries: dict[int, FoundDish] = {}
    for group in alike.values():
        votes = Counter(look for _, near in group for look in {row.look for row in near})
        scores = defaultdict(list)
        for _, near in group:
            for place, row in enumerate(near):
                scores[row.look].append(row.score - 0.2 * place)
        merit = {
            look: fmean(scores[look]) + 3 * count / len(group) - 6 * (count <= len(group) / 2)
            for look, count in votes.items()
        }
        for price, near in group:
            # Of two headings, the nearer names the dish.
            ranks = {
                row.index: merit[row.look] + row.score / 2 - abs(price.index - row.index) / 20 for row in near
            }
            name = rows[max(ranks, key=lambda index: ranks[index])] if near else None
            if name and _is_convincing(name, price, max(merit.values()) - merit[name.look], len(group)):
                known = entries.get(name.index)
                if not (known and known.price and known.price.index < price.index):
                    entries[name.index] = FoundDish(name, price)
    return [entries[index] for index in sorted(entries)]


def _is_convincing(name: Phrase, price: Phrase, behind_best_look: float, prices_alike: int) -> bool:
    if not name.may_be_name or NOT_A_DISH.match(price.words.name):
        return False
    if EXTRA.match(name.words.name) and not name.box.emphasis:
        return False
    return name.score >= (0.5 if behind_best_look > 1 or prices_alike < 3 else -2)


def _without_options(entries: list[FoundDish], rows: list[Phrase]) -> list[FoundDish]:
    """Priced choices inside a dish's box are not dishes. The first prices a dish that has no price."""
    uses = Counter(entry.name.look for entry in entries)
    lines = defaultdict(list)
    for row in rows:
        if uses[row.look] > 2:
            lines[row.look].append(row.line)
    by_name = {entry.name.index: entry for entry in entries}
    kept: list[FoundDish] = []
    owner, inside_until = None, 0
    for row in rows:
        entry = by_name.get(row.index)
        if owner and row.line < inside_until and uses[row.look] < 2 * uses[owner.look]:
            if entry and not (kept and kept[-1].name is owner):
                kept.append(FoundDish(owner, entry.price))
            continue
        if entry:
            kept.append(entry)
        if row.look in lines and (entry or (row.box.emphasis and row.may_be_name)):
            boxes = (box for box in row.box.outward() if count_in(lines[row.look], box) == 1)
            price_line = entry.price.line if entry and entry.price else row.line
            for box in boxes:
                if box.end - box.start > 1 and (
                    box.start == row.line or inside_until <= price_line > row.line
                ):
                    owner, inside_until = row, box.end
    return kept


def _described(rows: list[Phrase]) -> list[FoundDish]:
    """A menu without prices: prominent names that look alike, most of them above a list of ingredients."""
    alike = defaultdict(list)
    for row, following in pairwise(rows):
        if row.box.emphasis and row.may_be_name:
            about = row.words.rest or ("" if following.box.emphasis else following.text)
            alike[row.look].append((row, 0 < len(about) < 250 and bool(INGREDIENTS.search(about))))
    lists = [group for group in alike.values() if sum(fits for _, fits in group) >= max(5, 0.6 * len(group))]
    return [FoundDish(row, None) for row, _ in max(lists, key=len, default=[])]


def _unpriced(rows: list[Phrase], entries: list[FoundDish]) -> list[FoundDish]:
    """Dishes with no price, which stand among priced ones and look like them."""
    named = {entry.name.index for entry in entries}
    priced = Counter(entry.name.look for entry in entries)
    span = rows[entries[0].name.index : entries[-1].name.index + 1]
    seen = Counter(row.look for row in span)
    return [
        FoundDish(row, None)
        for row, following in pairwise(span)
        if row.index not in named and row.may_be_name and row.box.emphasis and following.index not in named
        if priced[row.look] >= max(3, 0.7 * seen[row.look])
    ]
