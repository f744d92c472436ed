"""A page as the lines that a visitor sees, each with its look and the boxes around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bs4 import BeautifulSoup, NavigableString, Tag
from bs4.element import PageElement

from crawler.extract.urls import picture_of

UNSEEN_TAG = re.compile(r"head|title|script|style|template|svg|nav|select|textarea|iframe|del|s|strike")
UNSEEN_CLASS = re.compile(r"sr-only|screen-reader-text|visually-?hidden")
INLINE_TAG = re.compile(
    r"a|span|b|strong|i|em|u|font|small|big|sup|sub|mark|abbr|bdi|ins|img|label|wbr|data|time"
)
NAME_CLASS = re.compile(r"(title|name|heading|titel|titre|nombre|nome?)(?![a-z])", re.I)
BOLD_STYLE = re.compile(r"font-weight:\s*(bold|[6-9]00)")
SEAM = "\x1f"  # Where the look changes inside a line.
HEADING, BOLD = 3, 2


@dataclass(eq=False)
class Element:
    """An element, as the ranges of lines and of pictures that it holds."""

    parent: "Element | None" = field(repr=False)
    look: str
    emphasis: int
    start: int
    first_picture: int
    end: int = 0
    last_picture: int = 0

    def outward(self, limit: int = 16) -> Iterator["Element"]:
        """This box and those around it. The limit keeps deep nesting cheap."""
        box: Element | None = self
        while box and limit:
            yield box
            box, limit = box.parent, limit - 1


@dataclass
class Line:
    text: str
    box: Element  # The innermost one around the line's first word.
    block: Element


class Layout:
    def __init__(self, soup: BeautifulSoup) -> None:
        self.lines: list[Line] = []
        self.pictures: list[str] = []
        self._parts: list[str] = []
        self._lead: Element | None = None
        self._has_word = False
        self._closed = ""
        root = Element(None, "", 0, 0, 0)
        pending: list[tuple[PageElement | None, Element, Element]] = [(soup, root, root)]
        while pending:
            node, box, block = pending.pop()
            if node is None:
                self._close(box, block)
            elif type(node) is NavigableString:
                self._write(str(node), box, block)
            elif isinstance(node, Tag) and node.name == "noscript":
                self.pictures.extend(filter(None, [picture_of(node)]))
            elif isinstance(node, Tag) and not _is_unseen(node):
                if node.name == "sup" and (mark := self._superscript(node)) is not None:
                    self._parts.append(mark)
                    continue
                box, block = self._open(node, box, block)
                pending.append((None, box, block))
                pending.extend((child, box, block) for child in reversed(node.contents))
        root.end = len(self.lines)

    def _superscript(self, tag: Tag) -> str | None:
        """Raised cents belong to the price, and allergen marks to nothing. None for ordinary text."""
        text = (
            str(tag.contents[0]).strip() if tag.contents and type(tag.contents[0]) is NavigableString else "$"
        )
        if re.fullmatch(r"[.,]?\d\d", text) and self._parts and self._parts[-1].rstrip(SEAM)[-1:].isdigit():
            self._parts[-1] = self._parts[-1].rstrip(SEAM)
            return f".{text[-2:]}"
        return None if re.search(r"[$€£]|[^\W\d]{2}", text) else " "

    def _open(self, tag: Tag, parent: Element, block: Element) -> tuple[Element, Element]:
        classes = tag.get_attribute_list("class")
        style = str(tag.get("style", ""))
        # Later classes, and those with numbers, tend to tell one dish from the next.
        look = f"{tag.name}.{re.sub(r'[0-9].*', '', classes[0]) if classes else ''}"
        is_card = tag.name == "a" and sum(isinstance(child, Tag) for child in tag.contents) > 1
        is_inline = bool(INLINE_TAG.fullmatch(tag.name)) and not is_card
        emphasis = parent.emphasis if is_inline or parent.look[:2] in ("h2", "h3", "h4") else 0
        if re.fullmatch(r"h[1-6]|dt", tag.name) or NAME_CLASS.search(" ".join(classes)):
            emphasis = HEADING
        elif tag.name in ("b", "strong", "th") or BOLD_STYLE.search(style) or "font-bold" in classes:
            emphasis = max(emphasis, BOLD)
        if not is_inline:
            self._end_line(block)
        elif tag.name in ("em", "i", "small", "span", "b", "strong"):
            self._seam(opening=look + style)
        if tag.name == "td":
            look += str(len(self.lines) - parent.start)  # Columns look alike, but are not.
        box = Element(parent, look + style[:40] * is_inline, emphasis, len(self.lines), len(self.pictures))
        if picture := picture_of(tag):
            self.pictures.append(picture)
        return box, block if is_inline else box

    def _seam(self, opening: str) -> None:
        """Editors cut one phrase into several elements of the same look."""
        if self._parts and self._parts[-1] == SEAM and opening == self._closed:
            self._parts.pop()
        else:
            self._parts.append(SEAM)

    def _close(self, box: Element, block: Element) -> None:
        if box is block:
            self._end_line(block)
        else:
            self._parts.append(SEAM)
            self._closed = box.look
        box.end, box.last_picture = len(self.lines) + bool(self._lead), len(self.pictures)

    def _write(self, text: str, box: Element, block: Element) -> None:
        rows = text.split("\n") if block.look.startswith("pre.") else [text]
        for number, row in enumerate(rows):
            if number:
                self._end_line(block)
            self._parts.append(row)
            if not self._has_word and row.strip():
                self._has_word = bool(re.search(r"[^\W\d_]", row))
                self._lead = box if self._has_word else self._lead or box

    def _end_line(self, block: Element) -> None:
        if self._lead:
            text = re.sub(r"[^\S\x1f]+", " ", "".join(self._parts).replace("\u200b", ""))
            self.lines.append(Line(text.strip(), self._lead, block))
        self._parts, self._lead, self._has_word = [], None, False


def _is_unseen(tag: Tag) -> bool:
    """Hidden tabs hold menus, so only what can never be a dish is left out."""
    if UNSEEN_TAG.fullmatch(tag.name) or tag.get("role") == "navigation":
        return True
    return any(map(UNSEEN_CLASS.fullmatch, tag.get_attribute_list("class")))
