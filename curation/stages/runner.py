"""Runs a stage: reads the tables before it, checks its account, and writes its tables and rejects."""

import json
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from crawler.snapshot.manifest import read_manifest, snapshot_hash
from crawler.snapshot.schemas import PHOTOS, SNAPSHOT_SCHEMAS, with_label_sources
from curation.params import SECTIONS
from curation.schemas import REJECTS, STAGE_SCHEMAS
from curation.stages import STAGE_SECTIONS, STAGES
from curation.stages.batch import Batch
from curation.stages.photo_columns import READ_BY, SCHEMA, whole_rows, with_sources, write_photos
from curation.stages.restricted_fields import without_withheld
from menuset.console import say
from menuset.errors import UserError
from menuset.files.atomic import atomic_folder
from menuset.tables import Tables, read_columns, read_table, write_table, write_tables
from menuset.workspace import Workspace

WHOLE_TABLES = {name: schema for name, schema in STAGE_SCHEMAS.items() if name != "photos"}


def run_stage(workspace: Workspace, stage: str) -> None:
    position = STAGES.index(stage)
    before = STAGES[position - 1] if position else None
    tables = stage_tables(workspace, before, READ_BY[stage])
    notes = stage_notes(workspace, before) if before else {"snapshot": snapshot_hash(workspace.snapshot)}
    batch = Batch(workspace, stage, tables, notes)
    tables.clear()  # Or the rows that entered would stay in memory beside those that are kept.
    params = [workspace.params(name, SECTIONS[name]) for name in STAGE_SECTIONS.get(stage, ())]
    import_module(f"curation.stages.{stage}").run(batch, *params)
    counts = batch.account()
    with atomic_folder(workspace.stages / stage) as folder:
        write_tables(batch.tables, WHOLE_TABLES, folder)
        rows = whole_rows(batch.photos, stage, photos_file(workspace, before))
        write_photos(rows, folder / "photos.parquet", is_by_id=bool(before))
        rejects = with_sources(batch.rejects, stage, photos_file(workspace, before))
        write_table(rejects, REJECTS, folder / "rejects.parquet")
        (folder / "counts.json").write_text(json.dumps(counts, indent=2) + "\n")
        (folder / "notes.json").write_text(json.dumps(batch.notes) + "\n")
    say(f"{stage}: {_summary('dishes', counts['dish'])}; {_summary('photos', counts['photo'])}")


def stage_tables(workspace: Workspace, stage: str | None, photo_columns: Sequence[str] = ()) -> Tables:
    """What a stage left; for no stage, the snapshot. The photos have `photo_columns`, or else all."""
    read_manifest(workspace)
    folder = _folder(workspace, stage)
    tables = {name: read_table(folder / f"{name}.parquet", SNAPSHOT_SCHEMAS[name]) for name in WHOLE_TABLES}
    if not stage:
        tables["restaurants"] = without_withheld(tables["restaurants"])
    columns = photo_columns or (SCHEMA if stage else PHOTOS).names
    return tables | {"photos": stage_photos(workspace, stage, columns)}


def stage_photos(workspace: Workspace, stage: str | None, columns: Sequence[str]) -> pd.DataFrame:
    path = photos_file(workspace, stage)
    photos = read_columns(path, SCHEMA, columns)
    return with_label_sources(photos, path.parent) if "label_source" in columns else photos


def photos_file(workspace: Workspace, stage: str | None) -> Path:
    return _folder(workspace, stage) / "photos.parquet"


def reject_files(workspace: Workspace) -> list[Path]:
    return [_folder(workspace, stage) / "rejects.parquet" for stage in STAGES]


def all_rejects(workspace: Workspace) -> pd.DataFrame:
    return pd.concat(map(pd.read_parquet, reject_files(workspace)), ignore_index=True)


def funnel(workspace: Workspace) -> dict[str, Any]:
    """Each stage's counts, by kind and reason."""
    return {stage: json.loads((_folder(workspace, stage) / "counts.json").read_bytes()) for stage in STAGES}


def stage_notes(workspace: Workspace, stage: str) -> dict[str, Any]:
    return json.loads((_folder(workspace, stage) / "notes.json").read_bytes())


def _folder(workspace: Workspace, stage: str | None) -> Path:
    if not stage:
        return workspace.snapshot
    if not (workspace.stages / stage / "notes.json").is_file():
        raise UserError(f"`curate {stage}` has not run yet; `dvc repro` runs the stages in order")
    return workspace.stages / stage


def _summary(noun: str, counts: dict[str, Any]) -> str:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts["rejected"].items())
    return f"kept {counts['kept']:,} of {counts['entered']:,} {noun}" + (f" ({reasons})" if reasons else "")
