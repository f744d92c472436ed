"""A crawl's units of work, and the ways that one can end."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

PHOTO = "photo"
IMPORT = "import"
ROBOTS = "robots"
SITEMAP = "sitemap"
FILE = "file"  # A menu that the user saved.
LISTINGS = ("tile", "search")  # The kinds of task that find restaurants.
FIRST_GUESS = 9  # From this priority on, nothing says that a link leads to a menu.


@dataclass(frozen=True)
class Task:
    """A URL to fetch, and the `parse_<kind>` method that gets the response with `context`.

    A relative URL is taken from the source's base URL, so a crawl can resume at another address.
    Tasks with the same key are done once.
    """

    kind: str
    url: str
    context: dict[str, Any] = field(default_factory=dict)
    key: str = ""
    sent: dict[str, Any] = field(default_factory=dict)  # The rest of its request, such as a Referer.
    # With one, it is held until its source releases it. The lowest is the likeliest to give a menu.
    priority: int | None = None

    def __post_init__(self) -> None:
        if not self.key:
            object.__setattr__(self, "key", task_key(self.kind, self.url, self.context))

    @property
    def is_guess(self) -> bool:
        return (self.priority or 0) >= FIRST_GUESS


def task_key(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def photo_task(url: str, identity: str | None = None) -> Task:
    """`identity` is for a service that shows one photo at several URLs."""
    return Task(PHOTO, url, key=task_key(PHOTO, identity or url))


def today() -> str:
    return datetime.now(UTC).date().isoformat()


class Status(StrEnum):
    PENDING = "pending"
    HELD = "held"  # Not needed so far, or beyond its site's budget.
    DONE = "done"
    SKIPPED = "skipped"  # Read, but of no use.
    RETRY = "retry"  # Failed in a way that may pass; the next run tries again.
    FAILED = "failed"


class TaskReason(StrEnum):
    status: Status

    def __new__(cls, value: str, status: Status = Status.FAILED) -> "TaskReason":
        member = str.__new__(cls, value)
        member._value_, member.status = value, status
        return member

    POSTPONED = "postponed", Status.PENDING

    TIMEOUT = "timeout", Status.RETRY
    CONNECTION_FAILED = "connection_failed", Status.RETRY
    HOST_NOT_FOUND = "host_not_found", Status.RETRY
    HOST_DOWN = "host_down", Status.RETRY
    RATE_LIMITED = "rate_limited", Status.RETRY
    SERVER_ERROR = "server_error", Status.RETRY
    ROBOTS_UNREACHABLE = "robots_unreachable", Status.RETRY
    TLS_ERROR = "tls_error", Status.RETRY
    BLOCKED = "blocked", Status.RETRY
    UNREADABLE_FILE = "unreadable_file", Status.RETRY
    UNPARSABLE = "unparsable", Status.RETRY
    READER_CRASHED = "reader_crashed", Status.RETRY

    ROBOTS_DISALLOWED = "robots_disallowed"
    CRAWL_DELAY_TOO_LONG = "crawl_delay_too_long"
    OPTED_OUT = "opted_out"
    NOT_FOUND = "not_found"
    FORBIDDEN = "forbidden"
    HTTP_ERROR = "http_error"
    BAD_URL = "bad_url"
    PRIVATE_ADDRESS = "private_address"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    TOO_LARGE = "too_large"
    TOO_SLOW = "too_slow"  # To read.
    NOT_AN_IMAGE = "not_an_image"
    LOCKED = "locked"
    DAMAGED = "damaged"

    PLACEHOLDER = "placeholder", Status.SKIPPED
    IGNORED = "ignored", Status.SKIPPED  # By a spider's `allowed_domains`, or a middleware of its own.
    NO_MENU = "no_menu", Status.SKIPPED
    PDF_ONLY = "pdf_only", Status.SKIPPED  # In crawls from before format 3.
    NEEDS_JAVASCRIPT = "needs_javascript", Status.SKIPPED
    NEEDS_OCR = "needs_ocr", Status.SKIPPED
    UNREADABLE_SCRIPT = "unreadable_script", Status.SKIPPED


# These mean that something is gone, unless the whole site is out of order.
DOUBTFUL = {TaskReason.NOT_FOUND, TaskReason.NO_MENU, TaskReason.PDF_ONLY, TaskReason.NEEDS_JAVASCRIPT}
