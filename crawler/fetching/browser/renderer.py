"""Has a crawl's pages drawn: on a Ray node that has a browser, or else on this machine."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.http import HtmlResponse

from crawler.extract.rendered import Rendering
from crawler.fetching import browser
from crawler.fetching.browser.gate import Gate, ScriptCache
from crawler.fetching.browser.messages import LaunchError
from crawler.fetching.consent import check_opt_out
from crawler.fetching.nodes import NoNodeError
from crawler.fetching.source import Source
from crawler.store.documents import Fetched
from crawler.tasks import TaskReason
from crawler.urls import host_of
from menuset.console import say

if TYPE_CHECKING:
    from crawler.fetching.browser.chromium import Chromium


class Renderer:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._scripts = ScriptCache()
        self._open_pages = asyncio.Semaphore(browser.MAX_OPEN_PAGES)
        self._has_browser = browser.is_available()

    async def render(self, page: Fetched, is_own: Callable[[str], bool]) -> Rendering:
        """What a visitor can see of a downloaded page, and of those of its routes that `is_own` accepts."""
        async with self._source.until_stopped():
            rendering = await self._render(page, is_own)
        for state in rendering.states[:1]:  # A script may have added the tag.
            check_opt_out(HtmlResponse(state.url, body=state.html, encoding="utf-8"))
        return rendering

    async def _render(self, page: Fetched, is_own: Callable[[str], bool]) -> Rendering:
        new_gate = partial(Gate, self._source, page.url, self._scripts)
        if cluster := self._source.site_workers:
            with suppress(NoNodeError):
                return await cluster.render(host_of(page.url), page, is_own, new_gate)
        try:
            if self._has_browser:
                async with self._open_pages:
                    with closing(new_gate()) as gate:
                        return await self._chromium.render(page, is_own, gate.fetch)
        except LaunchError as error:
            if self._has_browser:
                say(f"{error}, so pages that scripts draw are left to a later run.")
            self._has_browser = False
        return Rendering(failure=TaskReason.NEEDS_JAVASCRIPT)

    @cached_property
    def _chromium(self) -> "Chromium":
        from crawler.fetching.browser.chromium import Chromium

        chromium = Chromium()
        self._source.crawler.signals.connect(chromium.close, signals.spider_closed)
        return chromium
