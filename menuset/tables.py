"""Reading and writing tables by their declared schema."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

TEXT, NUMBER, COUNT = pa.string(), pa.float64(), pa.int64()

Tables = dict[str, pd.DataFrame]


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


def with_all_columns(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The columns of `schema` that a file of an earlier format lacks are null."""
    for column in schema:
        if column.name not in table.column_names:
            table = table.append_column(column, pa.nulls(len(table), column.type))
    return table
