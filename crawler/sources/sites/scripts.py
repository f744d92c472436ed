"""Which pages are worth the many requests of a browser, and how far it may go from them."""

import re

from crawler.extract import Page
from crawler.extract.documents import format_of
from crawler.extract.links import Rank
from crawler.sources.sites.keys import site_key
from crawler.sources.sites.tenants import tenant_of
from crawler.store.documents import Fetched
from crawler.tasks import Task, TaskReason
from crawler.urls import host_of

FEW_DISHES = 5
FEW_PHOTOS = 3
ONE_TAB_OF_DISHES = 25
SCRIPT = re.compile(rb"<script(?![^>]{0,300}(json|googletagmanager))", re.I)
# An element that waits for a menu, with at most a spinner or a word such as "Loading" in it.
EMPTY_HOLDER = re.compile(
    rb"""<(div|section|main|ul|tbody)\b[^<>]{0,300}
    ( \bid=["']?[\w-]{0,30}(men[uy]|cart[ae]|kaart|karte|dish|food|product|item|categor|root|app)
    | (menu|dish|food|product)(e?s)?[-_]{0,2}(grid|list|items|cards|container|content) )
    [^<>]{0,300}> (\s+|<!--[^>]{0,300}>)*+
    ( <[^<>]{0,100}(loading|loader|spinner|skeleton) | <noscript
    | (<p[^<>]{0,100}>[^<]{0,60}</p>\s*|[^<]{0,60}) </\1 )""",
    re.I | re.X,
)
TABS = re.compile(
    rb"role=[\"']?tab\b|\sdata-(tab|cat|category|filter)=|(<button\b(?>.{0,600}?</button>)\s*){3}",
    re.I | re.S,
)


def is_worth_rendering(task: Task, fetched: Fetched, plain: Page) -> bool:
    """Whether plain reading found little where a script may draw more."""
    content = fetched.content
    if plain.needs_javascript:
        return True
    if len(plain.items) >= ONE_TAB_OF_DISHES or format_of(content) != "page" or not SCRIPT.search(content):
        return False
    if EMPTY_HOLDER.search(content):
        return True
    if task.priority == Rank.GALLERY:
        return len(plain.photos) < FEW_PHOTOS
    if len(plain.items) >= FEW_DISHES and plain.read_by != "schema.org":  # That may be a few for show.
        return bool(TABS.search(content))
    if task.priority is None:  # A home page.
        return all(link.rank > Rank.IN_PATH for link in plain.links)
    return not task.is_guess


def is_own_route(task: Task, page_url: str, route: str) -> bool:
    """An ordering site's routes also lead to its other restaurants. The crawl judges those as links."""
    if not host_of(route):
        return False
    site, start = task.context["site"], task.context.get("start", "")
    if start:
        return tenant_of(route, site) == start
    if "?" in site:
        return site_key(route) in (site, site_key(page_url))
    key = site_key(route).partition("?")[0]
    return any(f"{key}/".startswith(f"{own.partition('?')[0]}/") for own in (site, site_key(page_url)))


def why_no_dishes(task: Task, fetched: Fetched, page: Page) -> TaskReason:
    if fetched.rendered:
        return TaskReason(fetched.rendered["failure"] or TaskReason.NO_MENU)
    return TaskReason.NEEDS_JAVASCRIPT if is_worth_rendering(task, fetched, page) else TaskReason.NO_MENU
