"""Requests that Scrapy is told not to filter as duplicates, such as those of `get_retry_request`."""

from dataclasses import replace

from scrapy import Request

from crawler.tasks import Task, task_key

SKIP_DUPEFILTER = "skip_dupefilter_once"  # In `meta`, as is the next.
RETRY_TIMES = "retry_times"


def pop_skip(request: Request) -> bool:
    """The mark holds once, so neither the stored task nor a copy of the request has it."""
    return bool(request.meta.pop(SKIP_DUPEFILTER, False))


def repeated(task: Task, request: Request, occasion: str | int) -> Task:
    """A task of its own for each occasion. It keeps the count of retries, or they would never end."""
    sent = task.sent | {RETRY_TIMES: request.meta.get(RETRY_TIMES, 0)}
    return replace(task, key=task_key(task.kind, task.key, occasion), sent=sent)
