"""Reading ids from, and adding rows to, the files that people edit too."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from menuset.files.atomic import atomic_file
from menuset.files.sheets import Columns, Row, escape_formula, read_sheet
from menuset.workspace import Workspace

HASH = re.compile(r"[0-9a-f]{64}|x[0-9a-f]{15}", re.IGNORECASE)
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
    """Write the file anew in one step, as plain CSV, with the user's own columns.

    An `optional` column is written only if it holds anything.
    """
    with locked(path):
        rows = [row.cells | row.extra for row in read_rows(path, columns, required)]
        rows = [*(row for row in rows if not is_outdated(row)), *map(dict, new)]
        titles = dict.fromkeys([*columns, *(title for row in rows for title in row)])
        for title in optional:
            if not any(row.get(title) for row in rows):
                del titles[title]
        # The mark makes a spreadsheet read names as UTF-8.
        is_plain = all(cell.isascii() for row in rows for cell in (*row, *row.values()))
        with (
            atomic_file(path) as scratch,
            scratch.open("w", newline="", encoding="utf-8" if is_plain else "utf-8-sig") as file,
        ):
            writer = csv.DictWriter(file, list(titles), extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows({title: escape_formula(cell) for title, cell in row.items()} for row in rows)
