"""What several kinds of Yelp page share: embedded JSON, photo URLs and the block page."""

import html
import json
import re
from dataclasses import dataclass
from typing import Any

from bs4 import BeautifulSoup, Tag

from crawler.extract.markup import collapse_spaces, soup_of

PHOTO_PATH = re.compile(r"/bphoto/([\w-]+)/")
JSON_OBJECT_START = re.compile(r'\{\s*"')
# Good pages are far larger, and may name the captcha service or quote the refusal in a review.
MAX_BLOCK_PAGE_BYTES = 20_000
BLOCK_PHRASES = (
    b"captcha-delivery.com",
    b"not allowed to access this page",
    b"not allowed to access the page",
)


class PageChangedError(Exception):
    """The page is not of the kind that was asked for, or its layout is no longer the known one."""


@dataclass(frozen=True)
class GalleryPhoto:
    url: str
    caption: str | None = None


def is_block_page(content: bytes) -> bool:
    if len(content) > MAX_BLOCK_PAGE_BYTES:
        return False
    text = b" ".join(content.lower().split())
    return any(phrase in text for phrase in BLOCK_PHRASES)


def yelp_photo_id(url: str) -> str | None:
    """The case-sensitive id that names a photo whatever its host and size."""
    match = PHOTO_PATH.search(url)
    return match[1] if match else None


def original_photo_url(url: object) -> str | None:
    """The URL of the photo at its original size; None for placeholders, avatars and anything else."""
    if isinstance(url, str) and (match := PHOTO_PATH.search(url)):
        return url[: match.end()] + "o.jpg"
    return None


def yelp_soup(content: bytes) -> BeautifulSoup:
    return soup_of(content, "utf-8")


def embedded_json(script: Tag) -> dict[str, Any]:
    """The object in a script: HTML-escaped inside a comment, bare, or assigned to a variable."""
    text = (script.string or "").strip()
    if text.startswith("<!--"):
        text = html.unescape(text)
    if not (start := JSON_OBJECT_START.search(text)):
        return {}
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, start.start())[0]
    except (ValueError, RecursionError):
        return {}


def dig(value: Any, *keys: str) -> Any:
    """The value at a path of keys, or None where the path ends early."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def trimmed(value: object) -> str | None:
    return collapse_spaces(value) if isinstance(value, str) else None
