"""The cells of CSV, xlsx, JSON lines and Parquet files, as text. `sheets` finds the table in them."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from itertools import islice
from typing import Any

from menuset.errors import UserError

MAX_BYTES = 200 << 20  # Of the file, and of what it unpacks to.
MAX_ROWS = 2_000_000
MAX_CELLS = 20_000_000
SEPARATORS = ",;\t|"
Grid = Iterator[tuple[int, list[str]]]  # Each row's line and cells.


class Number(str):
    """A cell that the file stores as a number, so that its point is surely a decimal point."""


def too_large(name: str) -> UserError:
    limits = f"{MAX_BYTES >> 20} MB unpacked, {MAX_ROWS:,} rows or {MAX_CELLS:,} cells"
    return UserError(f"{name} holds more than {limits}; split it")


def within_limits(grid: Grid, name: str) -> Grid:
    """The rows that hold anything."""
    cell_count = size = 0
    for line, cells in grid:
        cell_count += len(cells)
        size += sum(map(len, cells))
        if line > MAX_ROWS or cell_count > MAX_CELLS or size > MAX_BYTES:
            raise too_large(name)
        if any(cells):
            yield line, cells


def csv_grid(text: str, separator: str, name: str, header: int | None = None) -> Grid:
    """The rows from the header's line on. Until that is known, stray quotes are forgiven."""
    strict, line = header is not None, header or 1
    first, lines = line, islice(io.StringIO(text, newline=""), line - 1, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = first + reader.line_num
    except csv.Error as error:
        if strict:
            raise UserError(
                f"{name}, line {line}: a quotation mark is not closed or not doubled, "
                f"or a cell is too long ({error})"
            ) from error


def json_grid(text: str, name: str) -> Grid:
    records = []
    for line, content in enumerate(io.StringIO(text, newline=None), 1):
        if line > MAX_ROWS:
            raise too_large(name)
        if content.strip():
            try:
                records.append((line, {key: _text(value) for key, value in json.loads(content).items()}))
            except (ValueError, AttributeError, RecursionError) as error:
                raise UserError(f"{name}, line {line}: JSON lines need one whole object a line") from error
    titles = list(dict.fromkeys(key for _, record in records for key in record))
    yield 0, titles
    for line, record in records:
        yield line, [record.get(title, "") for title in titles]


def parquet_grid(content: bytes, name: str) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        size = sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups))
        if size > MAX_BYTES or file.metadata.num_rows > MAX_ROWS:
            raise too_large(name)
        yield 0, file.schema_arrow.names
        # One stored value can fill every row of a batch, so a large file is read in small batches.
        batches = file.iter_batches(min(1024, 4 * MAX_BYTES // (size + 1)))
        rows = (row for batch in batches for row in zip(*(c.to_pylist() for c in batch.columns), strict=True))
        for line, row in enumerate(rows, 1):
            yield line, [_text(value) for value in row]
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{name} is a damaged Parquet file: {error}") from error


def xlsx_grids(content: bytes, name: str) -> dict[str, Grid]:
    """Each visible sheet, by its title."""
    import openpyxl  # It parses through defusedxml, which refuses entities.

    warnings.filterwarnings("ignore", module="openpyxl")  # About styles and extensions, which are not read.
    with _reading_workbook(name):
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_BYTES:
            raise too_large(name)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    return {s.title: _sheet_grid(s, name) for s in book.worksheets if s.sheet_state == "visible"}


def _sheet_grid(sheet: Any, name: str) -> Grid:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    with _reading_workbook(name):
        for line, row in enumerate(sheet.iter_rows(), 1):
            yield line, [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    """The number 7 in the format 000 is the id 007."""
    text = _text(cell.value)
    if isinstance(text, Number) and text.isdigit() and re.fullmatch("00+", cell.number_format):
        return text.zfill(len(cell.number_format))
    return text


@contextmanager
def _reading_workbook(name: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise UserError(f"{name} is damaged, or is no xlsx workbook; save it as xlsx or CSV") from error


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None or isinstance(value, bytes) or value != value:  # The last is NaN.
        return ""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        # A column of ids with a gap is stored as floats, and 7.0 must stay the id 7.
        return Number(format(Decimal(str(value)), "f").removesuffix(".0"))
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=_text)
    return str(value)
