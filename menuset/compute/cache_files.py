"""The Parquet files of the cache. One that cannot be trusted is deleted, and so computed again."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from menuset.compute.keys import positions_in
from menuset.files.atomic import atomic_file

# Stored caches have this column whatever their items are.
KEY = "photo_id"


def write_results(table: pa.Table, path: Path) -> None:
    with atomic_file(path) as scratch:
        pq.write_table(table, scratch, use_dictionary=False, write_page_checksum=True)


def read_results(
    folder: Path, schema: pa.Schema, wanted: np.ndarray
) -> Iterator[tuple[np.ndarray, pa.Table]]:
    """The files that have any of the `sorted_keys`, with each row's position among those, or -1."""
    for path in filter(Path.is_file, sorted(folder.glob("*.parquet"))):
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                if not file.schema_arrow.equals(schema):
                    raise ValueError("another table")
                ids = file.read([KEY], use_threads=False)[KEY].to_pylist()
                if ((positions := positions_in(wanted, ids)) >= 0).any():
                    yield positions, file.read(use_threads=False).cast(schema)
        except (OSError, ValueError, pa.ArrowNotImplementedError):
            path.unlink(missing_ok=True)
