from dataclasses import dataclass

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
    allowed_hosts: tuple[str, ...] = ()  # May be at a private address.
