"""From a restaurant's home page to its menus. Sources that find restaurants elsewhere build on this."""

from collections.abc import Iterable
from dataclasses import replace

from scrapy.http import Response, TextResponse
from yarl import URL

from crawler.extract import Page, read_page
from crawler.fetching.options import FetchOptions
from crawler.fetching.spider import Results, SourceSpider, photo_task
from crawler.records import Dish, Photo, Restaurant
from crawler.sites.keys import is_another_site, site_key
from crawler.store import CrawlWriter
from crawler.tasks import Reason, Task, TaskError, task_key
from crawler.urls import host_of, with_scheme, without_tracking

MAX_MENU_LINKS = 25  # From one page.


class SiteSpider(SourceSpider):
    name = "site"

    def with_site(self, restaurant: Restaurant, *urls: str) -> Results:
        """A restaurant from a listing, and the tasks that read its site: the first of `urls` names it."""
        usable = [url for url in map(with_scheme, urls) if host_of(url)]
        site = site_key(usable[0]) if usable else None
        yield replace(restaurant, site=site)
        for url in usable:
            yield Task("site", str(without_tracking(url)), {"site": site})

    def parse_site(self, response: Response, site: str) -> Results:
        page = page_of(response)
        about = page.restaurant or Restaurant(site)
        yield replace(about, key=site, website=str(URL(response.url).with_user(None)))
        yield from self._read(response, page, site, follow_as="menu")

    def parse_menu(self, response: Response, site: str) -> Results:
        page = page_of(response)
        if (about := page.restaurant) and about.latitude is not None:
            yield Restaurant(site, latitude=about.latitude, longitude=about.longitude, address=about.address)
        yield from self._read(response, page, site, follow_as="submenu")

    def parse_submenu(self, response: Response, site: str) -> Results:
        yield from self._read(response, page_of(response), site, follow_as=None)

    def _read(self, response: Response, page: Page, site: str, follow_as: str | None) -> Results:
        for item in page.items:
            yield (dish := Dish.from_item(site, item))
            for url in item.photo_urls:
                yield (task := photo_task(url))
                yield Photo(site, item.name, task.key, url, listing=dish.listing)
        links = [link for link in page.menu_links if follow_as and not is_another_site(link, site)]
        for link in links[:MAX_MENU_LINKS]:
            # One key for both kinds, so that a page is read once, at the depth where it is first found.
            yield Task(str(follow_as), link, {"site": site}, key=task_key("menu", link, site))
        if not page.items and not links:
            raise TaskError(why_no_dishes(page))


class NamedSitesSpider(SiteSpider):
    def __init__(self, crawl: CrawlWriter, options: FetchOptions, urls: list[str]) -> None:
        super().__init__(crawl, options)
        self.urls = urls[: options.limit]
        # Earlier commands' sites are in this crawl too, and may be unfinished.
        self.named_hosts |= {*map(host_of, urls), *crawl.info("named_hosts", [])}
        crawl.set_info("named_hosts", sorted({*map(host_of, urls), *crawl.info("named_hosts", [])}))

    def seeds(self) -> Iterable[Task]:
        return [Task("site", str(without_tracking(url)), {"site": site_key(url)}) for url in self.urls]


def page_of(response: Response) -> Page:
    encoding = response._headers_encoding() if isinstance(response, TextResponse) else None
    return read_page(response.body, response.url, encoding)


def why_no_dishes(page: Page) -> Reason:
    if page.pdf_menus:
        return Reason.PDF_ONLY
    return Reason.NEEDS_JAVASCRIPT if page.needs_javascript else Reason.NO_MENU
