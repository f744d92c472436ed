"""Reading and writing tables by their declared schema."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

TEXT, NUMBER, COUNT = pa.string(), pa.float64(), pa.int64()

Tables = dict[str, pd.DataFrame]
Rows = TypeVar("Rows", pd.DataFrame, pd.Series)
# How many rows are handled at a time, where a table may be large.
PIECE_ROWS = 50_000


def to_arrow(frame: pd.DataFrame, schema: pa.Schema) -> pa.Table:
    """The schema's columns of `frame`; those that it lacks are null."""
    columns = [
        pa.array(frame[field.name], field.type, from_pandas=True)
        if field.name in frame and frame[field.name].notna().any()
        else pa.nulls(len(frame), field.type)
        for field in schema
    ]
    return pa.table(columns, schema=schema)


def write_table(frame: pd.DataFrame, schema: pa.Schema, path: Path) -> None:
    """Write rows in sorted order, so that the same rows always give the same bytes."""
    table = to_arrow(frame, schema).sort_by([(name, "ascending") for name in schema.names])
    pq.write_table(table.combine_chunks(), path, compression="zstd")


def write_tables(tables: Tables, schemas: Mapping[str, pa.Schema], folder: Path) -> None:
    for name, schema in schemas.items():
        write_table(tables[name], schema, folder / f"{name}.parquet")


def read_table(path: Path, schema: pa.Schema) -> pd.DataFrame:
    return with_all_columns(pq.read_table(path), schema).to_pandas()


def read_pieces(path: Path, schema: pa.Schema) -> Iterator[pa.Table]:
    """Exactly the columns of `schema`, a few rows at a time."""
    with pq.ParquetFile(path, pre_buffer=False) as file:  # The buffer would keep all that was read.
        for batch in file.iter_batches(PIECE_ROWS, columns=schema.names, use_threads=False):
            yield with_all_columns(pa.table(batch), schema).select(schema.names).cast(schema)


def read_columns(path: Path, schema: pa.Schema, columns: Sequence[str]) -> pd.DataFrame:
    schema = pa.schema(map(schema.field, columns))
    return to_frame(read_pieces(path, schema), schema)


def to_frame(pieces: Iterable[pa.Table], schema: pa.Schema) -> pd.DataFrame:
    # pandas' own text type, or it would copy the whole table.
    wide = pa.schema(c.with_type(pa.large_string()) if c.type == TEXT else c for c in schema)
    return pa.concat_tables([wide.empty_table(), *(piece.cast(wide) for piece in pieces)]).to_pandas()


def in_pieces(rows: Rows) -> Iterator[Rows]:
    return (rows.iloc[start : start + PIECE_ROWS] for start in range(0, len(rows), PIECE_ROWS))


def moved_rows(frame: pd.DataFrame, kept: pd.Series | np.ndarray) -> pd.DataFrame:
    """As `frame[kept]`, but it empties `frame` a column at a time, so that the table is never held twice."""
    mask = np.asarray(kept)
    if mask.all():
        return frame
    index = frame.index[mask]
    columns = {name: frame.pop(name)[mask].set_axis(index) for name in list(frame.columns)}
    return pd.DataFrame(columns, index, copy=False)


# pandas' `map` and `isin` make a Python object of every text. These do not.


def looked_up(keys: pd.Series, texts: pd.Series | Mapping[str, str]) -> pd.Series:
    """The text of each key, or null."""
    texts = pd.Series(texts, dtype="str")
    found = _texts(texts).take(pc.index_in(_texts(keys), _texts(texts.index), skip_nulls=True))
    return pd.Series(pd.array(found, "str"), keys.index)


def are_among(texts: pd.Series, wanted: pd.Series | pd.Index) -> pd.Series:
    found = pc.is_in(_texts(texts), _texts(wanted))
    return pd.Series(found.to_numpy(zero_copy_only=False), texts.index)


def numbered(texts: pd.Series) -> pd.Series:
    """Equal numbers for equal texts, to count or group by. Sorting copies none of them, as hashing would."""
    return pd.Series(pc.rank(_texts(texts), tiebreaker="dense").to_numpy().astype(np.int64), texts.index)


def are_repeated(texts: pd.Series) -> pd.Series:
    """As `duplicated(keep=False)`."""
    numbers = numbered(texts).to_numpy()
    return pd.Series(np.bincount(numbers)[numbers] > 1, texts.index)


def places_among(texts: pd.Series, known: pd.Series) -> np.ndarray:
    """The first position of each text among the known ones, or -1. For when those are millions."""
    both = pd.concat([known.astype("str"), texts.astype("str")], ignore_index=True)
    numbers, places = numbered(both).to_numpy(), np.full(len(both) + 1, -1)
    distinct, first = np.unique(numbers[: len(known)], return_index=True)
    places[distinct] = first
    return places[numbers[len(known) :]]


def map_distinct(texts: pd.Series, function: Callable[[str], str | None]) -> pd.Series:
    """Null stays null."""
    distinct = texts.dropna().drop_duplicates()
    results = [pd.Series([*map(function, part.tolist())], dtype="str") for part in in_pieces(distinct)]
    return looked_up(texts, pd.concat(results).set_axis(distinct) if results else {})


def _texts(values: pd.Series | pd.Index) -> pa.Array | pa.ChunkedArray:
    return pa.array(values.astype("str"), pa.large_string())


def with_all_columns(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The columns of `schema` that a file of an earlier format lacks are null."""
    for column in schema:
        if column.name not in table.column_names:
            table = table.append_column(column, pa.nulls(len(table), column.type))
    return table
