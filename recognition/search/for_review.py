"""What `curate review` asks of the model. It loads this module by name, on the base install too."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.parquet as pq

from curation.decisions.files import file_stamp
from curation.release.reader import MANIFEST, Release
from menuset.errors import UserError
from menuset.workspace import Workspace
from recognition.requirements import require_cpu_extra

if TYPE_CHECKING:
    from recognition.data.dataset import Dataset

MOST_GROUPS = 6  # Row groups that are read for one ranking, which a person is waiting for.


def model_parts(workspace: Workspace) -> "ModelParts | None":
    try:
        require_cpu_extra()
    except UserError:
        return None
    return ModelParts(workspace)


class ModelParts:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._searching = Lock()
        self._dataset = lru_cache(1)(self._open)
        self._found = lru_cache(16)(self._search)

    def can_search(self) -> bool:
        return self.workspace.embeddings.is_dir()

    def search(self, words: str, like: str, restaurant_id: str, top: int) -> list[str]:
        """Photos' ids, the best first."""
        stamp = file_stamp(self.workspace.release / MANIFEST), file_stamp(self.workspace.embeddings)
        with self._searching:
            return self._found(stamp, words, like, restaurant_id, top)

    def name_scores(self, photo_id: str, name_keys: list[str]) -> dict[str, float]:
        """How well each name suits a photo. Empty where that is not known, or would take long to read."""
        from recognition.data.embeddings import NAMES, PHOTOS

        photo = _vectors(self.workspace.embeddings / PHOTOS, "photo_id", [photo_id])
        names = _vectors(self.workspace.embeddings / NAMES, "name_key", name_keys) if photo else {}
        return {key: float(vector @ photo[photo_id]) for key, vector in names.items()}

    def _open(self, stamp: object) -> "Dataset":
        from recognition.data.dataset import Dataset

        return Dataset(self.workspace, Release(self.workspace.release))

    def _search(self, stamp: object, words: str, like: str, restaurant_id: str, top: int) -> list[str]:
        from recognition.search.finding import search_photos

        found = search_photos(
            self._dataset(stamp), "" if like else words, like=like, top=top, restaurant=restaurant_id or None
        )
        return [*filter(None, [like]), *found["photo_id"]]


def _vectors(path: Path, column: str, keys: list[str]) -> dict[str, np.ndarray]:
    from recognition.data.embeddings import to_matrix

    if not path.is_file():
        return {}
    file, wanted = pq.ParquetFile(path), {}
    for group in range(file.num_row_groups):
        stored = file.read_row_group(group, [column])[column].to_pandas()
        if len(rows := np.flatnonzero(stored.isin(keys))):
            wanted[group] = rows
        if len(wanted) > MOST_GROUPS:
            return {}
    found: dict[str, np.ndarray] = {}
    for group, rows in wanted.items():
        table = file.read_row_group(group, [column, "embedding"]).take(rows)
        found.update(zip(table[column].to_pylist(), to_matrix(table).astype(np.float32), strict=True))
    return found
