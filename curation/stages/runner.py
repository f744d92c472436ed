"""Runs a stage: reads the tables before it, checks its account, and writes its tables and rejects."""

import json
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from crawler.snapshot.manifest import read_manifest, snapshot_hash
from crawler.snapshot.schemas import read_tables
from curation.schemas import REJECTS, STAGE_SCHEMAS
from curation.stages import STAGES
from curation.stages.batch import Batch
from curation.stages.restricted_fields import without_withheld
from menuset import paths
from menuset.console import say
from menuset.errors import UserError
from menuset.files.atomic import atomic_folder
from menuset.tables import Tables, write_table, write_tables


def run_stage(stage: str) -> None:
    position = STAGES.index(stage)
    before = STAGES[position - 1] if position else None
    batch = Batch(
        stage,
        stage_tables(before),
        stage_notes(before) if before else {"snapshot": snapshot_hash(paths.SNAPSHOT)},
    )
    import_module(f"curation.stages.{stage}").run(batch)
    counts = batch.account()
    with atomic_folder(paths.STAGES / stage) as folder:
        write_tables(batch.tables, STAGE_SCHEMAS, folder)
        write_table(batch.rejects, REJECTS, folder / "rejects.parquet")
        (folder / "counts.json").write_text(json.dumps(counts, indent=2) + "\n")
        (folder / "notes.json").write_text(json.dumps(batch.notes) + "\n")
    say(f"{stage}: {_summary('dishes', counts['dish'])}; {_summary('photos', counts['photo'])}")


def stage_tables(stage: str | None) -> Tables:
    """What a stage left; for no stage, the snapshot."""
    read_manifest()
    if stage:
        return read_tables(_folder(stage))
    tables = read_tables(paths.SNAPSHOT)
    return tables | {"restaurants": without_withheld(tables["restaurants"])}


def all_rejects() -> pd.DataFrame:
    return pd.concat(
        [pd.read_parquet(_folder(stage) / "rejects.parquet") for stage in STAGES], ignore_index=True
    )


def funnel() -> dict[str, Any]:
    """Each stage's counts, by kind and reason."""
    return {stage: json.loads((_folder(stage) / "counts.json").read_bytes()) for stage in STAGES}


def stage_notes(stage: str) -> dict[str, Any]:
    return json.loads((_folder(stage) / "notes.json").read_bytes())


def _folder(stage: str) -> Path:
    if not (paths.STAGES / stage / "notes.json").is_file():
        raise UserError(f"`curate {stage}` has not run yet; `dvc repro` runs the stages in order")
    return paths.STAGES / stage


def _summary(noun: str, counts: dict[str, Any]) -> str:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts["rejected"].items())
    return f"kept {counts['kept']:,} of {counts['entered']:,} {noun}" + (f" ({reasons})" if reasons else "")
