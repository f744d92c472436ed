"""The addresses that a page gives, for links and for photos."""

import re
from collections.abc import Iterable
from urllib.parse import urldefrag, urljoin, urlsplit

from bs4 import Tag

NOT_A_PHOTO = re.compile(
    r"(?<![a-z])(logos?|(fav)?icons?|placeholder|sprites?|spacer|blank|pixel|loader|loading|spinner|badge"
    r"|divider|separator|transparent|dummy|(no|default|missing)[-_ ]?(image|photo|img)|coming[-_ ]?soon)"
    r"(?![a-z])|\.(svg|gif|ico)$",
    re.I,
)
FULL_SIZE = ("data-large_image", "data-orig-file", "data-zoom-image", "data-image")
SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-bg", "src")
CANDIDATE = re.compile(r"(?<!\S)(\S+)\s+(\d+(?:\.\d+)?)[wx]\b")
BACKGROUND = re.compile(r"background[^;(]{0,40}url\(\s*['\"]?([^'\")]+)")
PHOTO_FILE = re.compile(r"\.(jpe?g|png|webp|avif)(\?|$)", re.I)
MAX_ICON_PIXELS = 48


def absolute(reference: object, base: str) -> str | None:
    """An http(s) URL without its fragment. Without a base, a relative reference stays as written."""
    if not isinstance(reference, str) or not reference.strip():
        return None
    try:
        url = urldefrag(urljoin(base, reference.strip())).url
        parts = urlsplit(url)
    except ValueError:
        return None
    is_web = parts.scheme in ("http", "https") and parts.hostname
    return url if is_web or (url and not base and not parts.scheme) else None


def photo_urls(references: Iterable[object], base: str) -> tuple[str, ...]:
    urls = filter(None, (absolute(reference, base) for reference in references))
    # Only the file and its folder count: a restaurant may well be called Icon.
    photos = (url for url in urls if not NOT_A_PHOTO.search("/".join(urlsplit(url).path.split("/")[-2:])))
    return tuple(dict.fromkeys(photos))


def picture_of(tag: Tag) -> str | None:
    """The largest version of the picture that a tag shows, unless it is an icon."""
    if tag.name != "img":
        match = BACKGROUND.search(str(tag.get("style", "")))
        return match[1] if match else str(tag.get("data-bg", "")) or None
    if _is_icon(tag):
        return None
    link = str(tag.parent.get("href", "")) if tag.parent else ""
    candidates = [
        link if PHOTO_FILE.search(link) else "",
        *(str(tag.get(name, "")) for name in FULL_SIZE),
        *(_largest(str(tag.get(name, ""))) for name in SOURCE_SETS),
        *(str(tag.get(name, "")) for name in SOURCES),
    ]
    return next((url for url in candidates if url and not url.startswith("data:")), None)


def _largest(source_set: str) -> str:
    candidates = CANDIDATE.findall(re.sub(r"(\s[\d.]+[wx]),", r"\1 ", source_set))
    return max(candidates, key=lambda candidate: float(candidate[1]), default=("",))[0]


def _is_icon(image: Tag) -> bool:
    sides = (re.fullmatch(r"(\d{1,5})(px)?", str(image.get(side, ""))) for side in ("width", "height"))
    is_lazy = any(name.startswith("data-") and "src" in name for name in image.attrs)
    if any(side and is_lazy < int(side[1]) <= MAX_ICON_PIXELS for side in sides):
        return True
    return bool(re.search(r"\b(logo|icon|emoji|avatar)\b", f"{image.get('class')} {image.get('alt')}", re.I))
