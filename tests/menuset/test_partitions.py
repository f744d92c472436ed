import pickle

import numpy as np
import pyarrow as pa
import pytest

from menuset.compute import partitions
from menuset.compute.deferred import Deferred
from menuset.compute.keys import as_strings, positions_in, sorted_keys


@pytest.mark.parametrize("sizes", [[], [0], [1], [700, 0, 3, 500, 20]])
def test_each_row_is_in_its_partition_and_no_file_has_a_name(tmp_path, monkeypatch, sizes):
    monkeypatch.setattr(partitions, "BUFFERED_ROWS", 500)
    blocks = [np.random.default_rng(size).integers(0, 10**6, size) for size in sizes]
    rows = np.concatenate([np.empty(0, int), *blocks])
    schema = pa.schema({"row": pa.int64()})
    with partitions.spilled(tmp_path, schema, ([block.astype(np.uint8), block] for block in blocks)) as parts:
        assert not list(tmp_path.iterdir())
        for number in range(partitions.PARTITIONS):
            assert parts.read(number)["row"].tolist() == rows[rows % 256 == number].tolist()
        assert sum(parts.sizes) == rows.nbytes


def test_deferred_data_is_loaded_when_it_is_sent(tmp_path):
    deferred = Deferred((tmp_path / "data").read_text)
    (tmp_path / "data").write_text("soup")
    sent = pickle.dumps(deferred)
    (tmp_path / "data").unlink()
    assert pickle.loads(sent).load() == "soup"


@pytest.mark.parametrize("keys", [[], [""], ["b", "é", "ab", "b", "a b"]])
def test_keys_are_found_only_whole(keys):
    ordered, asked = sorted(set(keys)), [*keys, "a", "a bc", "ééé", ""]
    assert as_strings(sorted_keys(keys)) == ordered
    expected = [ordered.index(key) if key in ordered else -1 for key in asked]
    assert positions_in(sorted_keys(keys), asked).tolist() == expected
