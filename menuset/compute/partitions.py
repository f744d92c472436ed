"""Rows sorted into partitions on disk, for work on more of them than memory holds."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import pyarrow as pa

PARTITIONS = 256
BUFFERED_ROWS = 1 << 20


def scratch_file(folder: Path) -> IO[bytes]:
    """It has no name, so not even a killed run leaves it behind."""
    folder.mkdir(parents=True, exist_ok=True)
    return TemporaryFile(dir=folder)


class Partitions:
    def __init__(self, file: pa.RecordBatchFileReader, sizes: np.ndarray) -> None:
        self._file = file
        self.sizes: list[int] = sizes.tolist()  # In bytes.

    def read(self, partition: int) -> dict[str, np.ndarray]:
        """Its columns, with the rows in the order in which they came."""
        numbers = range(partition, self._file.num_record_batches, PARTITIONS)
        table = pa.Table.from_batches(map(self._file.get_batch, numbers), self._file.schema)
        return {name: table[name].to_numpy() for name in table.column_names}


@contextmanager
def spilled(folder: Path, schema: pa.Schema, blocks: Iterable[list[np.ndarray]]) -> Iterator[Partitions]:
    """Each block is its rows' partitions, as bytes, and then their columns."""
    sizes = np.zeros(PARTITIONS, np.int64)
    with scratch_file(folder) as file:
        with pa.ipc.new_file(file, schema) as writer:
            for partitions, *columns in _joined(blocks):
                order = np.argsort(partitions, kind="stable")
                rows = pa.record_batch([column.take(order) for column in columns], schema)
                counts = np.bincount(partitions, minlength=PARTITIONS)
                for start, end in pairwise([0, *counts.cumsum().tolist()]):
                    writer.write_batch(rows[start:end])
                sizes += counts * sum(column.itemsize for column in columns)
        yield Partitions(pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False)), sizes)


def _joined(blocks: Iterable[list[np.ndarray]]) -> Iterator[list[np.ndarray]]:
    """Small blocks are put together, since each costs a piece of every partition."""
    held, rows = [], 0
    for block in blocks:
        held.append(block)
        rows += len(block[0])
        if rows >= BUFFERED_ROWS:
            yield list(map(np.concatenate, zip(*held, strict=True)))
            held, rows = [], 0
    if held:
        yield list(map(np.concatenate, zip(*held, strict=True)))
