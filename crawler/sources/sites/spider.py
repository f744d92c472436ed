"""From a restaurant's home page to its menus. Sources that find restaurants elsewhere build on this."""

from collections.abc import AsyncIterator
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.http import Response
from w3lib.encoding import http_content_type_encoding
from yarl import URL

from crawler.errors import TaskError
from crawler.extract import Page
from crawler.extract.documents import format_of
from crawler.fetching.consent import ConsentMiddleware
from crawler.fetching.options import FetchOptions
from crawler.fetching.outcomes import header
from crawler.fetching.source import TASK
from crawler.fetching.spider import Results, SourceSpider
from crawler.records import Restaurant
from crawler.sources.sites.backgrounds import photos_in_stylesheet, stored_pages
from crawler.sources.sites.budget import PDF, release_next
from crawler.sources.sites.extras import ADVICE, can_read
from crawler.sources.sites.keys import site_key
from crawler.sources.sites.reading import QUICK_PAGE_BYTES, is_quick, read_fetched
from crawler.sources.sites.scripts import is_own_route, is_worth_rendering
from crawler.sources.sites.sitemaps import links_in_sitemap
from crawler.sources.sites.tenants import is_named_after, tenant_of
from crawler.sources.sites.untagged import drop_needless_photos, unless_of_use, untagged
from crawler.sources.sites.visit import HOME, Visit
from crawler.store.documents import Fetched, Result
from crawler.store.held import Row, reopen_unread, sites_with_held_tasks
from crawler.store.writer import CrawlWriter
from crawler.tasks import Task, TaskReason, task_key
from crawler.urls import host_of, with_scheme, without_tracking

if TYPE_CHECKING:
    from crawler.fetching.browser.renderer import Renderer

MAX_PDF_BYTES = 50 << 20
Given = AsyncIterator[Result | Request]


class SiteSpider(SourceSpider):
    name = "site"

    def with_site(self, restaurant: Restaurant, *urls: str) -> Results:
        """A restaurant from a listing, and the tasks that read its site: the first of `urls` names it."""
        usable = [url for url in map(with_scheme, urls) if host_of(url)]
        if not usable:
            yield restaurant
            return
        site = site_key(usable[0])
        tenant = next(filter(None, (tenant_of(url, site) for url in usable)), "")
        yield replace(restaurant, site=site, tenant=tenant)
        # An ordering site's home page leads to all of its restaurants.
        if is_named_after(tenant, restaurant.name):
            usable = [url for url in usable if site_key(url) != site or tenant_of(url, site)]
        for url in usable:
            yield self.request(site_task(url, site, restaurant.name))

    def can_read(self, reason: TaskReason) -> bool:
        return can_read(reason) or bool(self.site_workers and self.site_workers.can_read(reason))

    def add_seeds(self, seeds: list[Task]) -> bool:
        for reason in (TaskReason.PDF_ONLY, *filter(self.can_read, ADVICE)):
            reopen_unread(self.crawl, reason)
        return super().add_seeds(seeds)

    def request(self, task: Task) -> Request:
        request = super().request(task)
        if task.kind == PDF:
            request.meta["download_maxsize"] = MAX_PDF_BYTES
        return request

    def timeout(self, task: Task) -> float:
        return super().timeout(task) * (3 if task.kind == PDF else 1)

    def release(self, ended: Task | None) -> list[Row]:
        if ended is None:
            sites = sites_with_held_tasks(self.crawl)
        else:
            sites = (
                [(ended.context["site"], ended.context.get("start", ""))] if "site" in ended.context else []
            )
        is_idle, reads_pictures = ended is None, self.can_read(TaskReason.NEEDS_OCR)
        return [row for site in sites for row in release_next(self.crawl, *site, is_idle, reads_pictures)]

    def conclude(self) -> None:
        drop_needless_photos(self.crawl)

    async def parse_site(self, response: Response, **_: Any) -> Given:
        """Whatever a link promised, its bytes say whether it is a page, a PDF or a picture."""
        encoding = http_content_type_encoding(header(response, "Content-Type"))
        visit = Visit(response.meta[TASK], Fetched(response.url, response.body, encoding))
        error: TaskError | None
        try:
            visit.fetched, page = await self.read(visit.task, visit.fetched)
        except TaskError as raised:
            results, error = visit.unread(raised), raised
        else:
            consent = self.crawler.get_downloader_middleware(ConsentMiddleware)
            sitemaps = consent.sitemaps_of(URL(response.url)) if visit.task.kind == HOME else []
            results, error = visit.results(page, sitemaps)
            error = unless_of_use(self.crawl, visit.task, results, error)
        for result in results:
            yield self.request(result) if isinstance(result, Task) else result
        if error:
            raise error

    parse_menu = parse_submenu = parse_pdf = parse_picture = parse_site

    async def parse_sitemap(self, response: Response, **_: Any) -> Given:
        visit = Visit(response.meta[TASK], Fetched(response.url, response.body))
        links = await self.read_on_worker(
            response.url, links_in_sitemap, response.body, is_quick=is_quick(visit.fetched)
        )
        if not (tasks := visit.tasks(links)):
            raise TaskError(TaskReason.NO_MENU)  # What it listed before is then in doubt, and not yet gone.
        for task in tasks:
            yield self.request(task)

    async def parse_stylesheet(self, response: Response, site: str, start: str, **_: Any) -> Given:
        if b"url(" not in response.body.lower():
            return
        pages = stored_pages(self.crawl, site, start)
        is_small = len(response.body) + sum(map(len, pages)) < QUICK_PAGE_BYTES
        photos = await self.read_on_worker(
            response.url, photos_in_stylesheet, response.body, response.url, pages, is_quick=is_small
        )
        for result in untagged(site, photos):
            yield self.request(result) if isinstance(result, Task) else result

    async def read(self, task: Task, fetched: Fetched) -> tuple[Fetched, Page]:
        """What to store, and its reading."""
        may_use_ocr = format_of(fetched.content) != "page" and self.can_read(TaskReason.NEEDS_OCR)
        extra = TaskReason.NEEDS_OCR if may_use_ocr else None
        page = await self.read_on_worker(
            fetched.url, read_fetched, fetched, is_quick=is_quick(fetched), extra=extra
        )
        if not is_worth_rendering(task, fetched, page) or not self.can_read(TaskReason.NEEDS_JAVASCRIPT):
            return fetched, page
        rendering = await self.renderer.render(fetched, partial(is_own_route, task, fetched.url))
        fetched = replace(fetched, rendered=asdict(rendering))
        return fetched, await self.read_on_worker(fetched.url, read_fetched, fetched)

    @cached_property
    def renderer(self) -> "Renderer":
        from crawler.fetching.browser.renderer import Renderer

        return Renderer(self)


class NamedSitesSpider(SiteSpider):
    def __init__(self, crawl: CrawlWriter, options: FetchOptions, urls: list[str]) -> None:
        super().__init__(crawl, options)
        self.urls = urls[: options.limit]
        # Earlier commands' sites are in this crawl too, and may be unfinished.
        self.named_hosts |= {*map(host_of, urls), *crawl.info("named_hosts", [])}
        crawl.set_info("named_hosts", sorted({*map(host_of, urls), *crawl.info("named_hosts", [])}))

    async def start(self) -> AsyncIterator[Request]:
        for url in self.urls:
            yield self.request(site_task(url, site_key(url)))


def site_task(url: str, site: str, listed: str | None = None) -> Task:
    """Read once, however many listings give it."""
    url = str(without_tracking(url))
    context = {"site": site, "start": tenant_of(url, site), "listed": listed}
    return Task(HOME, url, context, key=task_key(HOME, url, {"site": site}))
