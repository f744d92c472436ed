"""What passes between the browser and the crawl, which may be on different machines."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class PageRequest:
    method: str
    url: str
    kind: str  # The browser's word for its use.
    headers: dict[str, str]

    @property
    def is_shared(self) -> bool:
        """Whether a site's other pages are likely to want the same."""
        return self.kind in ("script", "stylesheet")


@dataclass(frozen=True)
class Answer:
    url: str  # After redirects.
    status: int
    content_type: str
    body: bytes


class LaunchError(Exception):
    """Says why a machine's browser cannot be used."""


Fetch = Callable[[PageRequest], Awaitable[Answer]]  # Raises `TaskError`.
