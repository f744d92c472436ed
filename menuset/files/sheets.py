"""The one reader of tables that people save: CSV, JSON, workbooks and Parquet."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from menuset.console import say
from menuset.errors import UserError
from menuset.files.s3 import Location, read_start, reading
from menuset.files.sheet_formats import delimited, limits, workbooks
from menuset.files.sheet_formats.cells import Grid, GridReader, plain_title
from menuset.files.sheet_formats.json_tables import json_reader
from menuset.files.text import CHUNK, TextFile, text_file

HEADER_WITHIN = 50  # Rows that hold anything.
JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*(null|[]["{]))')
Columns = Mapping[str, Sequence[str]]  # Each wanted column, and other titles that it may have.


class MissingColumnError(UserError):
    pass


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, str]  # Every wanted column. One that is empty or absent is "".
    extra: dict[str, str]  # The other columns that hold anything, by their titles.


@dataclass(frozen=True)
class Header:
    line: int
    titles: list[str]
    indexes: dict[str, int]  # Of the wanted columns that it has.
    complete: bool  # It has every required one.

    @property
    def fit(self) -> tuple[bool, int, int]:
        """Of two rows that will not do, the wider is the likelier header to name in the error."""
        width = sum(map(bool, self.titles[1:]))  # pandas gives its first column no title.
        return self.complete, len(self.indexes), 0 if self.complete else width


NO_HEADER = Header(0, [], {}, complete=False)


@dataclass(frozen=True)
class Sheet:
    """A table under its header. Each iteration reads its rows from the file again.

    A wanted cell may be a `Number`, `Several` or `Embedded`, which `sheet_formats` describes.
    """

    name: str
    columns: Collection[str]
    header: Header
    read_grid: GridReader
    is_encoding_assumed: bool = False  # It is not UTF-8, so it is read as Windows-1252.
    is_delimited: bool = False  # Only then can a stray separator shift a row's cells.

    @property
    def titles(self) -> list[str]:
        return [title for title in self.header.titles if title]

    @property
    def taken(self) -> dict[str, str]:
        """The title of each wanted column that it has."""
        return {column: self.header.titles[index] for column, index in self.header.indexes.items()}

    @property
    def carried(self) -> dict[str, int]:
        """Where the other columns are, by their keys in `Row.extra`."""
        others: dict[str, int] = {}
        for index, title in enumerate(self.header.titles):
            if title and index not in self.header.indexes.values():
                others[f"{title} ({index + 1})" if title in others else title] = index
        return others

    def taking(self, taken: Mapping[str, str]) -> "Sheet":
        """The same table, with just these of its titles taken for these columns."""
        indexes = {column: self.header.titles.index(title) for column, title in taken.items()}
        columns = list(dict.fromkeys([*self.columns, *taken]))
        return replace(self, columns=columns, header=replace(self.header, indexes=indexes))

    def __iter__(self) -> Iterator[Row]:
        self._require_distinct_titles()
        titles, indexes, carried = self.header.titles, self.header.indexes.items(), self.carried.items()
        empty = dict.fromkeys(self.columns, "")
        for line, cells in self.read_grid():
            # Files that were joined repeat the header.
            if line <= self.header.line or not any(cells) or cells == titles:
                continue
            if self.is_delimited and any(cells[len(titles) :]):
                raise UserError(
                    f"{self.name}, line {line}: more cells than the header has titles; "
                    "give each column a title, and put quotes around a cell that holds the separator"
                )
            cells = cells + [""] * (len(titles) - len(cells))
            wanted = empty | {column: cells[at] for column, at in indexes}
            yield Row(line, wanted, {title: str(cells[at]) for title, at in carried if cells[at]})

    def _require_distinct_titles(self) -> None:
        counts = Counter(map(plain_title, self.titles))
        for title in self.taken.values():
            if counts[plain_title(title)] > 1:
                raise UserError(f"{self.name} has two columns called {title!r}; rename one")


@dataclass(frozen=True)
class Wanted:
    titles: Columns  # All that each column may have, in plain form.
    required: list[str]


def read_sheet(path: Path, columns: Columns, required: Collection[str] = ()) -> list[Row]:
    return list(open_sheet(path, columns, required))


def open_sheet(
    path: Location,
    columns: Columns,
    required: Collection[str] = (),
    chosen: Mapping[str, str] | None = None,
    encoding: str | None = None,
    any_length: bool = False,
) -> Sheet:
    """A file, or a folder of Parquet files. `chosen` gives the one title that a column must have.

    `any_length` lifts the limits for CSV, which holds no more than its bytes and is read a row at a time.
    """
    chosen = chosen or {}
    taken = {plain_title(title) for title in chosen.values()}
    titles = {
        column: [plain_title(chosen[column])]
        if column in chosen
        else [title for title in map(plain_title, (column, *others)) if title not in taken]
        for column, others in columns.items()
    }
    needed = list(dict.fromkeys([*required, *chosen]))
    with reading(path):
        sheet = _find_sheet(path, Wanted(titles, needed), encoding, any_length)
    missing = [chosen.get(column, column) for column in needed if column not in sheet.taken]
    if missing and sheet.titles:
        found = ", ".join(sheet.titles)[:300]
        raise MissingColumnError(f"{path} has no column {' or '.join(map(repr, missing))}; it has: {found}")
    return sheet


def escape_formula(cell: str) -> str:
    """A cell that a spreadsheet shows as text, and does not run as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _find_sheet(path: Location, wanted: Wanted, encoding: str | None, any_length: bool) -> Sheet:
    name = str(path)
    if path.is_dir() or (signature := read_start(path, 4)) == b"PAR1":
        from menuset.files.sheet_formats.parquet import parquet_reader  # pyarrow is slow to import.

        return _best_sheet(name, {"": parquet_reader(path)}, wanted)
    size = path.stat().st_size
    if not any_length or signature in workbooks.SIGNATURES:
        limits.require_within(name, size=size)
    if signature in workbooks.SIGNATURES:
        return _best_sheet(name, workbooks.sheet_readers(read_start(path, size), name), wanted)
    file = text_file(path, encoding)
    with file.open() as text:
        start = text.read(CHUNK)
    if JSON_START.match(start):
        limits.require_within(name, size=size)
        sheet = _best_sheet(name, {"": json_reader(file)}, wanted)
    else:
        sheet = _delimited_sheet(file, start, wanted, any_length)
    return replace(sheet, is_encoding_assumed=file.is_encoding_assumed)


def _best_sheet(name: str, readers: Mapping[str, GridReader], wanted: Wanted) -> Sheet:
    headers = {
        label: _best_header(limits.within_limits(read(), name), wanted) for label, read in readers.items()
    }
    if not headers:
        raise UserError(f"{name} has no visible sheet")
    label = max(headers, key=lambda label: headers[label].fit)
    if others := [other for other, header in headers.items() if other != label and header.complete]:
        say(f"{name}: read the sheet {label}, and left out {', '.join(others)}.")
    return Sheet(
        name, list(wanted.titles), headers[label], lambda: limits.within_limits(readers[label](), name)
    )


def _delimited_sheet(file: TextFile, start: str, wanted: Wanted, any_length: bool) -> Sheet:
    """The separator is the one that gives the best header."""
    headers = {mark: _best_header(grid, wanted) for mark, grid in delimited.trial_grids(start).items()}
    separator = max(headers, key=lambda mark: headers[mark].fit)
    header = headers[separator]
    if not all(header.titles for header in headers.values()):  # It holds nothing but separators.
        return Sheet(str(file.path), list(wanted.titles), NO_HEADER, lambda: iter(()))
    if not any_length:
        delimited.require_csv_within_limits(file, separator, header.line)
    read_grid = partial(delimited.csv_grid, file, separator, header.line)
    return Sheet(str(file.path), list(wanted.titles), header, read_grid, is_delimited=True)


def _best_header(grid: Grid, wanted: Wanted) -> Header:
    """The first row with the most wanted titles."""
    headers = []
    for line, cells in islice((row for row in grid if any(row[1])), HEADER_WITHIN):
        at = {plain_title(cell): index for index, cell in enumerate(cells) if cell}
        found = {
            column: [at[title] for title in accepted if title in at]
            for column, accepted in wanted.titles.items()
        }
        indexes = {column: matches[0] for column, matches in found.items() if matches}
        headers.append(Header(line, cells, indexes, bool(indexes) and set(wanted.required) <= set(indexes)))
        if line == 0:  # The format itself says that these are the titles.
            break
    return max(headers, key=lambda header: header.fit, default=NO_HEADER)
