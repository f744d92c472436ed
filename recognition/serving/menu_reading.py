"""An uploaded menu's dishes, read as `predict --menu` reads a file, but from memory."""

import io
import os
import re
from dataclasses import dataclass
from pathlib import Path
from queue import LifoQueue
from types import SimpleNamespace
from typing import Self, cast

from loky import BrokenProcessPool, ProcessPoolExecutor

from menuset.errors import UserError
from recognition.prediction.menu_file import is_document, is_stored_table, read_menu
from recognition.prediction.typed_menu import Dish

SHORT_BYTES = 200_000
IDLE_SECONDS = 600
SUFFIX = re.compile(r"\.\w{1,8}$")


@dataclass(frozen=True)
class MenuFile:
    """As much of a `Path` as the readers use."""

    content: bytes
    suffix: str

    @classmethod
    def of(cls, name: str, content: bytes) -> Self:
        return cls(content, found[0].lower() if (found := SUFFIX.search(name)) else "")

    def __str__(self) -> str:
        return "the menu"

    @property
    def name(self) -> str:
        return f"menu{self.suffix}"

    def open(self, mode: str) -> io.BytesIO:
        return io.BytesIO(self.content)

    def read_bytes(self) -> bytes:
        return self.content

    def is_dir(self) -> bool:
        return False

    def stat(self) -> SimpleNamespace:
        return SimpleNamespace(st_size=len(self.content))

    @property
    def is_short_text(self) -> bool:
        is_short = len(self.content) <= SHORT_BYTES
        return is_short and not is_document(self.content, self.suffix) and not is_stored_table(self.content)

    def dishes(self) -> tuple[Dish, ...]:
        try:
            return read_menu(cast(Path, self))
        except UserError:
            raise
        # The readers' libraries raise nearly every kind of exception on damaged files.
        except Exception as error:
            raise UserError(f"the menu cannot be read ({type(error).__name__})") from None


class ReaderProcesses:
    """Read documents apart from the server.

    pdfium and the OCR are not safe in threads, a page's reader would hold the interpreter for seconds, and
    only a process can be stopped. Each starts when it is first needed.
    """

    def __init__(self, count: int) -> None:
        self._free: LifoQueue[ProcessPoolExecutor] = LifoQueue()
        self._all: set[ProcessPoolExecutor] = set()
        for _ in range(count):
            self._free.put(self._new())

    def _new(self) -> ProcessPoolExecutor:
        self._all.add(process := ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=_silence))
        return process

    def dishes(self, menu: MenuFile, seconds: float) -> tuple[Dish, ...]:
        process = self._free.get()
        try:
            return process.submit(menu.dishes).result(seconds)
        except (TimeoutError, BrokenProcessPool) as error:
            process.shutdown(kill_workers=True)
            self._all.discard(process)
            process = self._new()
            if isinstance(error, TimeoutError):
                raise UserError(
                    f"the menu takes over {seconds:g} seconds to read; send fewer pages"
                ) from None
            raise UserError("the menu's reader stopped; the file may be damaged") from None
        finally:
            self._free.put(process)

    def close(self) -> None:
        for process in list(self._all):
            process.shutdown(kill_workers=True)


def _silence() -> None:
    """The readers' warnings may quote the menu."""
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
