"""What the review asks of the model."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from menuset.workspace import Workspace
from recognition.data.embeddings import NAMES, PHOTOS
from recognition.search.for_review import ModelParts


def test_names_are_scored_from_the_stored_vectors_or_not_at_all(tmp_path):
    parts = ModelParts(workspace := Workspace(tmp_path))
    assert not parts.can_search() and parts.name_scores("p", ["a"]) == {}
    workspace.embeddings.mkdir(parents=True)
    vectors = pa.FixedSizeListArray.from_arrays(np.float16([1, 0, 0, 1, 0.5, 0.5]), 2)
    for file, column, keys in (PHOTOS, "photo_id", "pqr"), (NAMES, "name_key", "abc"):
        table = pa.table({column: list(keys), "embedding": vectors})
        pq.write_table(table, workspace.embeddings / file, row_group_size=2)
    assert parts.name_scores("q", ["c", "b", "unknown"]) == {"b": 1, "c": 0.5}
    assert parts.name_scores("rejected", ["a"]) == {}
