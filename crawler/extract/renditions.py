"""Telling from their addresses that two files are sizes of one picture."""

import re
from urllib.parse import urlsplit

SIZE_IN_NAME = re.compile(
    r"([-_](?P<width>\d{2,4})(x\d{0,4}|w)|-p-(?P<webflow>\d{3,4})|@\dx|-scaled"
    r"|[-_.](?P<small>thumb(nail)?|small|sm|mobile)|[-_](large|lg|full))(?=\.\w+$)",
    re.I,
)
SMALL_FOLDER = re.compile(r"/(thumb(nail)?s?|small)(?=/)", re.I)
LARGE_FOLDER = re.compile(r"/(full(size)?|large|big|originals?)(?=/)", re.I)
SIZE_PARAMETER = re.compile(r"(?:w|width|format|resize|fit)=(\d{1,5})", re.I)
OTHER_PARAMETER = re.compile(r"(h|height|q|quality|dpr|auto|fit|crop|fm|format|v|ver|ssl)=", re.I)
THUMBNAIL, ORIGINAL = 1, 10**6


def picture_key(url: str) -> str:
    parts = urlsplit(url)
    path = SIZE_IN_NAME.sub("", LARGE_FOLDER.sub("", SMALL_FOLDER.sub("", parts.path)))
    query = [p for p in parts.query.split("&") if not (SIZE_PARAMETER.match(p) or OTHER_PARAMETER.match(p))]
    return f"{parts.netloc.removeprefix('www.')}{path}?{'&'.join(query)}"


def size_in(url: str) -> int:
    """The width that an address states. One that states none is taken for the original."""
    parts = urlsplit(url)
    if asked := next(filter(None, map(SIZE_PARAMETER.match, parts.query.split("&"))), None):
        return int(asked[1])
    named = SIZE_IN_NAME.search(parts.path)
    if SMALL_FOLDER.search(parts.path) or (named and named["small"]):
        return THUMBNAIL
    if named and (width := named["width"] or named["webflow"]):
        return int(width)
    return ORIGINAL + bool(named or LARGE_FOLDER.search(parts.path))
