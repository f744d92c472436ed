"""The cache of texts' vectors, for many small lookups: each file's keys are read only once."""

from collections.abc import Iterable
from pathlib import Path
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from more_itertools import chunked

from menuset.compute.cache_files import KEY, write_results
from menuset.console import progress
from menuset.ids import make_id
from recognition.data.embeddings import NAMES_PER_SHARD, names_folder, text_key, to_matrix, vector_schema
from recognition.encoder.base import Encoder

INDEX = pa.schema({KEY: pa.string(), "file": pa.int32()})
UNREADABLE = (OSError, ValueError, KeyError, pa.ArrowNotImplementedError)


class TextCache:
    """It shares its files with `name_embeddings`."""

    def __init__(self, cache: Path, encoder: Encoder) -> None:
        self.cache, self.encoder = cache, encoder
        self._files: list[Path] = []
        self._index, self._lock = INDEX.empty_table(), Lock()

    def vectors(self, texts: list[str]) -> np.ndarray:
        """A row for each text. What the cache lacks is embedded, and added to it."""
        keys = [text_key(text) for text in texts]
        found = self._read(keys)
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in found}:
            with progress("embed-names", len(new)) as advance:
                for part in chunked(new, NAMES_PER_SHARD):
                    rows = self.encoder.embed_names([new[key] for key in part]).astype(np.float16)
                    self._write(part, rows)
                    found.update(zip(part, rows, strict=True))
                    advance(len(part))
        return np.array([found[key] for key in keys], np.float16).reshape(-1, self.encoder.dimensions)

    def known(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        """The vectors of those that the cache has. It writes nothing."""
        keys = {text: text_key(text) for text in texts}
        found = self._read(list(keys.values()))
        return {text: found[key] for text, key in keys.items() if key in found}

    def _read(self, keys: list[str]) -> dict[str, np.ndarray]:
        found: dict[str, np.ndarray] = {}
        if not keys:
            return found
        index = self._updated_index()
        index = index.filter(pc.is_in(index[KEY], pa.array(keys, pa.string())))
        for number, wanted in index.to_pandas().groupby("file")[KEY]:
            if table := self._table(self._files[int(str(number))], [KEY, "embedding"]):
                table = table.filter(pc.is_in(table[KEY], pa.array(wanted, pa.string())))
                found.update(zip(table[KEY].to_pylist(), to_matrix(table), strict=True))
        return found

    def _updated_index(self) -> pa.Table:
        with self._lock:
            parts = [self._index]
            listed = set(names_folder(self.cache, self.encoder).glob("*.parquet"))
            for path in sorted(listed.difference(self._files)):
                if table := self._table(path, [KEY]):
                    parts.append(
                        table.append_column("file", [np.full(len(table), len(self._files), "int32")])
                    )
                    self._files.append(path)
            self._index = pa.concat_tables(parts)
            return self._index

    def _table(self, path: Path, columns: list[str]) -> pa.Table | None:
        """None for a damaged file, whose texts are then embedded again."""
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                return file.read(columns, use_threads=False) if file.schema_arrow == self._schema else None
        except UNREADABLE:
            return None

    def _write(self, keys: list[str], rows: np.ndarray) -> None:
        table = pa.table({KEY: keys, "embedding": list(rows)}, self._schema)
        write_results(table, names_folder(self.cache, self.encoder) / f"{make_id(*keys)}.parquet")

    @property
    def _schema(self) -> pa.Schema:
        return vector_schema(self.encoder.dimensions).insert(0, pa.field(KEY, pa.string()))
