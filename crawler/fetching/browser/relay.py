"""Answers all of a page's requests in the browser, with what the crawl fetches for it."""

import json
from contextlib import suppress

from playwright.async_api import Error, Request, Route
from yarl import URL

from crawler.errors import TaskError
from crawler.fetching.browser.messages import Answer, Fetch, PageRequest
from crawler.fetching.outcomes import reason_of
from crawler.store.documents import Fetched
from crawler.tasks import Status, TaskReason
from crawler.urls import web_url

# The browser itself then refuses forms, popups, dialogs and downloads, in frames too.
POLICY = "sandbox allow-scripts allow-same-origin; form-action 'none'; object-src 'none'"
# A picture that failed would be swapped for a placeholder, or keep a splash screen up.
BLANK_PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"/>'


class Relay:
    """For one page, with its frames and workers."""

    def __init__(self, page: Fetched, fetch: Fetch) -> None:
        self._from_crawl, self._home = fetch, web_url(page.url)
        content_type = f"text/html; charset={page.encoding}" if page.encoding else "text/html"
        self._answers = {(self._home, "document"): Answer(page.url, 200, content_type, page.content)}
        self._is_closed = False
        self.answers_under_way = self.downloads_under_way = 0
        self.holds_page = False  # Whether the page is kept from leaving for another.
        self.left_for: list[str] = []  # Where it tried to go meanwhile.
        self.data: dict[str, str] = {}  # The JSON that it fetched, by URL.
        self.failure: TaskReason | None = None  # The first that may have cost the page its menu.

    def close(self) -> None:
        self._is_closed = True

    async def answer(self, route: Route) -> None:
        self.answers_under_way += 1
        try:
            with suppress(Error):  # The page has closed, or no longer wants it.
                try:
                    await self._answer(route, route.request)
                except TaskError:
                    await route.abort("aborted")  # Any other code would replace the page with an error.
        finally:
            self.answers_under_way -= 1

    async def _answer(self, route: Route, request: Request) -> None:
        url, kind = web_url(request.url), request.resource_type
        if kind == "image":
            return await route.fulfill(content_type="image/svg+xml", body=BLANK_PICTURE)
        if self.holds_page and kind == "document" and not request.frame.parent_frame:
            self.left_for.append(request.url)
            raise TaskError(TaskReason.IGNORED)
        answer = self._answers.get((url, kind)) or await self._fetch(request, url, kind)
        if kind == "document" and web_url(answer.url) != url:
            # Playwright would leave the next step of a real redirect to the network.
            self._answers[web_url(answer.url), kind] = answer
            target = json.dumps(answer.url).replace("<", "\\u003c")
            answer = Answer(
                request.url, 200, "text/html", f"<script>location.replace({target})</script>".encode()
            )
        headers = {"Content-Type": answer.content_type, "Content-Security-Policy": POLICY}
        return await route.fulfill(status=answer.status, headers=headers, body=answer.body)

    async def _fetch(self, request: Request, url: URL, kind: str) -> Answer:
        if self._is_closed:
            raise TaskError(TaskReason.IGNORED)
        wanted = PageRequest(request.method, request.url, kind, request.headers)
        self.downloads_under_way += 1
        try:
            answer = await self._from_crawl(wanted)
        except TaskError as error:
            self._note(url, error.reason)
            raise
        finally:
            self.downloads_under_way -= 1
        if answer.status >= 400:
            self._note(url, reason_of(answer.status))
        elif request.method == "GET":
            self._answers[url, kind] = answer
            is_json = answer.body.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] in (b"{", b"[")
            if is_json and not wanted.is_shared:
                self.data[answer.url] = answer.body.decode("utf-8-sig", "replace")
        return answer

    def _note(self, url: URL, reason: TaskReason) -> None:
        """Other hosts' widgets fail all the time, and so do links to files that are gone."""
        is_harmless = reason == TaskReason.NOT_FOUND or reason.status == Status.SKIPPED
        if url.origin() == self._home.origin() and not is_harmless:
            self.failure = self.failure or reason
