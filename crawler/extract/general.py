"""Dishes from a layout never seen before.

Each price has a few lines near it. Among the prices that look alike, the lines that could name them vote for
a look, and the most name-like look that recurs beside most of those prices is the look of the names.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from crawler.extract.layout import HEADING, Box, Layout
from crawler.extract.rows import Row, read_rows
from crawler.extract.urls import photo_urls
from crawler.extract.wording import CONTROL, EXTRA, NOT_A_DISH, name_likeness
from crawler.records import MenuItem

MAX_DISTANCE = 7  # In rows, from a name to its price.
MIN_DISHES = 2


@dataclass
class Entry:
    name: Row
    price: Row | None


def general_items(layout: Layout, base: str) -> list[MenuItem]:
    rows = read_rows(layout)
    entries = _without_options(_named_prices(rows))
    if len(entries) < MIN_DISHES or (len(entries) == MIN_DISHES and len({e.name.look for e in entries}) > 1):
        return []
    entries = sorted([*entries, *_unpriced(rows, entries)], key=lambda entry: entry.name.index)
    names = [entry.name.line for entry in entries]
    headings = _headings(rows, entries)
    heading_lines = [row.line for row in headings]
    items = []
    for entry, end in zip(entries, [*(e.name.index for e in entries[1:]), len(rows)], strict=True):
        before = bisect_left(heading_lines, entry.name.line)
        if before < len(headings):
            end = min(end, headings[before].index)
        section = headings[before - 1].words.name if before else None
        card = _card(entry.name, names, heading_lines)
        pictures = layout.pictures[card.first_picture : card.last_picture] if card else []
        price = (entry.price.words.price if entry.price else None) or (None, None)
        description = _description(entry, rows[entry.name.index + 1 : end], card)
        items.append(
            MenuItem(entry.name.words.name, None, section, description, *price, photo_urls(pictures, base))
        )
    return items


def _count(lines: list[int], box: Box) -> int:
    return bisect_left(lines, box.end) - bisect_left(lines, box.start)


def _card(row: Row, peers: list[int], strangers: list[int]) -> Box | None:
    """The largest box around a row that holds no other of its `peers`, and no stranger."""
    card = None
    for box in row.box.outward():
        if _count(peers, box) > 1 or _count(strangers, box):
            break
        card = box
    return card


def _neighbourhoods(rows: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Each price, and the rows that could be its name. Several sizes count as one price."""
    worded = [row.line for row in rows if row.words.name]
    prices: list[tuple[Row, Box]] = []
    for row in rows:
        if row.words.price:
            scope = next((box for box in row.box.outward() if _count(worded, box)), row.box)
            follows_price = row.index and rows[row.index - 1].words.price and scope.start < row.line
            if row.words.name or not follows_price:
                prices.append((row, scope))
    lines = [row.line for row, _ in prices]
    found, taken_until = [], 0
    for row, scope in prices:
        card = _card(row, lines, [])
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


def _first_row(rows: list[Row], box: Box) -> int:
    return min(bisect_left(rows, box.start, key=lambda row: row.line), len(rows) - 1)


def _until_price(rows: list[Row]) -> list[Row]:
    return rows[: next((n for n, row in enumerate(rows) if row.words.price), len(rows))]


def _named_prices(rows: list[Row]) -> list[Entry]:
    alike = defaultdict(list)
    for price, near in _neighbourhoods(rows):
        alike[price.price_look].append((price, near))
    entries: dict[int, Entry] = {}
    for group in alike.values():
        votes = Counter(look for _, near in group for look in {row.look for row in near})
        scores = defaultdict(list)
        for _, near in group:
            for place, row in enumerate(near):
                scores[row.look].append(row.score - 0.2 * place)
        merit = {
            look: fmean(scores[look]) + 3 * count / len(group) - 4 * (count <= len(group) / 2)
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
                    entries[name.index] = Entry(name, price)
    return [entries[index] for index in sorted(entries)]


def _is_convincing(name: Row, price: Row, behind_best_look: float, prices_alike: int) -> bool:
    if not name.may_be_name or NOT_A_DISH.match(price.words.name):
        return False
    if EXTRA.match(name.words.name) and not name.box.emphasis:
        return False
    if name is not price and name_likeness(price.words.name) < -1 and price.words.rest and prices_alike < 3:
        return False  # An amount in the middle of a sentence.
    return name.score >= (0.5 if behind_best_look > 1 or prices_alike < 3 else -2)


def _without_options(entries: list[Entry]) -> list[Entry]:
    """Drop the priced choices that stand inside a dish's own box."""
    lines = defaultdict(list)
    for entry in entries:
        lines[entry.name.look].append(entry.name.line)
    kept, inside_until = [], 0
    for entry in entries:
        if entry.name.line < inside_until:
            continue
        kept.append(entry)
        peers, price = lines[entry.name.look], entry.price or entry.name
        box = next((box for box in entry.name.box.outward() if box.start <= price.line < box.end), None)
        if box and len(peers) > 2 and _count(peers, box) == 1 and box.end - box.start > 1:
            inside_until = box.end
    return kept


def _unpriced(rows: list[Row], entries: list[Entry]) -> list[Entry]:
    """Dishes with no price, which stand among priced ones and look like them."""
    named = {entry.name.index for entry in entries}
    priced = Counter(entry.name.look for entry in entries)
    span = rows[entries[0].name.index : entries[-1].name.index + 1]
    seen = Counter(row.look for row in span)
    return [
        Entry(row, None)
        for row, following in pairwise(span)
        if row.index not in named and row.may_be_name and row.box.emphasis and following.index not in named
        if priced[row.look] >= max(3, 0.7 * seen[row.look])
    ]


def _headings(rows: list[Row], entries: list[Entry]) -> list[Row]:
    """Prominent rows that are outside every dish's own box."""
    named = {entry.name.index for entry in entries}
    names = [entry.name.line for entry in entries]
    found = []
    for row in rows:
        if row.index in named or row.words.price or not row.may_be_name or row.score < 1.5:
            continue
        around = next((count for box in row.box.outward() if (count := _count(names, box))), 0)
        place = bisect_left(names, row.line)
        box = next((box for box in row.box.outward() if _count(names, box)), row.box)
        leads_dishes = place < len(names) and names[place] < box.end
        if leads_dishes and (around > 1 or row.box.emphasis == HEADING):
            found.append(row)
    return found


def _description(entry: Entry, following: list[Row], card: Box | None) -> str | None:
    """What follows the name in its box or, where dishes have no boxes, up to the price or one row more."""
    if card and card.end > entry.name.line + 1:
        following = [row for row in following if row.line < card.end]
    elif entry.price:
        before_price = [row for row in following if row.index <= entry.price.index and row.words.name]
        following = before_price or [row for row in following[:2] if row.words.name and row.score < 0.5][:1]
    texts = (
        f"{r.words.name} {r.words.rest}".strip() for r in following if not r.words.price or r is entry.price
    )
    parts = [
        entry.name.words.rest,
        next((text for text in texts if text and not CONTROL.fullmatch(text)), ""),
    ]
    return " ".join(filter(None, parts)) or None
