"""A hash of each stage's code, ours and the user's. DVC cannot depend on code outside the workspace."""

import hashlib
from functools import cache
from pathlib import Path

from curation.params import ImagesParams
from curation.stages import STAGES
from menuset.compute.code_hash import PACKAGES
from menuset.files.atomic import atomic_file
from menuset.user_code import NAME, UserCode, imported_names
from menuset.workspace import Workspace

INSTALLED = Path(__file__).parents[2]
# A stage's code is what these patterns match, and all that it imports.
ENTRY_POINTS = {
    **{stage: ["curation/stages/runner.py", f"curation/stages/{stage}.py"] for stage in STAGES},
    "release": ["curation/release/build.py", "curation/release/*.jinja"],
    "report": ["curation/report/*.*", "curation/report/templates/*"],
    "embed": ["recognition/data/embeddings.py", "recognition/encoder/*.py"],
    "audit": ["recognition/audit/finding.py"],
    "train": [
        "recognition/models/**/*.py",
        "recognition/baselines/**/*.py",
        "recognition/baselines/**/*.txt",
    ],
    "match": ["recognition/matching/*.py"],
    "evaluate": [
        "recognition/evaluation/scoring.py",
        "recognition/report/*.py",
        "*/report/templates/*",
        "recognition/models/**/*.py",
        "recognition/baselines/**/*.py",
    ],
}
# DVC hashes a stage's inputs when it ends, so it would take an edit made meanwhile for applied.
# These stages' fingerprints hold the file as it was before they started.
READ_OVERRIDES, READ_PINS = ("text", "audit", "match"), ("filter", "split")


def write_fingerprints(workspace: Workspace) -> None:
    user_code = _user_code(workspace)
    edited = dict.fromkeys(READ_OVERRIDES, workspace.overrides)
    edited |= dict.fromkeys(READ_PINS, workspace.pinned_splits)
    for stage, patterns in ENTRY_POINTS.items():
        digest = hashlib.sha256()
        for file in sorted(code_files(patterns)):
            digest.update(file.read_bytes())
        for code in user_code.get(stage, ()):
            digest.update(code.digest().encode())
        if stage in edited and edited[stage].is_file():
            digest.update(edited[stage].read_bytes())
        with atomic_file(workspace.fingerprints / stage) as scratch:
            scratch.write_text(digest.hexdigest() + "\n")


def _user_code(workspace: Workspace) -> dict[str, list[UserCode]]:
    def named(section: str, key: str) -> list[UserCode]:
        name = str(workspace.params(section, dict[str, object])[key])
        return [UserCode(workspace.root, f"{section}.{key}", name)] if NAME.fullmatch(name) else []

    model = named("train", "model")
    filters = workspace.params("images", ImagesParams).filter_code(workspace)
    return {"images": filters, "embed": named("embed", "encoder"), "train": model, "evaluate": model}


def code_files(patterns: list[str]) -> set[Path]:
    found: set[Path] = set()
    waiting = {file for pattern in patterns for file in INSTALLED.glob(pattern)}
    while waiting:
        found |= waiting
        waiting = {
            imported for file in waiting if file.suffix == ".py" for imported in _imports(file)
        } - found
    return found


@cache
def _imports(file: Path) -> list[Path]:
    modules = [
        name.replace(".", "/") for name in imported_names(file, "") if name.partition(".")[0] in PACKAGES
    ]
    candidates = (INSTALLED / f"{module}{ending}" for module in modules for ending in (".py", "/__init__.py"))
    return [candidate for candidate in candidates if candidate.is_file()]
