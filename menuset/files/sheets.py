"""The one reader of tables that people save: CSV, TSV, xlsx, JSON lines and Parquet."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from unicodedata import normalize

from menuset.console import say
from menuset.errors import UserError
from menuset.files import sheet_formats as formats
from menuset.files.sheet_formats import Grid
from menuset.files.text import decode_text

HEADER_WITHIN = 50  # Rows that hold anything.
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
Columns = Mapping[str, Sequence[str]]  # Each wanted column, and other titles that it may have.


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
        return self.complete, len(self.indexes), 0 if self.complete else sum(map(bool, self.titles))


def read_sheet(path: Path, columns: Columns, required: Collection[str] = ()) -> list[Row]:
    with path.open("rb") as file:
        return parse_sheet(file.read(formats.MAX_BYTES + 1), str(path), columns, required)


def parse_sheet(
    content: bytes,
    name: str,
    columns: Columns,
    required: Collection[str] = (),
    chosen: Mapping[str, str] | None = None,
) -> list[Row]:
    """The rows under the header. `chosen` gives the one title that a column must have."""
    chosen = chosen or {}
    taken = {plain_title(title) for title in chosen.values()}
    titles = {
        column: [plain_title(chosen[column])]
        if column in chosen
        else [title for title in map(plain_title, (column, *others)) if title not in taken]
        for column, others in columns.items()
    }
    needed = list(dict.fromkeys([*required, *chosen]))
    header, grid = _find_table(content, name, titles, needed)
    if header is None:
        return []
    if missing := [chosen.get(column, column) for column in needed if column not in header.indexes]:
        found = ", ".join(filter(None, header.titles))[:300]
        raise MissingColumnError(f"{name} has no column {' or '.join(map(repr, missing))}; it has: {found}")
    return list(_rows(grid, header, columns, name))


def escape_formula(cell: str) -> str:
    """A cell that a spreadsheet shows as text, and does not run as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


class MissingColumnError(UserError):
    pass


def _find_table(content: bytes, name: str, titles: Columns, needed: list[str]) -> tuple[Header | None, Grid]:
    """The header, and the rows from it on."""
    if len(content) > formats.MAX_BYTES:
        raise formats.too_large(name)
    if content.startswith(OLD_EXCEL):
        raise UserError(f"{name} is an old or password-protected workbook; save it as xlsx or CSV")
    if content.startswith(b"PK\3\4"):
        grids = formats.xlsx_grids(content, name)
    elif content.startswith(b"PAR1"):
        grids = {"": formats.parquet_grid(content, name)}
    elif re.match(r'\s*(\[\s*)?\{\s*"', text := decode_text(content, name)):
        grids = {"": formats.json_grid(text, name)}
    else:
        return _find_in_text(text, name, titles, needed)
    found = []
    for label, grid in grids.items():
        rows = formats.within_limits(grid, name)
        start = list(islice(rows, HEADER_WITHIN))
        if header := _best_header(start, titles, needed):
            found.append((header, label, chain(start, rows)))
    if not found:
        return None, iter(())
    header, label, rows = max(found, key=lambda sheet: sheet[0].fit)
    if others := [other for h, other, _ in found if other != label and h.complete]:
        say(f"{name}: read the sheet {label}, and left out {', '.join(others)}.")
    return header, rows


def _find_in_text(text: str, name: str, titles: Columns, needed: list[str]) -> tuple[Header | None, Grid]:
    """The separator is the one that gives the best header."""
    stated = re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE)
    text = text[stated.end() :] if stated else text
    found = []
    for separator in stated[1] if stated else formats.SEPARATORS:
        rows = formats.within_limits(formats.csv_grid(text[: 1 << 20], separator, name), name)
        if not (header := _best_header(islice(rows, HEADER_WITHIN), titles, needed)):
            return None, iter(())
        found.append((header, separator))
    header, separator = max(found, key=lambda reading: reading[0].fit)
    return header, formats.within_limits(formats.csv_grid(text, separator, name, header.line), name)


def _best_header(rows: Iterable[tuple[int, list[str]]], titles: Columns, needed: list[str]) -> Header | None:
    """The first row with the most wanted titles."""
    headers = []
    for line, cells in rows:
        at = {plain_title(cell): index for index, cell in enumerate(cells) if cell}
        found = {
            column: [at[title] for title in accepted if title in at] for column, accepted in titles.items()
        }
        indexes = {column: matches[0] for column, matches in found.items() if matches}
        headers.append(Header(line, cells, indexes, bool(indexes) and set(needed) <= set(indexes)))
    return max(headers, key=lambda header: header.fit, default=None)


def plain_title(title: str) -> str:
    return re.sub(r"[\W_]+", "", normalize("NFKC", title).casefold())


def _rows(grid: Grid, header: Header, columns: Columns, name: str) -> Iterator[Row]:
    counts = Counter(map(plain_title, header.titles))
    for index in header.indexes.values():
        if counts[plain_title(header.titles[index])] > 1:
            raise UserError(f"{name} has two columns called {header.titles[index]!r}; rename one")
    others: dict[str, int] = {}
    for index, title in enumerate(header.titles):
        if title and index not in header.indexes.values():
            others[f"{title} ({index + 1})" if title in others else title] = index
    width = len(header.titles)
    for line, cells in grid:
        if line <= header.line:
            continue
        if any(cells[width:]):
            raise UserError(
                f"{name}, line {line}: more cells than the header has titles; "
                "give each column a title, and put quotes around a cell that holds the separator"
            )
        if cells != header.titles:  # Files that were joined repeat it.
            cells = cells + [""] * (width - len(cells))
            wanted = {c: cells[header.indexes[c]] if c in header.indexes else "" for c in columns}
            yield Row(line, wanted, {title: str(cells[at]) for title, at in others.items() if cells[at]})
