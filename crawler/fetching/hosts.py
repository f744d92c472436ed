"""The limits of one host, which every request to it passes: redirects, retries and robots.txt too."""

import asyncio
import time
from email.utils import parsedate_to_datetime

from crawler.errors import TaskError
from crawler.tasks import TaskReason

# A host that asks for a longer wait is left to a later run.
MAX_WAIT = 120.0
LONGEST_PAUSE = 7 * 24 * 3600.0
MAX_SILENT_REQUESTS = 12


class Host:
    def __init__(self, delay: float, concurrency: int, paused_until: float = 0) -> None:
        self.delay = delay
        self.paused_until = paused_until  # Wall-clock time, since it outlives the run.
        self.silent_requests = 0
        self._last_start = -float("inf")
        self._slots = asyncio.Semaphore(concurrency)

    async def begin_turn(self) -> None:
        await self._slots.acquire()
        try:
            while (wait := self._wait()) > 0:
                await asyncio.sleep(wait)
        except BaseException:
            self.end_turn()
            raise
        self.note_start()

    def is_free(self) -> bool:
        return not self._slots.locked() and self._wait() <= 0

    def note_start(self) -> None:
        self._last_start = time.monotonic()

    def seconds_since_start(self) -> float:
        return time.monotonic() - self._last_start

    def end_turn(self) -> None:
        self._slots.release()

    def _wait(self) -> float:
        if self.silent_requests >= MAX_SILENT_REQUESTS:
            raise TaskError(TaskReason.HOST_DOWN, f"{MAX_SILENT_REQUESTS} requests in a row had no answer")
        pause = self.paused_until - time.time()
        if pause > MAX_WAIT:
            raise TaskError(TaskReason.POSTPONED, f"the host asked to wait another {pause:.0f} s")
        return max(pause, self._last_start + self.delay - time.monotonic())

    def is_closed(self) -> bool:
        """Whether the host is left alone for the rest of this run."""
        return self.silent_requests >= MAX_SILENT_REQUESTS or self.paused_until - time.time() > MAX_WAIT

    def pause(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, time.time() + seconds)


def retry_after(header: str) -> float | None:
    """Seconds to wait, from a `Retry-After` header in either of its forms."""
    try:
        is_number = header.strip().replace(".", "", 1).isdecimal()
        seconds = float(header) if is_number else parsedate_to_datetime(header).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
    return min(seconds, LONGEST_PAUSE)
