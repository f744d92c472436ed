"""Making a workspace, or adding to an old one what is new."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from curation.decisions.overrides import add_missing_columns
from menuset.errors import UserError
from menuset.files.atomic import atomic_file
from menuset.params import DEFAULT_PARAMS, read_yaml
from menuset.workspace import Workspace

# A link to the project's own dvc.yaml. Under that name, DVC would take it for a second pipeline.
PIPELINE = Path(__file__).with_name("pipeline.yaml")
IGNORED = {
    ".gitignore": ["/datasets/", "/dvc_plots/"],
    ".dvcignore": ["/datasets/crawls/", "/datasets/cache/"],
}
DVC_SETTINGS = {
    "core.analytics": "false",
    "core.check_update": "false",
    # The release shares its bytes with the cache. `dvc repro` links only when hardlink comes first.
    "cache.type": "hardlink,reflink,copy",
}


def init_workspace(workspace: Workspace) -> None:
    folder = workspace.root
    _require_no_other_pipeline(folder / "dvc.yaml")
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".dvc").is_dir():
        run_dvc(folder, "init", *_git_options(folder))
        for setting in DVC_SETTINGS.items():
            run_dvc(folder, "config", *setting)
    _add_yaml(PIPELINE, folder / "dvc.yaml")
    _add_yaml(DEFAULT_PARAMS, workspace.params_file)
    headers = {workspace.overrides: "id,action,to,note\n", workspace.pinned_splits: "id,split\n"}
    for path, header in headers.items():
        if not path.exists():
            path.write_text(header)
    add_missing_columns(workspace)
    for name, lines in IGNORED.items():
        _add_lines(folder / name, lines)


def _require_no_other_pipeline(path: Path) -> None:
    if not path.exists():
        return
    theirs = read_yaml(path).get("stages") or {}
    for name, stage in read_yaml(PIPELINE)["stages"].items():
        if name in theirs and stage["cmd"] not in str(theirs[name].get("cmd")):
            raise UserError(f"{path} already has another stage named {name}; choose an empty folder")


def _git_options(folder: Path) -> list[str]:
    if (folder / ".git").exists():
        return []
    inside_git = any((parent / ".git").exists() for parent in folder.resolve().parents)
    # DVC refuses to start in a folder that git ignores.
    if inside_git and subprocess.run(["git", "check-ignore", "-q", ".dvc"], cwd=folder).returncode == 1:
        return ["--subdir"]
    return ["--no-scm"]


def run_dvc(folder: Path, *arguments: str) -> str:
    environment = {**os.environ, "DVC_NO_ANALYTICS": "1", "CI": "1"}  # Under CI, DVC looks for no update.
    command = [sys.executable, "-m", "dvc", *arguments]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise UserError(f"dvc {arguments[0]} failed: {result.stderr.strip()}")
    return result.stdout


def _add_yaml(template: Path, path: Path) -> None:
    if not path.exists():
        shutil.copyfile(template, path)
    elif _add_missing(content := read_yaml(path), read_yaml(template)):
        yaml = YAML()
        yaml.indent(sequence=4, offset=2)
        with atomic_file(path) as scratch:
            yaml.dump(content, scratch)


def _add_missing(content: Any, template: Any) -> bool:
    """Add the template's keys and list items, changing nothing that is there. True if it added any."""
    if isinstance(content, list) and isinstance(template, list):
        missing = [item for item in template if item not in content]
        content.extend(missing)
        return bool(missing)
    added = False
    if isinstance(content, dict) and isinstance(template, dict):
        for key, value in template.items():
            if key in content:
                added |= _add_missing(content[key], value)
            else:
                content[key], added = value, True
    return added


def _add_lines(path: Path, lines: list[str]) -> None:
    present = path.read_bytes().splitlines() if path.exists() else []
    if missing := [line.encode() for line in lines if line.encode() not in present]:
        path.write_bytes(b"\n".join([*present, *missing]) + b"\n")
