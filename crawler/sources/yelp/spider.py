"""Yelp's site: search -> business -> menus -> dishes -> photos."""

from collections.abc import AsyncIterator, Iterable, Sequence
from typing import TypedDict
from urllib.parse import quote, unquote, urljoin, urlsplit

from scrapy import Request
from scrapy.http import Response

from crawler.errors import TaskError
from crawler.fetching.options import FetchOptions
from crawler.fetching.spider import Results
from crawler.names.captions import words_of
from crawler.names.menu_names import MenuNames
from crawler.records import Dish, LabelSource, Photo, Restaurant
from crawler.regions.geo import BoundingBox
from crawler.sources.yelp import business_page, gallery_page, menu_page, search_page
from crawler.sources.yelp.circuit_breaker import CircuitBreakerSpider
from crawler.sources.yelp.common import is_block_page, yelp_photo_id
from crawler.sources.yelp.searches import Searches, search_task
from crawler.store.writer import CrawlWriter
from crawler.tasks import Task, TaskReason, photo_task, task_key
from menuset.errors import UserError

SITE = "https://www.yelp.com"

Captions = dict[str, str]  # By photo URL.


class Popular(TypedDict):
    """A popular dish, as a menu's task carries it."""

    name: str
    price: float | None
    currency: str | None
    photo_urls: list[str]
    slug: str | None
    gallery: str | None


class YelpSpider(CircuitBreakerSpider):
    name = "yelp"
    watched_kinds = ("search", "business", "menu", "gallery", "popular")

    def __init__(
        self,
        crawl: CrawlWriter,
        options: FetchOptions,
        base_url: str,
        places: Iterable[str],
        ignore_robots: bool = False,
    ) -> None:
        super().__init__(crawl, options, base_url)
        self.places, self.ignore_robots = places, ignore_robots
        self.searches = Searches()
        # What a photo's relative link is recorded under.
        self.public_url = str(self.base_url)
        if ignore_robots:
            crawl.set_info("ignore_robots", True)
            crawl.reopen(TaskReason.CRAWL_DELAY_TOO_LONG)
        # Yelp may have listed the crawler since, or given the user its permission.
        crawl.reopen(TaskReason.ROBOTS_DISALLOWED)

    async def start(self) -> AsyncIterator[Request]:
        for place in self.places:
            yield self.request(search_task(place, 0))

    def obeys_robots(self, task: Task) -> bool:
        return not self.ignore_robots

    def inspect(self, response: Response, task: Task) -> None:
        if is_block_page(response.body):
            raise UserError(
                "Yelp answered with a block page, so the crawl stops here. Everything so far is kept"
            )

    def ended(self, task: Task, reason: TaskReason | None, is_first_try: bool) -> None:
        # The popular dishes waited for this menu's names, and must not be lost with it.
        if task.kind == "menu" and reason == TaskReason.NOT_FOUND and task.context["is_first"]:
            results = self.results_of(list(self._without_menu(**task.context)), task, task.url)
            self.crawler.engine.scheduler.finish(task, results, TaskError(TaskReason.NO_MENU))
        super().ended(task, reason, is_first_try)

    def parse_search(self, response: Response, place: str, edges: list[float] | None = None) -> Results:
        page = search_page.parse_search(response.body)
        for alias in page.aliases:
            self.admit(f"yelp:{alias}")
            yield self.request(Task("business", f"/biz/{quote(alias, safe='')}"))
        yield from map(self.request, self.searches.after(page, place, BoundingBox(*edges) if edges else None))

    def parse_business(self, response: Response) -> Results:
        page = business_page.parse_business(response.body)
        key = f"yelp:{page.alias}"
        yield Restaurant(
            key, page.name, page.latitude, page.longitude, page.address, page.website, page.yelp_id
        )
        slugs = business_page.popular_dish_slugs(response.body) if page.popular_dishes else {}
        popular = [
            Popular(
                name=dish.name,
                price=dish.price,
                currency=dish.currency,
                photo_urls=list(dish.photo_urls),
                slug=(slug := slugs.get(dish.name)),
                gallery=slug and f"/popular_dish/{quote(page.yelp_id, safe='')}/menu/{quote(slug, safe='')}",
            )
            for dish in page.popular_dishes
        ]
        food = [photo.url for photo in business_page.food_photos(response.body)]
        captions = {photo.url: photo.caption for photo in page.photos if photo.caption}
        if page.menu_url:
            yield self.request(
                menu_task(on_site(response, page.menu_url), key, popular, captions, is_first=True, food=food)
            )
        else:
            yield from self._without_menu(key, popular, captions, food)

    def parse_menu(
        self,
        response: Response,
        restaurant: str,
        popular: list[Popular],
        captions: Captions,
        is_first: bool,
        food: Sequence[str] = (),
    ) -> Results:
        if business_page.is_business_page(response.body):
            if is_first:
                yield from self._without_menu(restaurant, popular, captions, food)
            raise TaskError(TaskReason.NO_MENU)
        page = menu_page.parse_menu(response.body)
        for item in page.items:
            yield (listed := Dish.from_item(restaurant, item))
            for url in item.photo_urls:
                yield from self.photo(restaurant, item.name, url, listing=listed.listing)
        for name, url in page.item_urls.items():
            yield self.request(
                Task("gallery", on_site(response, url), {"restaurant": restaurant, "dish": name})
            )

        dishes, elsewhere = {item.name for item in page.items}, set()
        for dish in popular:
            on_menu = item_for(dish, page)
            if on_menu or (is_first and not (dish["slug"] and page.sub_menu_urls)):
                dishes.add(on_menu or dish["name"])
                yield from self._popular(restaurant, dish, on_menu)
            else:
                elsewhere.add(dish["name"])
        yield from self._untagged(restaurant, captions, food)
        names = MenuNames(dishes | elsewhere, whole=is_first and not page.sub_menu_urls)
        yield from self._captioned(restaurant, captions, names, dishes)

        # Only the first menu leads on, so each task has one parent and its context cannot vary.
        for url in (on_site(response, link) for link in page.sub_menu_urls if is_first):
            if url != on_site(response, response.url):
                yield self.request(menu_task(url, restaurant, popular, captions, is_first=False))

    def parse_gallery(self, response: Response, restaurant: str, dish: str) -> Results:
        page = gallery_page.parse_gallery(response.body)
        for photo in page.photos:
            yield from self.photo(restaurant, dish, photo.url, photo.caption)
        if page.more_url and page.photos:
            yield self.request(
                Task("gallery", on_site(response, page.more_url), {"restaurant": restaurant, "dish": dish})
            )

    parse_popular = parse_gallery

    def _without_menu(
        self, restaurant: str, popular: list[Popular], captions: Captions, food: Sequence[str] = (), **_: bool
    ) -> Results:
        for dish in popular:
            yield from self._popular(restaurant, dish, on_menu=None)
        yield from self._untagged(restaurant, captions, food)
        names = MenuNames((dish["name"] for dish in popular), whole=False)
        yield from self._captioned(restaurant, captions, names, {dish["name"] for dish in popular})

    def _popular(self, restaurant: str, dish: Popular, on_menu: str | None) -> Results:
        name = on_menu or dish["name"]
        if not on_menu:
            yield Dish(restaurant, name, price=dish["price"], currency=dish["currency"])
        for url in dish["photo_urls"]:
            yield from self.photo(restaurant, name, url)
        if dish["gallery"]:
            yield self.request(Task("popular", dish["gallery"], {"restaurant": restaurant, "dish": name}))

    def _untagged(self, restaurant: str, captions: Captions, food: Sequence[str]) -> Results:
        """They come with the menu, so its refusal withdraws them. `collect` drops any that has a dish."""
        for url in food:
            yield from self.photo(restaurant, None, url, captions.get(url), label_source=None)

    def _captioned(self, restaurant: str, captions: Captions, names: MenuNames, dishes: set[str]) -> Results:
        for url, caption in captions.items():
            if (dish := names.named_in(caption)) and dish in dishes:
                yield from self.photo(restaurant, dish, url, caption, label_source="caption")

    def photo(
        self,
        restaurant: str,
        dish: str | None,
        url: str,
        caption: str | None = None,
        listing: str | None = None,
        label_source: LabelSource | None = "menu",
    ) -> Results:
        task = photo_task(url, identity=yelp_photo_id(url))
        yield self.request(task)
        yield Photo(
            restaurant,
            dish,
            task.key,
            urljoin(self.public_url, url),
            caption=caption,
            listing=listing,
            label_source=label_source,
        )


def menu_task(
    url: str,
    restaurant: str,
    popular: list[Popular],
    captions: Captions,
    is_first: bool,
    food: Sequence[str] = (),
) -> Task:
    """The key leaves out what the business page said, so that new captions do not make a second menu."""
    context = {"restaurant": restaurant, "popular": popular, "captions": captions, "is_first": is_first}
    return Task("menu", url, context | {"food": list(food)}, key=task_key("menu", url, restaurant))


def item_for(dish: Popular, page: menu_page.MenuPage) -> str | None:
    """The menu's name for a popular dish, whose own name is often shorter."""
    for name, url in page.item_urls.items():
        if unquote(urlsplit(url).path).rpartition("/")[2] == dish["slug"]:
            return name
    spellings = {words_of(dish["name"]), words_of(dish["slug"] or dish["name"])}
    return next((item.name for item in page.items if words_of(item.name) in spellings), None)


def on_site(response: Response, link: str) -> str:
    """A link without its host, so that it follows --base-url wherever the page points."""
    parts = urlsplit(urljoin(response.url, link))
    return parts._replace(scheme="", netloc="", path="/" + parts.path.lstrip("/"), fragment="").geturl()
