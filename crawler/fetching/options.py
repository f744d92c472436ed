from dataclasses import dataclass

from menuset.errors import UserError

DEFAULT_DELAY = 0.5
DEFAULT_CONCURRENCY = 2
DEFAULT_TIMEOUT = 30.0


@dataclass(frozen=True)
class FetchOptions:
    delay: float = DEFAULT_DELAY  # Seconds between the starts of requests to one host.
    concurrency: int = DEFAULT_CONCURRENCY  # Requests at once to one host.
    timeout: float = DEFAULT_TIMEOUT  # Seconds for one whole response.
    refresh: bool = False
    limit: int | None = None  # Restaurants, for a trial run.
    allowed_hosts: list[str] | None = None  # May be at a private address.

    def __post_init__(self) -> None:
        if self.refresh and self.limit:
            raise UserError("--refresh reads all of a crawl's menus again, so it cannot go with --limit")
