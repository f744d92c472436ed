"""Yelp's site: search -> business -> menus -> dishes -> photos."""

from collections.abc import Iterable
from urllib.parse import quote, urlencode, urljoin, urlsplit

from scrapy.http import Response

from crawler.errors import UserError
from crawler.fetching.options import FetchOptions
from crawler.fetching.spider import Results, SourceSpider, photo_task
from crawler.records import Dish, Photo, Restaurant
from crawler.store import CrawlWriter
from crawler.tasks import Reason, Task, TaskError
from crawler.yelp import pages

SITE = "https://www.yelp.com"


class YelpSpider(SourceSpider):
    name = "yelp"

    def __init__(self, crawl: CrawlWriter, options: FetchOptions, base_url: str, places: list[str]) -> None:
        super().__init__(crawl, options, base_url)
        self.places = places
        # What a photo's relative link is recorded under.
        self.public_url = str(self.base_url)

    def seeds(self) -> Iterable[Task]:
        return [search_task(place, 0) for place in self.places]

    def inspect(self, response: Response, task: Task) -> None:
        if pages.is_block_page(response.body):
            raise UserError(
                "Yelp answered with a block page, so the crawl stops here. Everything so far is kept"
            )

    def parse_search(self, response: Response, place: str) -> Results:
        page = pages.parse_search(response.body)
        for alias in page.aliases:
            yield Task("business", f"/biz/{quote(alias, safe='')}")
        if page.next_start and page.aliases:
            yield search_task(place, page.next_start)

    def parse_business(self, response: Response) -> Results:
        page = pages.parse_business(response.body)
        key = f"yelp:{page.alias}"
        yield Restaurant(
            key, page.name, page.latitude, page.longitude, page.address, page.website, page.yelp_id
        )
        if page.menu_url:
            yield Task("menu", on_site(response, page.menu_url), {"restaurant": key})

    def parse_menu(self, response: Response, restaurant: str) -> Results:
        if pages.is_business_page(response.body):
            raise TaskError(Reason.NO_MENU)
        page = pages.parse_menu(response.body)
        for item in page.items:
            yield Dish.from_item(restaurant, item)
            for url in item.photo_urls:
                yield from self.photo(restaurant, item.name, url)
        for dish, url in page.item_urls.items():
            yield Task("gallery", on_site(response, url), {"restaurant": restaurant, "dish": dish})
        for url in page.sub_menu_urls:
            yield Task("menu", on_site(response, url), {"restaurant": restaurant})

    def parse_gallery(self, response: Response, restaurant: str, dish: str) -> Results:
        page = pages.parse_gallery(response.body)
        for photo in page.photos:
            yield from self.photo(restaurant, dish, photo.url, photo.caption)
        if page.more_url and page.photos:
            yield Task("gallery", on_site(response, page.more_url), {"restaurant": restaurant, "dish": dish})

    def photo(self, restaurant: str, dish: str, url: str, caption: str | None = None) -> Results:
        task = photo_task(url, identity=pages.photo_id_of(url))
        yield task
        yield Photo(restaurant, dish, task.key, urljoin(self.public_url, url), caption=caption)


def search_task(place: str, start: int) -> Task:
    query = urlencode({"find_desc": "Restaurants", "find_loc": place, "start": start})
    return Task("search", f"/search?{query}", {"place": place})


def on_site(response: Response, link: str) -> str:
    """A link without its host, so that it follows --base-url wherever the page points."""
    parts = urlsplit(urljoin(response.url, link))
    return parts._replace(scheme="", netloc="", path="/" + parts.path.lstrip("/"), fragment="").geturl()
