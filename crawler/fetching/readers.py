"""Processes that read documents, so that a slow one stalls no download and a bad one ends no crawl."""

import asyncio
import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from functools import cache
from importlib import import_module
from queue import LifoQueue
from typing import Any, TypeVar

from loky import ProcessPoolExecutor, cpu_count

from crawler.errors import TaskError
from crawler.tasks import TaskReason

MAX_SECONDS = 300  # For one document.

# loky replaces a process that has grown by this many bytes, and no work is lost. The OCR takes half of it.
ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e9"}
warnings.filterwarnings("ignore", "A worker (was restarted|stopped) while", module="loky")

Result = TypeVar("Result")


class Reader:
    """One process, started on first use. In a shared pool, a crash would fail its neighbours' documents."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self._seconds = seconds
        self._executor: ProcessPoolExecutor | None = None

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        # Unlike the standard library's, loky's processes do not run the user's script again.
        self._executor = self._executor or ProcessPoolExecutor(
            1, initializer=_serve, initargs=(os.getpid(),), env=ENVIRONMENT
        )
        began = time.monotonic()
        try:
            return self._executor.submit(_within, self._seconds, function, *arguments).result()
        except BrokenExecutor:
            self.close()
            if time.monotonic() - began >= self._seconds:
                raise TaskError(TaskReason.TOO_SLOW, f"over {self._seconds:g} s") from None
            raise TaskError(TaskReason.READER_CRASHED) from None

    def close(self) -> None:
        executor, self._executor = self._executor, None
        if executor:
            executor.shutdown(kill_workers=True)


@cache
def own_reader() -> Reader:
    """For a process that reads one document at a time, as a Ray worker does."""
    return Reader()


class Readers:
    """Up to one for each core."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self.count = int(os.environ.get("MENUSET_WORKERS") or cpu_count())
        self._all = [Reader(seconds) for _ in range(self.count)]
        self._threads = ThreadPoolExecutor(self.count)
        self._idle: LifoQueue[Reader] = LifoQueue()  # So that no second process starts while one will do.
        for reader in self._all:
            self._idle.put(reader)

    async def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.wrap_future(self._threads.submit(self._call, function, *arguments))

    def _call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        reader = self._idle.get()
        try:
            return reader.call(function, *arguments)
        finally:
            self._idle.put(reader)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for reader in self._all:
            reader.close()


def load_readers() -> None:
    import_module("crawler.extract.documents")


def call_pickled(call: bytes) -> bytes:
    function, arguments = pickle.loads(call)
    return pickle.dumps(function(*arguments))


def _serve(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends with it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _within(seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
    # Left unhandled, the signal ends the process even inside a library's own code.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return function(*arguments)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
