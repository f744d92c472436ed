"""How much a request may hold, and how much work may wait."""

from collections.abc import Iterator
from contextlib import contextmanager

from starlette.exceptions import HTTPException

MAX_BODY_BYTES = 50_000_000
MAX_PHOTO_BYTES = 25_000_000
MAX_FIELD_BYTES = 1_000_000  # Of a field that is not a file.
MAX_RESTAURANT_CHARACTERS = 300
MAX_TOP = 5_000
UPLOAD_SECONDS, PAUSE_SECONDS = 180, 20
READING_SECONDS = 180  # For a PDF, picture or page.

MAX_REQUESTS = 48
MAX_NEW_MENUS = 24  # Of those, so that photos always have room.
MAX_HELD_BYTES = 20 * MAX_BODY_BYTES
RETRY_SECONDS = 5


class Allowance:
    """Refuses what is over its limit, and never makes it wait. Only the event loop may use it."""

    def __init__(self, limit: int, what: str) -> None:
        self.limit, self.what, self.used = limit, what, 0

    def require(self, amount: int = 1) -> None:
        if self.used + amount > self.limit:
            detail = f"the server is busy with other {self.what}; try again in {RETRY_SECONDS} seconds"
            raise HTTPException(503, detail, {"Retry-After": str(RETRY_SECONDS)})

    def take(self, amount: int) -> None:
        self.require(amount)
        self.used += amount

    def give_back(self, amount: int) -> None:
        self.used -= amount

    @contextmanager
    def one(self) -> Iterator[None]:
        self.take(1)
        try:
            yield
        finally:
            self.give_back(1)
