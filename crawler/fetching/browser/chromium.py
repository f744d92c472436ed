"""The one browser that a crawl has on a machine, which can reach no network by itself."""

import asyncio
import os
import re
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Browser, BrowserContext, Error, Playwright, async_playwright

from crawler.errors import TaskError
from crawler.extract.rendered import Rendering
from crawler.fetching.browser import find_program
from crawler.fetching.browser.explorer import Explorer
from crawler.fetching.browser.messages import Fetch, LaunchError
from crawler.fetching.browser.relay import Relay
from crawler.fetching.browser.window import Window
from crawler.fetching.consent import USER_AGENT
from crawler.store.documents import Fetched
from crawler.tasks import TaskReason

CLOSING_SECONDS = 10
FLAGS = [
    # No name resolves, nor does a spelled-out address. So what `Relay` does not answer goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    # WebRTC's datagrams would pass the resolver by.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
]


class Chromium:
    """Starts on first use, and again after a crash. It ends when its pipe to this process closes."""

    def __init__(self) -> None:
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._problem = "does not start"

    async def render(self, page: Fetched, is_own: Callable[[str], bool], fetch: Fetch) -> Rendering:
        """Raises `LaunchError`."""
        relay = Relay(page, fetch)
        try:
            context = await self._new_context(_language_of(page))
            try:
                window = await Window.open(context, relay)
                return await Explorer(window, relay, is_own).explore(page.url)
            finally:
                relay.close()
                await asyncio.wait_for(context.close(), CLOSING_SECONDS)
        except TaskError as error:
            return Rendering(failure=error.reason)
        except (Error, TimeoutError):
            return Rendering(failure=TaskReason.READER_CRASHED)

    async def _new_context(self, language: str) -> BrowserContext:
        async with self._starting:
            if not self._playwright or (self._browser and not self._browser.is_connected()):
                self._browser = await self._launch()
        if not self._browser:
            raise LaunchError(f"{find_program()} {self._problem}")
        return await self._browser.new_context(
            user_agent=USER_AGENT,
            locale=language,
            viewport={"width": 1366, "height": 1600},
            reduced_motion="reduce",
            service_workers="block",
            accept_downloads=False,
        )

    async def _launch(self) -> Browser | None:
        self._playwright = self._playwright or await async_playwright().start()
        try:
            return await self._playwright.chromium.launch(
                executable_path=find_program(),
                args=FLAGS,
                chromium_sandbox=os.geteuid() != 0,  # As root it does not start with one.
                handle_sigint=False,
            )
        except Error as error:
            if "sandbox" in error.message.lower():
                self._problem = "has no usable sandbox"
            return None

    async def close(self) -> None:
        if self._browser:
            with suppress(Error):
                await self._browser.close()
        if self._playwright:
            await self._playwright.stop()


def _language_of(page: Fetched) -> str:
    """A site that adapts to its visitor then names its dishes in its own language."""
    declared = re.search(rb"<html[^>]{0,500}\slang=[\"']?([a-z]{2})\b", page.content, re.I)
    return declared[1].decode().lower() if declared else "en"
