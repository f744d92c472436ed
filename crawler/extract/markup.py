"""Helpers shared by everything that reads a page."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag

MAX_DEPTH = 512
# After another non-ASCII character, U+0085 and U+00A0 may be a byte of mojibake that curation can mend.
WHITE_SPACE = re.compile(r"(?:[^\S\x85\xa0]|(?<![^\x00-\x7f])\s)\s*")


class ShallowSoup(BeautifulSoup):
    """Caps nesting as browsers do, since building each node takes time in proportion to its depth."""

    def handle_starttag(self, *args: Any, **kwargs: Any) -> Tag | None:
        if len(self.tagStack) > MAX_DEPTH:
            self.endData()
            for _ in range(MAX_DEPTH // 2):
                self.popTag()
        return super().handle_starttag(*args, **kwargs)


def soup_of(content: bytes, encoding: str | None = None) -> BeautifulSoup:
    return ShallowSoup(content, "lxml", from_encoding=encoding)


def collapse_spaces(text: str) -> str | None:
    return WHITE_SPACE.sub(" ", text).strip(" ") or None


def text_of(tag: Tag | None) -> str | None:
    """The tag's text with white space collapsed, or None when there is no tag or no text."""
    if tag is None:
        return None
    # Inline markup may cut a word in two, so only a line break counts as a space.
    strings = {id(string) for string in tag.strings}
    parts = (
        str(node) if id(node) in strings else " "
        for node in tag.descendants
        if id(node) in strings or (isinstance(node, Tag) and node.name in ("br", "p", "div", "li", "td"))
    )
    return collapse_spaces("".join(parts))
