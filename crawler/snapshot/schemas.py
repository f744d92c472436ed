"""The snapshot's tables."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa

from crawler.snapshot.label_sources import earlier_label_sources
from menuset.tables import COUNT, NUMBER, TEXT, Tables, read_columns, read_table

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
        "document": TEXT,  # The URL or file name of a page, PDF or picture that lists it.
        "read_by": TEXT,  # How that was read.
    }
)
# A row for each place where a photo was filed under a dish. An untagged photo has a row for its restaurant,
# with no `dish_id`, `raw_name` or `label_source`.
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
        "given_split": TEXT,  # The split that it was imported with.
        "label_source": TEXT,  # A `crawler.records.LabelSource`.
    }
)
SNAPSHOT_SCHEMAS = {"restaurants": RESTAURANTS, "menus": MENUS, "dishes": DISHES, "photos": PHOTOS}


def read_tables(folder: Path) -> Tables:
    """Of a snapshot of any format, or of a stage."""
    tables = {
        name: read_table(folder / f"{name}.parquet", schema) for name, schema in SNAPSHOT_SCHEMAS.items()
    }
    return tables | {"photos": with_label_sources(tables["photos"], folder)}


def with_label_sources(photos: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """For all the rows of a folder's photos. A snapshot before format 4 does not record them."""
    path = folder / "snapshot.json"
    if not path.exists() or (manifest := json.loads(path.read_bytes()))["format_version"] >= 4:
        return photos
    sources = {crawl["name"]: crawl["source"] for crawl in manifest["crawls"]}
    evidence = read_columns(folder / "photos.parquet", PHOTOS, ["crawl", "origin", "raw_name", "caption"])
    return photos.assign(label_source=earlier_label_sources(evidence, sources))
