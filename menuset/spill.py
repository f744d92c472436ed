"""Tables that are larger than memory. DuckDB holds and sorts them, and keeps on disk what does not fit."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from menuset.errors import UserError
from menuset.tables import PIECE_ROWS

MEMORY = "600MB"
THREADS = 2  # Each needs buffers of its own within that memory.
# Arrow's own, so that a file has the bytes that `write_table` gives it.
GROUP_ROWS = 1 << 20


class Spill:
    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self.db = db

    def store(self, name: str, schema: pa.Schema, pieces: Iterable[pa.Table] = ()) -> None:
        self.db.from_arrow(schema.empty_table()).create(name)
        for piece in pieces:
            self.add(name, piece)

    def add(self, name: str, piece: pa.Table) -> None:
        self.db.from_arrow(piece).insert_into(name)

    def pieces(self, query: str) -> Iterator[pa.Table]:
        """Nothing else may use the spill until the last is read."""
        return (pa.table(batch) for batch in self.db.sql(query).arrow(PIECE_ROWS))

    def table(self, query: str) -> pa.Table:
        return self.db.sql(query).arrow(PIECE_ROWS).read_all()

    def write_sorted(self, name: str, schema: pa.Schema, path: Path, group_rows: int = GROUP_ROWS) -> None:
        """Move a table into a file, in sorted order, so that the same rows always give the same bytes."""
        waiting = schema.empty_table()
        with pq.ParquetWriter(path, schema, compression="zstd") as writer:
            for piece in self.pieces(f"FROM {name} ORDER BY ALL NULLS LAST"):
                waiting = pa.concat_tables([waiting, piece.cast(schema)])
                while len(waiting) > group_rows:
                    writer.write_table(waiting[:group_rows].combine_chunks())
                    waiting = waiting[group_rows:]
            self.db.execute(f"DROP TABLE {name}")
            writer.write_table(waiting.combine_chunks())


@contextmanager
def spill_in(folder: Path) -> Iterator[Spill]:
    """`folder` is best one of `atomic_folder`, where the next run deletes what a killed one left."""
    pa.default_memory_pool().release_unused()
    with TemporaryDirectory(dir=folder, prefix=".spill-") as scratch:
        settings = {
            "memory_limit": MEMORY,
            "threads": str(THREADS),
            "temp_directory": scratch,
            "autoinstall_known_extensions": "false",
            "autoload_known_extensions": "false",
        }
        with duckdb.connect(config={**settings}) as db:
            db.execute("SET enable_progress_bar = false")
            try:
                yield Spill(db)
            except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
                cause = str(error).splitlines()[0]
                raise UserError(f"there is no room to sort the tables in {folder.parent}: {cause}") from error
