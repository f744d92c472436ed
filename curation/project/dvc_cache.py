"""The objects in DVC's cache. Each is named by its MD5, and a folder's is a list of its files'."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curation.project.init import run_dvc
from menuset.params import read_yaml
from menuset.workspace import Workspace


class DvcCache:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.folder = Path(run_dvc(workspace.root, "cache", "dir").strip(), "files", "md5")

    @staticmethod
    def exists(workspace: Workspace) -> bool:
        return (workspace.root / ".dvc").is_dir()

    def path(self, md5: str) -> Path:
        return self.folder / md5[:2] / md5[2:]

    def names(self) -> list[str]:
        return sorted(path.parent.name + path.name for path in self.folder.glob("??/*"))

    def listing(self, md5: str) -> dict[str, str]:
        """A folder's objects by their paths in it. Empty if the list is absent or damaged."""
        try:
            return {entry["relpath"]: entry["md5"] for entry in json.loads(self.path(md5).read_bytes())}
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return {}

    def current(self) -> Iterator[tuple[Path, str]]:
        """The path and object of each output in dvc.lock, and of each file in one."""
        for stage in locked_stages(self.workspace).values():
            for out in stage.get("outs", ()):
                if md5 := out.get("md5"):
                    yield (path := self.workspace.root / out["path"]), md5
                    if md5.endswith(".dir"):
                        yield from ((path / name, each) for name, each in self.listing(md5).items())


def locked_stages(workspace: Workspace) -> dict[str, Any]:
    return read_yaml(workspace.dvc_lock).get("stages", {}) if workspace.dvc_lock.exists() else {}
