"""`crawl reread`: today's reader on the documents that a crawl has stored, with no request."""

import asyncio
from collections.abc import Iterator
from contextlib import closing

from crawler.errors import TaskError
from crawler.fetching.readers import Readers
from crawler.sources.sites.reading import is_quick, read_fetched
from crawler.sources.sites.untagged import drop_needless_photos, unless_of_use
from crawler.sources.sites.visit import Visit
from crawler.store.documents import load_fetched
from crawler.store.repeated_menus import mark_repeated_menus
from crawler.store.rereading import forget_damaged, has_given_dishes, stored_tasks, update_reading
from crawler.store.writer import CrawlWriter
from crawler.tasks import Task
from menuset.console import progress, say


def reread(crawl: CrawlWriter) -> None:
    task_ids = stored_tasks(crawl)
    with closing(Readers()) as readers, progress(crawl.name, len(task_ids)) as advance:

        async def work(waiting: Iterator[int]) -> None:
            for task_id in waiting:
                await _reread(crawl, readers, crawl.task(task_id))
                advance()
                await asyncio.sleep(0)  # Or Ctrl-C would wait for a page that needs a process.

        async def work_on_all(waiting: Iterator[int]) -> None:
            await asyncio.gather(*(work(waiting) for _ in range(readers.count)))

        asyncio.run(work_on_all(iter(task_ids)))
    mark_repeated_menus(crawl)
    drop_needless_photos(crawl)
    say(f"{crawl.name}: read {len(task_ids):,} stored documents again.")


async def _reread(crawl: CrawlWriter, readers: Readers, task: Task) -> None:
    """A document that cannot be read now keeps the dishes that it gave."""
    if not (fetched := load_fetched(crawl.db, task.key)):
        say(f"The stored copy of {task.url} is damaged. Its dishes stay, and the next crawl gets it again.")
        forget_damaged(crawl, task)
        return
    visit = Visit(task, fetched)
    try:
        page = read_fetched(fetched) if is_quick(fetched) else await readers.call(read_fetched, fetched)
        results, ending = visit.results(page)
        update_reading(crawl, task, results, unless_of_use(crawl, task, results, ending))
    except TaskError as error:
        if not has_given_dishes(crawl, task) and (results := visit.unread(error)):
            update_reading(crawl, task, results, error)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        say(f"{task.url} no longer parses ({type(error).__name__}). Its dishes stay.")
