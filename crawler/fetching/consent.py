"""What a site says that it allows: robots.txt, as RFC 9309 reads it, and opt-outs from machine learning."""

import asyncio
import re
import time
from importlib.metadata import version

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from yarl import URL

from crawler.errors import TaskError
from crawler.fetching.hosts import MAX_WAIT
from crawler.fetching.outcomes import USABLE, download
from crawler.fetching.source import Component, task_in
from crawler.tasks import ROBOTS, Task, TaskReason

AGENT = "menuset"
USER_AGENT = f"{AGENT}/{version('menuset')} (restaurant-food dataset crawler)"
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


class ConsentMiddleware(Component):
    """Names the crawler, and asks for nothing that a site refuses. Scrapy's own ignores Crawl-delay."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._known: dict[URL, tuple[Protego | TaskError, float]] = {}
        self._locks: dict[URL, asyncio.Lock] = {}

    async def process_request(self, request: Request) -> None:
        task, url = task_in(request), URL(request.url, encoded=True)
        request.headers["User-Agent"] = USER_AGENT
        # A source's headers can hold its key. Scrapy takes `Authorization` from a redirect that leaves.
        earlier = request.meta.get("redirect_urls")
        if not earlier or URL(earlier[0]).origin() == url.origin():
            request.headers.update(self.source.headers(task))
        if task.kind != ROBOTS and self.source.obeys_robots(task):
            host, delay = self.source.host(url.raw_host or ""), await self._crawl_delay(url)
            host.delay = max(host.delay, delay)

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status in USABLE and task_in(request).kind != ROBOTS:
            check_opt_out(response)
        return response

    async def _crawl_delay(self, url: URL) -> float:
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
            request = self.source.request(Task(ROBOTS, str(origin / "robots.txt")))
            request.meta["allow_offsite"] = True
            content = (await download(self.crawler, request)).body[:ROBOTS_BYTES]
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
