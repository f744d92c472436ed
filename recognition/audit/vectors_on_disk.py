"""Embeddings that are read as they are needed, since ten million take 15 GB."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from menuset.compute.partitions import scratch_file
from menuset.errors import UserError
from recognition.data.dataset import Dataset
from recognition.data.embeddings import to_matrix


@dataclass(frozen=True)
class VectorsOnDisk:
    """`places` has each vector's row in the file."""

    file: IO[bytes]
    places: np.ndarray
    dimensions: int

    def __getitem__(self, positions: np.ndarray) -> np.ndarray:
        size, descriptor = self.dimensions * np.dtype(np.float16).itemsize, self.file.fileno()
        rows = [os.pread(descriptor, size, place * size) for place in self.places[positions].tolist()]
        return np.frombuffer(b"".join(rows), np.float16).reshape(-1, self.dimensions)


Vectors = np.ndarray | VectorsOnDisk


@contextmanager
def vectors_on_disk(
    dataset: Dataset, filename: str, column: str, keys: pd.Series | pd.Index
) -> Iterator[VectorsOnDisk]:
    """As `Dataset.vectors`. They are copied to a plain file, since Parquet gives only whole row groups."""
    path, remedy = dataset.embeddings_folder / filename, f"run {dataset.command('embed')}"
    if not path.is_file():
        raise UserError(f"{path} is missing; {remedy}")
    with scratch_file(dataset.workspace.datasets) as file:
        with pq.ParquetFile(path, pre_buffer=False) as stored:
            places = pc.index_in(pa.array(keys, pa.large_string()), stored.read([column])[column])
            if places.null_count:
                raise UserError(f"{path} lacks part of this release; {remedy}")
            for group in range(stored.num_row_groups):
                vectors = to_matrix(stored.read_row_group(group, ["embedding"]))
                file.write(vectors.astype(np.float16).tobytes())
        file.flush()
        yield VectorsOnDisk(file, places.to_numpy(), dataset.encoder.dimensions)
