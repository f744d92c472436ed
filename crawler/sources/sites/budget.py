"""Which of a site's links are followed, and when. It is all counted in the crawl, so it holds across runs."""

from collections import Counter

from crawler.extract.links import Rank
from crawler.store.held import Row, SiteTask, menu_so_far, release, tasks_of_site
from crawler.store.writer import CrawlWriter
from crawler.tasks import FIRST_GUESS, SITEMAP, Status

PAGE, PDF, PICTURE = "page", "pdf", "picture"
GALLERY, STYLESHEET = "gallery", "stylesheet"
BUDGET = {PAGE: 60, PDF: 16, PICTURE: 30, SITEMAP: 5, GALLERY: 10, STYLESHEET: 12}  # For one site.
GUESSED_SHARE = 0.5  # The rest is left for the menus that guesses lead to.
# A guess is followed only while the site has given fewer dishes than this.
ENOUGH_DISHES = {Rank.OTHER_PAGE: 25, Rank.PICTURE_BY_MENU: 25, Rank.OTHER_PICTURE: 8, Rank.TRANSLATION: 8}


def release_next(crawl: CrawlWriter, site: str, start: str, is_idle: bool, reads_pictures: bool) -> list[Row]:
    """Likely links at once. When all else is read: galleries, guesses one rank at a time, and stylesheets."""
    tasks = tasks_of_site(crawl, site, start)
    # A refresh has yet to come to some pages, which have the first claim on the budget.
    if not is_idle and any(task.is_stale for task in tasks):
        return []
    held = [task for task in tasks if task.status == Status.HELD]
    spent = Counter(_account(task) for task in tasks if task.status != Status.HELD and not task.is_stale)
    chosen = _affordable([task for task in held if task.priority < FIRST_GUESS], spent, 1)
    if chosen or not held or any(task.status == Status.PENDING and not task.is_stale for task in tasks):
        return release(crawl, chosen)
    chosen = _affordable([task for task in held if task.priority == Rank.GALLERY], spent, 1)
    dishes, is_declared = menu_so_far(crawl, site, start)
    guesses = [] if is_declared else [task for task in held if reads_pictures or task.kind != PICTURE]
    for rank, enough in ENOUGH_DISHES.items():
        if dishes < enough and not chosen:
            chosen = _affordable([task for task in guesses if task.priority == rank], spent, GUESSED_SHARE)
    return release(crawl, chosen or _affordable([task for task in held if task.kind == STYLESHEET], spent, 1))


def _affordable(tasks: list[SiteTask], spent: Counter[str], share: float) -> list[SiteTask]:
    chosen = []
    for task in tasks:
        if spent[account := _account(task)] < (1 if account == SITEMAP else share) * BUDGET[account]:
            spent[account] += 1
            chosen.append(task)
    return chosen


def _account(task: SiteTask) -> str:
    if task.priority == Rank.GALLERY:
        return GALLERY
    return task.kind if task.kind in BUDGET else PAGE
