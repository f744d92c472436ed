"""A site's photos that stand beside no dish, as the crawl stores them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from crawler.errors import TaskError
from crawler.extract.gallery import ShownPhoto
from crawler.extract.renditions import picture_key, size_in
from crawler.records import Photo
from crawler.store.crawl import NOT_WITHDRAWN
from crawler.store.documents import Result
from crawler.store.migration import SITE, START
from crawler.store.rereading import has_given_dishes
from crawler.store.writer import CrawlWriter
from crawler.tasks import DOUBTFUL, FIRST_GUESS, SITEMAP, Task, photo_task
from crawler.urls import host_of

PHOTOS = f"""
SELECT json_array({SITE}, {START}), records.rowid, json_extract(data, '$.source'),
    json_extract(data, '$.caption'),
    (SELECT photo_id NOT NULL AND refusal IS NULL FROM tasks WHERE key = json_extract(data, '$.task'))
FROM tasks JOIN records ON task = key
WHERE records.kind = 'Photo' AND json_extract(data, '$.dish') IS NULL AND {NOT_WITHDRAWN} ORDER BY 1
"""
MENU_PICTURES = f"""
SELECT json_array({SITE}, {START}), tasks.url FROM documents JOIN tasks ON key = task
WHERE format = 'picture' AND dishes > 0
"""


def untagged(site: str, photos: Iterable[ShownPhoto]) -> Iterator[Result]:
    for photo in photos:
        if host_of(photo.url):
            yield (task := photo_task(photo.url))
            caption = photo.caption or photo.alt_text
            alt_text = photo.alt_text if photo.alt_text != caption else None
            yield Photo(site, None, task.key, photo.url, caption=caption, alt_text=alt_text)


def unless_of_use(
    crawl: CrawlWriter, task: Task, results: list[Result], error: TaskError | None
) -> TaskError | None:
    """A page with photos and no dishes has ended well, unless it has lost dishes or its way to them."""
    if not error or error.reason not in DOUBTFUL or not any(isinstance(each, Photo) for each in results):
        return error
    has_links = any(isinstance(each, Task) and each.is_guess and each.kind != SITEMAP for each in results)
    query = (
        "SELECT 1 FROM links JOIN tasks ON key = child"
        " WHERE parent = ? AND kind != ? AND (coalesce(priority, 0) < ? OR NOT ?)"
    )
    has_lost_links = crawl.value(query, task.key, SITEMAP, FIRST_GUESS, has_links)
    return error if has_lost_links or has_given_dishes(crawl, task) else None


def drop_needless_photos(crawl: CrawlWriter) -> None:
    """Those that were read as menus, and those that another page shows larger and says no less of."""
    menus = {(site, picture_key(url)) for site, url in crawl.db.execute(MENU_PICTURES)}
    needless = []
    for site, rows in groupby(crawl.db.execute(PHOTOS), key=lambda row: row[0]):
        photos = [
            (picture_key(url), size_in(url), caption, row) for _, row, url, caption, is_had in rows if is_had
        ]
        largest: defaultdict[tuple[str, str | None], int] = defaultdict(int)
        for key, size, caption, _ in photos:
            for said in (caption, None):
                largest[key, said] = max(largest[key, said], size)
        needless += [
            (row,)
            for key, size, caption, row in photos
            if (site, key) in menus or size < largest[key, caption]
        ]
    with crawl.db as db:
        db.executemany("DELETE FROM records WHERE rowid = ?", needless)
