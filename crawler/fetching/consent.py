"""What a site says that it allows: robots.txt, as RFC 9309 reads it, and opt-outs from machine learning."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable

from protego import Protego
from scrapy.http import HtmlResponse, Response
from yarl import URL

from crawler.errors import TaskError
from crawler.fetching.hosts import MAX_WAIT
from crawler.tasks import TaskReason

AGENT = "menuset"
ROBOTS_BYTES = 512 << 10
ROBOTS_LIFETIME = 24 * 3600
UNREACHABLE_LIFETIME = 300
OPT_OUTS = {"noai", "noimageai", "noml"}
VALUED_DIRECTIVES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
# A missing robots.txt allows everything. An unreachable one allows nothing.
ROBOTS_MISSING = {
    TaskReason.NOT_FOUND,
    TaskReason.FORBIDDEN,
    TaskReason.HTTP_ERROR,
    TaskReason.TOO_MANY_REDIRECTS,
}


class Robots:
    def __init__(self, download: Callable[[URL], Awaitable[Response]]) -> None:
        self._download = download
        self._known: dict[URL, tuple[Protego | TaskError, float]] = {}
        self._locks: dict[URL, asyncio.Lock] = {}

    async def crawl_delay(self, url: URL) -> float:
        """The delay that the site asks for. Raises if it does not allow this URL."""
        origin = url.origin()
        async with self._locks.setdefault(origin, asyncio.Lock()):
            if origin not in self._known or self._known[origin][1] < time.monotonic():
                self._known[origin] = await self._read(origin)
        rules, _ = self._known[origin]
        if isinstance(rules, TaskError):
            raise TaskError(rules.reason, rules.detail)
        if not rules.can_fetch(str(url), AGENT):
            raise TaskError(TaskReason.ROBOTS_DISALLOWED)
        delay = rules.crawl_delay(AGENT) or 0
        if delay > MAX_WAIT:
            raise TaskError(TaskReason.CRAWL_DELAY_TOO_LONG, f"{delay:.0f} s")
        return delay

    async def _read(self, origin: URL) -> tuple[Protego | TaskError, float]:
        try:
            content = (await self._download(origin / "robots.txt")).body[:ROBOTS_BYTES]
        except TaskError as error:
            if error.reason in (TaskReason.SERVER_ERROR, TaskReason.TOO_LARGE):
                error = TaskError(TaskReason.ROBOTS_UNREACHABLE, error.detail)
            if error.reason not in ROBOTS_MISSING:
                return error, time.monotonic() + UNREACHABLE_LIFETIME
            content = b""
        return Protego.parse(content.decode("utf-8-sig", "replace")), time.monotonic() + ROBOTS_LIFETIME


def check_opt_out(response: Response) -> None:
    values = [value.decode("latin-1") for value in response.headers.getlist("X-Robots-Tag")]
    if isinstance(response, HtmlResponse) and re.search(rb"(?i)no(ai|imageai|ml)\b", response.body):
        values += [
            meta.attrib.get("content", "")
            for meta in response.css("meta[name]")
            if meta.attrib["name"].lower() in ("robots", AGENT)
        ]
    for value in map(str.lower, values):
        scope = re.match(r"\s*([\w-]+)\s*:", value)
        if scope and scope[1] not in {AGENT, *VALUED_DIRECTIVES}:
            continue  # Meant for another crawler.
        if found := OPT_OUTS.intersection(re.findall(r"\w+", value)):
            raise TaskError(TaskReason.OPTED_OUT, ", ".join(sorted(found)))
