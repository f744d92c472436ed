"""The Parquet files of the cache. One that cannot be trusted is deleted, and so computed again."""

from collections.abc import Collection, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from menuset.files.atomic import atomic_file

# Stored caches have this column whatever their items are.
KEY = "photo_id"


def write_results(table: pa.Table, path: Path) -> None:
    with atomic_file(path) as scratch:
        pq.write_table(table, scratch, use_dictionary=False, write_page_checksum=True)


def read_results(folder: Path, schema: pa.Schema, wanted: Collection[str]) -> Iterator[pa.Table]:
    for path in filter(Path.is_file, sorted(folder.glob("*.parquet"))):
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                if not file.schema_arrow.equals(schema):
                    raise ValueError("another table")
                ids = file.read([KEY], use_threads=False)[KEY].to_pylist()
                if any(is_wanted := [key in wanted for key in ids]):
                    yield file.read(use_threads=False).filter(is_wanted).cast(schema)
        except (OSError, ValueError, pa.ArrowNotImplementedError):
            path.unlink(missing_ok=True)
