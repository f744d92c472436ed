"""Reading ids from, and adding rows to, the files that people edit too."""

import codecs
import csv
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock

from menuset.files.atomic import atomic_file
from menuset.files.sheets import Columns, Row, Sheet, escape_formula, open_sheet, read_sheet
from menuset.files.text import CHUNK, text_file
from menuset.workspace import Workspace

HASH = re.compile(r"[0-9a-f]{64}|x[0-9a-f]{15}", re.IGNORECASE)
# A photo's id, or its file name in a release.
PHOTO_ID = re.compile(r"([0-9a-f]{64})(\.\w{3,4})?", re.IGNORECASE)
Cells = Mapping[str, str]


def normal_id(text: str) -> str:
    """Hashes are the same in any case. The user's own ids only lose the quote that made them inert."""
    return text.lower() if HASH.fullmatch(text) else re.sub(r"^'(?=[=+@-])", "", text)


def read_rows(path: Path, columns: Columns, required: Sequence[str]) -> list[Row]:
    return read_sheet(path, columns, required) if path.exists() else []


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Programs take turns with a file, so that none writes over another's rows."""
    folder = Workspace(path.parent).datasets
    folder.mkdir(exist_ok=True)
    with FileLock(folder / f".{path.name}.lock"):
        yield


def add_rows(
    path: Path,
    columns: Columns,
    required: Sequence[str],
    new: Sequence[Cells],
    is_outdated: Callable[[Cells], bool] = lambda cells: False,
    optional: Sequence[str] = (),
) -> None:
    def edit(rows: list[Row]) -> list[Cells]:
        return [*(cells for cells in map(all_cells, rows) if not is_outdated(cells)), *new]

    edit_rows(path, columns, required, edit, optional)


def all_cells(row: Row) -> Cells:
    return row.cells | row.extra


def edit_rows(
    path: Path,
    columns: Columns,
    required: Sequence[str],
    edit: Callable[[list[Row]], list[Cells]],
    optional: Sequence[str] = (),
) -> None:
    """An `optional` column is written only if it holds anything."""

    def edited(sheet: Sheet | None) -> tuple[list[str], Iterable[Cells]]:
        rows = edit(list(sheet or ()))
        own = sheet.carried if sheet else ()
        titles = dict.fromkeys([*columns, *own, *(title for row in rows for title in row)])
        for title in optional:
            if not any(row.get(title) for row in rows):
                del titles[title]
        return list(titles), rows

    _rewrite(path, lambda: open_sheet(path, columns, required), edited)


def append_rows(path: Path, columns: Columns, new: Callable[[], Iterable[Cells]]) -> None:
    """A row at a time, for a file of any length. `new` is called again if an editor saves meanwhile."""

    def longer(sheet: Sheet | None) -> tuple[list[str], Iterable[Cells]]:
        titles = dict.fromkeys([*columns, *(sheet.carried if sheet else ())])
        return list(titles), chain(map(all_cells, sheet or ()), new())

    _rewrite(path, lambda: open_sheet(path, columns, list(columns), any_length=True), longer)


def _rewrite(
    path: Path, read: Callable[[], Sheet], change: Callable[[Sheet | None], tuple[list[str], Iterable[Cells]]]
) -> None:
    """Write the file anew in one step, as plain CSV, with the user's own columns. It is on disk on return."""
    with locked(path):
        for leftover in path.parent.glob(f".{path.name}.*.tmp"):  # Of a program that was killed.
            leftover.unlink()
        while True:
            before = file_stamp(path)
            sheet = read() if before else None
            titles, rows = change(sheet)
            with suppress(_SavedMeanwhileError), atomic_file(path) as scratch:
                _write(scratch, _lines_above(path, sheet), titles, rows)
                if file_stamp(path) != before:
                    raise _SavedMeanwhileError
                break
        _sync_folder(path.parent)


def file_stamp(path: Path) -> tuple[int, int, int] | None:
    """It changes whenever the file does. Nothing where there is none."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


class _SavedMeanwhileError(Exception):
    """An editor takes no lock."""


def _lines_above(path: Path, sheet: Sheet | None) -> str:
    """A title or remarks above the header, less a spreadsheet's note of the former separator."""
    if not sheet or not sheet.is_delimited or sheet.header.line <= 1:
        return ""
    with text_file(path, None).open() as text:
        lines = [line.rstrip("\r\n") for line in islice(text, sheet.header.line - 1)]
    return "".join(f"{line}\n" for line in lines if line and not line.lower().startswith("sep="))


def _write(path: Path, above: str, titles: list[str], rows: Iterable[Cells]) -> None:
    with TemporaryFile(dir=path.parent) as body, path.open("wb") as file:
        text = codecs.getwriter("utf-8")(body)
        text.write(above)
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(titles)
        writer.writerows([escape_formula(row.get(title, "")) for title in titles] for row in rows)
        body.seek(0)
        if not all(map(bytes.isascii, iter(lambda: body.read(CHUNK), b""))):
            file.write(codecs.BOM_UTF8)  # The mark makes a spreadsheet read names as UTF-8.
        body.seek(0)
        shutil.copyfileobj(body, file)
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    """Without it, a power cut may undo the rename."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
