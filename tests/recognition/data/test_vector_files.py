import numpy as np
import pyarrow.parquet as pq
import pytest

from menuset.compute.keys import sorted_keys
from recognition.data.embeddings import to_matrix
from recognition.data.vector_files import write_vectors


@pytest.mark.parametrize("count", [0, 1, 8, 9])
def test_parts_in_any_order_are_written_in_that_of_their_keys(tmp_path, monkeypatch, count):
    monkeypatch.setattr("recognition.data.vector_files.ROWS_PER_GROUP", 4)
    rng, keys = np.random.default_rng(0), [str(number) for number in range(count)]
    vectors = rng.normal(size=(count, 5)).astype(np.float16)
    parts = [(at, vectors[at]) for at in np.array_split(rng.permutation(count), 3)]
    write_vectors(tmp_path / "vectors", sorted_keys(keys), 5, parts)
    table = pq.read_table(tmp_path / "vectors")
    assert table["photo_id"].to_pylist() == keys and np.array_equal(to_matrix(table), vectors)
