"""Searching Wikimedia Commons."""

import re
from typing import Any

from crawler.errors import TaskError
from crawler.extract.markup import soup_of
from crawler.licenses import open_license
from crawler.sources.web_photos.credit import Hit, credited
from crawler.tasks import TaskReason

URL = "https://commons.wikimedia.org"
PATH = "/w/api.php"
THUMBNAIL_WIDTH = 960  # One of the few widths that Commons serves.
PHOTO_TYPES = {"image/jpeg", "image/png", "image/webp", "image/tiff"}


def query(words: str) -> dict[str, Any]:
    return {
        "action": "query",
        "format": "json",
        "generator": "search",
        "gsrsearch": f"{words} filetype:bitmap",
        "gsrnamespace": 6,
        "gsrlimit": 50,
        "prop": "imageinfo",
        "iiprop": "url|mime|extmetadata",
        "iiurlwidth": THUMBNAIL_WIDTH,
        "iiextmetadatafilter": "Artist|Attribution|License|LicenseShortName",
    }


def read_reply(reply: dict[str, Any]) -> tuple[list[Hit], dict[str, Any] | None]:
    """The usable photos, best match first, and the parameters that ask for the next page."""
    if error := reply.get("error"):  # It comes with status 200.
        code = str(error.get("code"))
        raise TaskError(TaskReason.RATE_LIMITED if code == "ratelimited" else TaskReason.SERVER_ERROR, code)
    if not reply.keys() & {"batchcomplete", "query", "continue"}:
        raise ValueError("not a reply to a search")
    pages = sorted(reply.get("query", {}).get("pages", {}).values(), key=lambda page: page.get("index", 0))
    return [hit for page in pages if (hit := read_file(page))], reply.get("continue")


def read_file(page: dict[str, Any]) -> Hit | None:
    info = (page.get("imageinfo") or [{}])[0]
    if "mime" in info and info["mime"] not in PHOTO_TYPES:
        return None
    facts = {key: str(fact.get("value", "")) for key, fact in (info.get("extmetadata") or {}).items()}
    return credited(
        info.get("thumburl") or info.get("url"),
        page.get("title", "").removeprefix("File:").rsplit(".", 1)[0],
        _author(facts),
        open_license(facts.get("LicenseShortName", "")) or open_license(facts.get("License", "")),
        info.get("descriptionurl"),
    )


def _author(facts: dict[str, str]) -> str:
    """The author, with the credit line that they ask for where it says more."""
    artist, line = (_plain(facts.get(key, "")) for key in ("Artist", "Attribution"))
    return f"{artist} ({line})" if artist and line not in artist else artist or line


def _plain(html: str) -> str:
    soup = soup_of(f"<div>{html}</div>".encode(errors="replace"), "utf-8")
    for hidden in soup.find_all(style=re.compile(r"display *: *none")):
        hidden.extract()
    return " ".join(soup.get_text().split())
