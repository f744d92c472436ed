"""The snapshot's tables, and reading and writing tables by their declared schema."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

TEXT, NUMBER, COUNT = pa.string(), pa.float64(), pa.int64()
SEEN = {"first_seen": TEXT, "last_seen": TEXT}  # Days in UTC, as 2025-12-31.

RESTAURANTS = pa.schema(
    {
        "restaurant_id": TEXT,
        "name": TEXT,
        "latitude": NUMBER,
        "longitude": NUMBER,
        "address": TEXT,
        "website": TEXT,
        "yelp_id": TEXT,
        "osm_id": TEXT,
        "found_by": TEXT,  # Sources. This and the next two are lists, separated by spaces.
        "known_as": TEXT,  # The id that each source alone would give it.
        "withheld": TEXT,  # Columns whose values may not be published.
        **SEEN,
    }
)
# A row for each dish on each menu, since section and price can differ between lunch and dinner.
MENUS = pa.schema(
    {
        "menu_id": TEXT,
        "restaurant_id": TEXT,
        "name": TEXT,
        "position": COUNT,
        "section": TEXT,
        "dish_id": TEXT,
        "price": NUMBER,
        "currency": TEXT,
        "description": TEXT,
        **SEEN,
    }
)
DISHES = pa.schema(
    {
        "dish_id": TEXT,
        "restaurant_id": TEXT,
        "raw_name": TEXT,
        "section": TEXT,
        "description": TEXT,
        "price": NUMBER,
        "currency": TEXT,
        "own_id": TEXT,  # The user's id for the dish.
        "extra": TEXT,  # The user's own columns, as a JSON object.
        "distinction": TEXT,  # Where the restaurant has several dishes of this name, what tells them apart.
        **SEEN,
    }
)
# A row for each place where a photo was filed under a dish.
PHOTOS = pa.schema(
    {
        "photo_id": TEXT,  # SHA-256 of the original bytes.
        "dish_id": TEXT,
        "restaurant_id": TEXT,
        "raw_name": TEXT,
        "source": TEXT,
        "origin": TEXT,
        "license": TEXT,
        "attribution": TEXT,
        "caption": TEXT,
        "crawl": TEXT,
        "access_notes": TEXT,  # Kinds of `crawler.snapshot.access.Access`, separated by spaces.
        "extra": TEXT,
        **SEEN,
    }
)
SNAPSHOT_SCHEMAS = {"restaurants": RESTAURANTS, "menus": MENUS, "dishes": DISHES, "photos": PHOTOS}

Tables = dict[str, pd.DataFrame]


def make_id(*parts: str) -> str:
    """A stable id. The letter in front stops a spreadsheet from reading it as a number."""
    return "x" + hashlib.sha256("\0".join(parts).encode()).hexdigest()[:15]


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


def read_tables(folder: Path) -> Tables:
    return {name: read_table(folder / f"{name}.parquet", schema) for name, schema in SNAPSHOT_SCHEMAS.items()}


def read_table(path: Path, schema: pa.Schema) -> pd.DataFrame:
    return with_all_columns(pq.read_table(path), schema).to_pandas()


def with_all_columns(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The columns of `schema` that a file of an earlier format lacks are null."""
    for column in schema:
        if column.name not in table.column_names:
            table = table.append_column(column, pa.nulls(len(table), column.type))
    return table
