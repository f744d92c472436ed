"""Dishes from a layout never seen before, with their sections, descriptions and photos."""

from bisect import bisect_left

from crawler.extract.entries import FoundDish, card_of, count_in, find_entries
from crawler.extract.layout import HEADING, Element, Layout
from crawler.extract.phrases import Phrase, read_phrases
from crawler.extract.urls import photo_urls
from crawler.extract.wording import (
    ADD_ON,
    NOT_A_COURSE,
)
from crawler.records import MenuItem


def general_items(layout: Layout, base: str, is_menu_page: bool) -> list[MenuItem]:
    rows = read_phrases(layout)
    if not (entries := find_entries(rows, is_menu_page)):
        return []
    names = [entry.name.line for entry in entries]
    headings = _headings(rows, entries)
    heading_lines = [row.line for row in headings]
    items = []
    for entry, end in zip(entries, [*(e.name.index for e in entries[1:]), len(rows)], strict=True):
        before = bisect_left(heading_lines, entry.name.line)
        if before < len(headings):
            end = min(end, headings[before].index)
        section = headings[before - 1].words.name if before else None
        if section and NOT_A_COURSE.search(section):
            continue
        card = card_of(entry.name, names, heading_lines)
        listing = card.parent if card else entry.name.source.block
        end = min(end, bisect_left(rows, listing.end, key=lambda row: row.line)) if listing else end
        pictures = layout.pictures[card.first_picture : card.last_picture] if card else []
        price = (entry.price.words.price if entry.price else None) or (None, None)
        description = _description(entry, rows[entry.name.index + 1 : end], card)
        items.append(
            MenuItem(entry.name.words.name, None, section, description, *price, photo_urls(pictures, base))
        )
    return items


def _headings(rows: list[Phrase], entries: list[FoundDish]) -> list[Phrase]:
    """Prominent rows that are outside every dish's own box."""
    named = {entry.name.index for entry in entries}
    names = [entry.name.line for entry in entries]
    found = []
    for row in rows:
        if row.index in named or row.words.price or not row.words.name or row.score < 1.5:
            continue
        around = next((count for box in row.box.outward() if (count := count_in(names, box))), 0)
        place = bisect_left(names, row.line)
        box = next((box for box in row.box.outward() if count_in(names, box)), row.box)
        leads_dishes = place < len(names) and names[place] < box.end
        if leads_dishes and (around > 1 or row.box.emphasis == HEADING):
            found.append(row)
    return found


def _description(entry: FoundDish, following: list[Phrase], card: Element | None) -> str | None:
    """What follows the name in its box or, where dishes have no boxes, up to the price or one row more."""
    if card and card.end > entry.name.line + 1 and any(r.words.name for r in following if r.line < card.end):
        following = [row for row in following if row.line < card.end]
    elif entry.name.words.rest:
        following = []
    else:
        before_price = [
            row for row in following if row.index <= (entry.price or entry.name).index and row.words.name
        ]
        following = before_price or [row for row in following[:2] if row.words.name and row.score < 1][:1]
    texts = (
        f"{r.words.name} {r.words.rest}".strip() for r in following if not r.words.price or r is entry.price
    )
    parts = [
        entry.name.words.rest,
        next((text for text in texts if text and not ADD_ON.match(text)), ""),
    ]
    return " ".join(filter(None, parts)) or None
