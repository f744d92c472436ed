"""What a stored snapshot says of itself. Stages import this, and none of the code that merges."""

import hashlib
import json
from pathlib import Path
from typing import Any

from crawler.snapshot.schemas import SNAPSHOT_SCHEMAS
from menuset.errors import UserError
from menuset.workspace import Workspace

FORMAT_VERSION = 4
MANIFEST = "snapshot.json"


def read_manifest(workspace: Workspace) -> dict[str, Any]:
    if not (workspace.snapshot / MANIFEST).exists():
        raise UserError("there is no snapshot yet; run `dvc repro`, or `crawl collect`")
    manifest = json.loads((workspace.snapshot / MANIFEST).read_bytes())
    if manifest["format_version"] > FORMAT_VERSION:
        raise UserError(f"{workspace.snapshot} was written by a newer menuset; upgrade to read it")
    return manifest


def snapshot_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for table in SNAPSHOT_SCHEMAS:
        with (folder / f"{table}.parquet").open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
