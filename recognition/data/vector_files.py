"""Writing more vectors than memory holds, in the order of their keys."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from menuset.compute.cache_files import KEY
from menuset.compute.keys import as_strings
from menuset.compute.partitions import scratch_file

ROWS_PER_GROUP = 16_384


def write_vectors(
    path: Path, keys: np.ndarray, dimensions: int, parts: Iterable[tuple[np.ndarray, np.ndarray]]
) -> None:
    """Each part is some positions among the `sorted_keys`, and their vectors. Together they cover all."""
    schema = pa.schema({KEY: pa.string(), "embedding": pa.list_(pa.float16(), dimensions)})
    row_bytes = dimensions * np.dtype(np.float16).itemsize
    with scratch_file(path.parent) as file, pq.ParquetWriter(path, schema, use_dictionary=False) as writer:
        count = 0
        for positions, vectors in parts:
            count += len(positions)
            for position, vector in zip(positions.tolist(), vectors, strict=True):
                file.seek(position * row_bytes)
                file.write(vector.tobytes())
        assert count == len(keys)
        file.seek(0)
        for start in range(0, len(keys), ROWS_PER_GROUP):
            values = pa.array(np.frombuffer(file.read(ROWS_PER_GROUP * row_bytes), np.float16))
            ids = pa.array(as_strings(keys[start : start + ROWS_PER_GROUP]), pa.string())
            writer.write_table(
                pa.table([ids, pa.FixedSizeListArray.from_arrays(values, dimensions)], schema=schema)
            )
