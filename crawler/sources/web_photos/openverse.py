"""Searching Openverse, without an account."""

from typing import Any

from scrapy.http import Response

from crawler.fetching.hosts import MAX_WAIT, retry_after
from crawler.fetching.outcomes import header
from crawler.licenses import open_license
from crawler.sources.web_photos.credit import Hit, credited

URL = "https://api.openverse.org"
PATH = "/v1/images/"
DELAY = 3.1  # It allows 20 requests a minute.


def query(words: str) -> dict[str, Any]:
    # Commons was asked already, and Openverse would give its files again at full size.
    return {"q": words, "license": "by,by-sa,cc0,pdm", "excluded_source": "wikimedia", "page_size": 20}


def read_reply(reply: dict[str, Any]) -> tuple[list[Hit], dict[str, Any] | None]:
    """The usable photos, best match first, and the parameters that ask for the next page."""
    hits = [
        credited(
            result.get("url"),
            result.get("title") or "",
            result.get("creator") or "",
            open_license(f"cc {result.get('license')} {result.get('license_version')}"),
            result.get("foreign_landing_url"),
        )
        for result in reply["results"]
    ]
    page = reply.get("page", 1)
    return [hit for hit in hits if hit], {"page": page + 1} if page < reply["page_count"] else None


def ends_the_day(response: Response) -> bool:
    """Whether the day's quota is used up. The minute's gives status 429 too, with a short wait."""
    if header(response, "X-RateLimit-Available-anon_sustained") == "0":
        return True
    return response.status == 429 and (retry_after(header(response, "Retry-After")) or 0) > MAX_WAIT
