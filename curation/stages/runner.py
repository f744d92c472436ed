"""Runs a stage: reads the tables before it, checks its account, and writes its tables and rejects."""

import json
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from crawler.snapshot.manifest import read_manifest, snapshot_hash
from crawler.snapshot.schemas import read_tables
from curation.params import SECTIONS
from curation.schemas import REJECTS, STAGE_SCHEMAS
from curation.stages import STAGE_SECTIONS, STAGES
from curation.stages.batch import Batch
from curation.stages.restricted_fields import without_withheld
from menuset.console import say
from menuset.errors import UserError
from menuset.files.atomic import atomic_folder
from menuset.tables import Tables, write_table, write_tables
from menuset.workspace import Workspace


def run_stage(workspace: Workspace, stage: str) -> None:
    position = STAGES.index(stage)
    before = STAGES[position - 1] if position else None
    tables = stage_tables(workspace, before)
    notes = stage_notes(workspace, before) if before else {"snapshot": snapshot_hash(workspace.snapshot)}
    batch = Batch(workspace, stage, tables, notes)
    params = [workspace.params(name, SECTIONS[name]) for name in STAGE_SECTIONS.get(stage, ())]
    import_module(f"curation.stages.{stage}").run(batch, *params)
    counts = batch.account()
    with atomic_folder(workspace.stages / stage) as folder:
        write_tables(batch.tables, STAGE_SCHEMAS, folder)
        write_table(batch.rejects, REJECTS, folder / "rejects.parquet")
        (folder / "counts.json").write_text(json.dumps(counts, indent=2) + "\n")
        (folder / "notes.json").write_text(json.dumps(batch.notes) + "\n")
    say(f"{stage}: {_summary('dishes', counts['dish'])}; {_summary('photos', counts['photo'])}")


def stage_tables(workspace: Workspace, stage: str | None) -> Tables:
    """What a stage left; for no stage, the snapshot."""
    read_manifest(workspace)
    if stage:
        return read_tables(_folder(workspace, stage))
    tables = read_tables(workspace.snapshot)
    return tables | {"restaurants": without_withheld(tables["restaurants"])}


def all_rejects(workspace: Workspace) -> pd.DataFrame:
    files = (_folder(workspace, stage) / "rejects.parquet" for stage in STAGES)
    return pd.concat(map(pd.read_parquet, files), ignore_index=True)


def funnel(workspace: Workspace) -> dict[str, Any]:
    """Each stage's counts, by kind and reason."""
    return {stage: json.loads((_folder(workspace, stage) / "counts.json").read_bytes()) for stage in STAGES}


def stage_notes(workspace: Workspace, stage: str) -> dict[str, Any]:
    return json.loads((_folder(workspace, stage) / "notes.json").read_bytes())


def _folder(workspace: Workspace, stage: str) -> Path:
    if not (workspace.stages / stage / "notes.json").is_file():
        raise UserError(f"`curate {stage}` has not run yet; `dvc repro` runs the stages in order")
    return workspace.stages / stage


def _summary(noun: str, counts: dict[str, Any]) -> str:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts["rejected"].items())
    return f"kept {counts['kept']:,} of {counts['entered']:,} {noun}" + (f" ({reasons})" if reasons else "")
