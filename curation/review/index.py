"""One build's tables in DuckDB. It is a copy, so the page works on while a build replaces the files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa

from crawler.snapshot.findings import FINDINGS
from crawler.snapshot.schemas import SNAPSHOT_SCHEMAS
from curation.decisions.files import file_stamp
from curation.decisions.memory import Memory
from curation.release.reader import BUILT_FROM, MANIFEST
from curation.schemas import REJECTS, STAGE_SCHEMAS
from curation.stages import STAGES
from menuset.errors import UserError
from menuset.tables import NUMBER, TEXT
from menuset.workspace import Workspace

# DuckDB's share of memory. What does not fit goes to a temporary folder.
LEAST_BYTES, BYTES_A_ROW = 480_000_000, 300
BYTES_WHILE_REPLACED = 120_000_000
FINDS = pa.schema(
    dict.fromkeys(("photo_id", "dish_id", "finding", "probable_dish_id"), TEXT) | {"confidence": NUMBER}
)
PROPOSALS = pa.schema(
    dict.fromkeys(("photo_id", "restaurant_id", "dish_id", "runner_up_id"), TEXT) | {"score": NUMBER}
)
Record = dict[str, Any]


def sources(workspace: Workspace) -> dict[str, tuple[pa.Schema, list[Path]]]:
    """The views that index.sql reads."""

    def stage(name: str, table: str) -> tuple[pa.Schema, list[Path]]:
        return STAGE_SCHEMAS[table], [workspace.stages / name / f"{table}.parquet"]

    return {
        **{f"split_{table}": stage("split", table) for table in STAGE_SCHEMAS},
        **{f"text_{table}": stage("text", table) for table in ("photos", "dishes")},
        "images_photos": stage("images", "photos"),
        **{
            f"snapshot_{table}": (SNAPSHOT_SCHEMAS[table], [workspace.snapshot / f"{table}.parquet"])
            for table in ("photos", "dishes")
        },
        "all_rejects": (REJECTS, [workspace.stages / name / "rejects.parquet" for name in STAGES]),
        "findings": (FINDINGS, [workspace.snapshot / "findings.parquet"]),
        "finds": (FINDS, [workspace.reports / "audit.parquet"]),
        "proposals": (PROPOSALS, [workspace.reports / "matches.parquet"]),
    }


def build_stamp(workspace: Workspace) -> list[object] | None:
    """It changes with the files. Nothing while a stage is missing."""
    if not all((workspace.stages / name / "rejects.parquet").exists() for name in STAGES):
        return None
    paths = [path for _, paths in sources(workspace).values() for path in paths]
    return [file_stamp(path) for path in (*paths, workspace.release / MANIFEST)]


def built_from(workspace: Workspace) -> Record:
    """What the last release says of the decisions that it was built with."""
    try:
        return json.loads((workspace.release / MANIFEST).read_bytes())[BUILT_FROM]
    except (OSError, ValueError, KeyError):
        return {}


class Index:
    def __init__(self, workspace: Workspace) -> None:
        self.stamp = build_stamp(workspace)
        self.built_from = built_from(workspace)
        memory = Memory.read(workspace)
        self.applied = {key: binding.to for key, binding in memory.bindings.items() if binding.rows}
        self._scratch = TemporaryDirectory(prefix="menuset-review-")
        settings = {"temp_directory": self._scratch.name, "threads": "2"}
        self._db = duckdb.connect(config={**settings, "autoinstall_known_extensions": "false"})
        renamed = [
            subject.id
            for key, binding in memory.bindings.items()
            if key.startswith("rename ")
            for subject in binding.subjects
        ]
        try:
            self._db.execute("SET enable_progress_bar = false")
            self._db.execute("SET VARIABLE taken = ?", [_taken_pictures(memory)])
            self._db.execute("SET VARIABLE renamed = ?", [renamed])
            for name, (schema, paths) in sources(workspace).items():
                self._add_view(name, schema, [str(path) for path in paths if self.stamp and path.exists()])
            rows = self.value("SELECT (SELECT count(*) FROM snapshot_photos) + count(*) FROM snapshot_dishes")
            self._bytes = max(LEAST_BYTES, BYTES_A_ROW * rows)
            self._limit_memory(self._bytes)
            self._db.execute(Path(__file__).with_name("index.sql").read_text(encoding="utf-8"))
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise UserError(
                f"The last build cannot be read ({cause}). Run `curate repair`, then `dvc repro`."
            ) from error
        self.withdrawn = {row["id"] for row in self.rows("SELECT id FROM withdrawn WHERE kind = 'photo'")}

    @contextmanager
    def making_room(self) -> Iterator[None]:
        """For the index that is to replace this one."""
        with suppress(duckdb.OutOfMemoryException):  # A query is using it.
            self._limit_memory(BYTES_WHILE_REPLACED)
        try:
            yield
        finally:
            self._limit_memory(self._bytes)

    def _limit_memory(self, size: int) -> None:
        with self._db.cursor() as cursor:
            cursor.execute(f"SET memory_limit = '{size}B'")

    def _add_view(self, name: str, schema: pa.Schema, files: list[str]) -> None:
        """A file or a column that is missing reads as empty."""
        self._db.from_arrow(schema.empty_table()).create(f"no_{name}")
        query = f"FROM no_{name}"
        if files:
            self._db.read_parquet(files, union_by_name=True).create_view(f"stored_{name}")
            query = f"FROM stored_{name} UNION ALL BY NAME {query}"
        columns = ", ".join(f'"{column}"' for column in schema.names)
        self._db.execute(f"CREATE VIEW {name} AS SELECT {columns} FROM ({query})")

    def rows(self, query: str, **values: object) -> list[Record]:
        with self._db.cursor() as cursor:
            found = cursor.execute(query, values).fetchall()
            names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in found]

    def value(self, query: str, **values: object) -> Any:
        return next(iter(self.rows(query, **values)[0].values()))


def _taken_pictures(memory: Memory) -> list[str]:
    """From the last build alone, since overrides.csv may be broken."""
    bindings = (each for key, each in memory.bindings.items() if key.startswith("takedown ") and each.rows)
    taken = {photo for binding in bindings for photo in binding.pictures}
    return sorted(taken.union(*(memory.copies.get(photo, ()) for photo in taken)))
