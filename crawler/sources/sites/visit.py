"""What one document of a site gives the crawl, whether it was just fetched or is read again."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from urllib.parse import urlsplit

from yarl import URL

from crawler.errors import TaskError
from crawler.extract import Page
from crawler.extract.documents import format_of
from crawler.extract.gallery import ShownPhoto
from crawler.extract.links import Link, Rank, page_key
from crawler.extract.renditions import picture_key
from crawler.records import Dish, Photo, Restaurant
from crawler.sources.sites.budget import PAGE, PDF, PICTURE, STYLESHEET
from crawler.sources.sites.keys import is_another_site, site_key
from crawler.sources.sites.owner import Owner, owner_of
from crawler.sources.sites.scripts import is_own_route, why_no_dishes
from crawler.sources.sites.tenants import is_named_after, tenant_of
from crawler.sources.sites.untagged import untagged
from crawler.store.documents import Document, Fetched, Result
from crawler.tasks import FILE, FIRST_GUESS, SITEMAP, Task, TaskReason, photo_task, task_key
from crawler.urls import host_of, without_credentials, without_session

HOME = "site"  # The kind of task that the user or a listing gave.
MAX_LINKS = 100  # From one document.
FEW_DISHES = 8  # A menu page with fewer may show the rest as pictures.
MIN_GUESSED_DISHES = 5  # On a page that nothing calls a menu, fewer are more often fees or teasers.


@dataclass
class Visit:
    task: Task
    fetched: Fetched

    def __post_init__(self) -> None:
        context = self.task.context
        self.site, self.start = context["site"], context.get("start", "")
        self.owner = Owner(*context["owner"]) if context.get("owner") else None
        self.url = without_credentials(self.fetched.url)
        # The home page may have moved to another host than its key names.
        self.home = context.get("home") or self.url

    def results(self, page: Page, sitemaps: Iterable[str] = ()) -> tuple[list[Result], TaskError | None]:
        """With the error that the task ends with, where it gave neither dishes nor a way to a menu."""
        if self._is_a_neighbours(page):
            return [], None
        if self.task.is_guess and len(page.items) < MIN_GUESSED_DISHES and page.read_by != "schema.org":
            stray = {"too_few_for_a_menu": len(page.items)} if page.items else {}
            page = replace(page, items=[], read_by=None, turned_down=page.turned_down | stray)
        if self.task.priority == Rank.GALLERY and all(item.price is None for item in page.items):
            page = replace(page, items=[], read_by=None)  # They are captions.
        about = list(self._restaurant(page))
        links = [*self._ranked(page), *(Link(url, SITEMAP, Rank.OTHER_PAGE) for url in sitemaps)]
        tasks = self.tasks(links)
        photos = list(untagged(self.site, self._own_photos(page)))
        if page.items or photos or any(task.kind != SITEMAP for task in tasks):
            tasks += self.tasks(Link(url, STYLESHEET, Rank.STYLESHEET) for url in page.stylesheets)
        outcome = None if page.items else why_no_dishes(self.task, self.fetched, page)
        document = self._document(outcome, page)
        leads_on = any(not task.is_guess for task in tasks)
        error = TaskError(outcome) if outcome and not leads_on else None
        return [*about, *self._dishes(page), *photos, *tasks, document], error

    def unread(self, error: TaskError) -> list[Result]:
        """A document that could not be read is kept for a later reader, unless another fetch is due."""
        if error.reason in (TaskReason.BLOCKED, TaskReason.OPTED_OUT):
            return []
        return [*self._restaurant(Page()), self._document(error.reason, Page())]

    def _document(self, outcome: TaskReason | None, page: Page) -> Document:
        # Most guessed pictures are photos of the dining room.
        is_kept = not (self.task.kind == PICTURE and self.task.is_guess and outcome == TaskReason.NO_MENU)
        reading = (outcome, page.read_by, len(page.items), dict(page.turned_down))
        return Document(
            self.url, format_of(self.fetched.content), *reading, self.fetched if is_kept else None
        )

    def _restaurant(self, page: Page) -> Iterator[Restaurant]:
        about = page.restaurant or Restaurant(self.site)
        if self.task.kind == FILE:
            name = self.task.context["name"] or about.name or self.task.context["file_name"]
            yield replace(about, key=self.site, name=name)
        elif self.task.kind == HOME:
            yield replace(about, key=self.site, website=str(URL(self.url)))
            self.owner = owner_of(page, self.start) if self.start or "?" in self.site else None
            if (listed := self.task.context.get("listed")) and is_named_after(self.start, listed):
                self.owner = Owner(self.start, listed, is_declared=True)
        elif about.latitude is not None:
            yield Restaurant(
                self.site, latitude=about.latitude, longitude=about.longitude, address=about.address
            )

    def _dishes(self, page: Page) -> Iterator[Result]:
        for item in page.items:
            yield (dish := replace(Dish.from_item(self.site, item), document=self.url, read_by=page.read_by))
            for url in item.photo_urls:
                if self.task.kind != FILE or host_of(url):
                    yield (task := photo_task(url))
                    yield Photo(self.site, item.name, task.key, url, listing=dish.listing)

    def _own_photos(self, page: Page) -> Iterator[ShownPhoto]:
        """Those beside no dish. On a platform, other pages and the cards that lead to them are others'."""
        if self.task.kind == FILE or not (self.task.kind == HOME or self._is_restaurants(self.url)):
            return
        of_dishes = {picture_key(url) for item in page.items for url in item.photo_urls}
        for photo in page.photos:
            leads_away = self._shares_host and photo.leads_to and not self._is_restaurants(photo.leads_to)
            if not leads_away and picture_key(photo.url) not in of_dishes:
                yield photo

    @property
    def _shares_host(self) -> bool:
        return bool(self.start) or "/" in self.site or "?" in self.site

    def _is_restaurants(self, url: str) -> bool:
        return page_key(url) == page_key(self.home) or is_own_route(self.task, self.home, url)

    def _ranked(self, page: Page) -> Iterator[Link]:
        """What a page shows counts for more once the page is known to be a menu's."""
        was_called_a_menu = self.task.kind != HOME and (self.task.priority or 0) <= Rank.CATEGORY
        photos = {url for item in page.items for url in item.photo_urls}
        for link in page.links:
            is_illustration = len(page.items) >= FEW_DISHES and link.rank > Rank.NAMED
            if link.kind == PICTURE and (link.url in photos or is_illustration):
                continue
            # The links of a page that lists few dishes itself may be its categories, by any name.
            is_part = link.kind != PAGE or (len(page.items) < FEW_DISHES and self._may_guess(link))
            if link.is_shown and was_called_a_menu and is_part:
                link = replace(link, rank=min(link.rank, Rank.ON_MENU_PAGE))
            yield link

    def tasks(self, links: Iterable[Link]) -> list[Task]:
        if self.task.kind == FILE:
            return []
        owner = self.owner and astuple(self.owner)
        context = {"site": self.site, "start": self.start, "owner": owner, "home": self.home}
        page_kind = "menu" if self.task.kind in (HOME, SITEMAP) else "submenu"
        tasks = []
        for link in sorted(filter(self._follows, links), key=lambda link: link.rank)[:MAX_LINKS]:
            url, kind = without_session(link.url), page_kind if link.kind == PAGE else link.kind
            # One key for all kinds, so that a document is read once, as what it was first found as.
            tasks.append(Task(kind, url, context, task_key("menu", url, self.site), priority=link.rank))
        return tasks

    def _follows(self, link: Link) -> bool:
        if not host_of(link.url) or page_key(link.url) == page_key(self.home):
            return False
        if link.kind == STYLESHEET:  # A platform's backgrounds are the same for all of its restaurants.
            return self._may_guess(link) if self._shares_host else self._is_own(self.url)
        if link.rank == Rank.GALLERY and self.start:
            return self._is_restaurants(link.url)
        if link.rank >= FIRST_GUESS:
            return self._may_guess(link)
        if link.kind in (PDF, PICTURE):
            return True
        if is_another_site(link.url, self.site) or (
            self.owner and self.owner.excludes_link(link.url, self.site)
        ):
            return False
        return self.task.kind != "submenu" or self._is_own(self.url)

    def _may_guess(self, link: Link) -> bool:
        """On a host with many restaurants, a guess would lead to the neighbours."""
        is_own = self._is_own(self.url) and (link.kind in (PDF, PICTURE) or self._is_own(link.url))
        return is_own and not self.start and "?" not in self.site

    def _is_own(self, url: str) -> bool:
        """Whether it is on the home page's host, and under the path that the site's key has."""
        folder = "".join(f"/{part}" for part in self.site.partition("?")[0].split("/")[1:])
        is_inside = f"{urlsplit(url).path.lower()}/".startswith(f"{folder}/")
        return is_inside and page_key(url)[0] == page_key(self.home)[0]

    def _is_a_neighbours(self, page: Page) -> bool:
        if not self.owner or site_key(self.url).partition("?")[0] != self.site.partition("?")[0]:
            return False
        found = owner_of(page, tenant_of(self.url, self.site))
        return bool(found and self.owner.is_other_than(found))
