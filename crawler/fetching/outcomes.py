"""From a status or an exception to the reason that a task ends with."""

import sqlite3

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError

from crawler.errors import TaskError
from crawler.fetching.connections import network_failure
from crawler.tasks import TaskReason
from menuset.errors import UserError

USABLE = {200, 201, 203, 206}
STATUS_REASONS = {
    # Scrapy has followed every redirect that leads to the web.
    **dict.fromkeys((301, 302, 303, 307, 308), TaskReason.BAD_URL),
    401: TaskReason.FORBIDDEN,
    403: TaskReason.FORBIDDEN,
    404: TaskReason.NOT_FOUND,
    408: TaskReason.TIMEOUT,
    410: TaskReason.NOT_FOUND,
    429: TaskReason.RATE_LIMITED,
    501: TaskReason.HTTP_ERROR,
}


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("utf-8", "replace")


def reason_of(status: int) -> TaskReason:
    return STATUS_REASONS.get(status, TaskReason.SERVER_ERROR if status >= 500 else TaskReason.HTTP_ERROR)


def require_usable(response: Response, request: Request) -> Response:
    if response.status not in USABLE or (response.status == 206 and "Range" not in request.headers):
        raise TaskError(reason_of(response.status), f"HTTP {response.status}")
    return response


def failure_of(error: BaseException) -> TaskError:
    """What must stop the crawl is raised."""
    match error:
        case UserError() | sqlite3.Error():
            raise error
        case HttpError():
            return TaskError(reason_of(error.response.status), f"HTTP {error.response.status}")
        case IgnoreRequest():  # Also how the decompression middleware refuses a body.
            return TaskError(TaskReason.TOO_LARGE if "DOWNLOAD_MAXSIZE" in str(error) else TaskReason.IGNORED)
    return network_failure(error)


async def download(crawler: Crawler, request: Request) -> Response:
    """Through every downloader middleware, for what has no callback. Raises `TaskError`."""
    try:
        return require_usable(await crawler.engine.download_async(request), request)
    except Exception as error:
        raise failure_of(error) from None
