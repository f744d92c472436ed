"""The build button: `dvc repro`, one at a time, with its progress."""

import os
import re
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path
from threading import Lock, Thread

from curation.decisions.overrides import read_decisions
from curation.review.index import Record
from menuset.errors import UserError
from menuset.params import PIPELINE, read_yaml
from menuset.workspace import Workspace

STAGE = re.compile(r"(?:Running stage|Stage) '([^']+)'")
LAST_OF_BASE = "report"
LINES = 40


class Build:
    def __init__(self, workspace: Workspace, with_model: bool, on_end: Callable[[], None]) -> None:
        self.workspace, self.on_end = workspace, on_end
        self.targets = [] if with_model else [LAST_OF_BASE]
        self.status = "idle"
        self._stages: list[str] = []
        self._total = 0
        self._lines: deque[str] = deque(maxlen=LINES)
        self._process: subprocess.Popen[str] | None = None
        self._starting = Lock()

    def progress(self) -> Record:
        return {
            "status": self.status,
            "stages": [*self._stages],
            "total": self._total,
            "lines": [*self._lines],
        }

    def start(self) -> None:
        with self._starting:
            if self.status == "running":
                raise UserError("A build is running already.")
            if not (self.workspace.root / PIPELINE).exists():
                raise UserError(f"There is no {PIPELINE} here. Run `curate init .` first.")
            read_decisions(self.workspace)
            names = list(read_yaml(self.workspace.root / PIPELINE).get("stages") or ())
            self._total = (
                names.index(LAST_OF_BASE) + 1 if self.targets and LAST_OF_BASE in names else len(names)
            )
            self._lines.clear()
            self.status, self._stages = "running", []
        Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        if process := self._process:
            process.send_signal(signal.SIGINT)

    def _run(self) -> None:
        succeeded = False
        try:
            succeeded = self._repro(*self.targets)
        except (OSError, UserError) as error:
            self._lines.append(str(error))
        finally:
            self.on_end()
            self.status = "done" if succeeded else "failed"

    def _repro(self, *arguments: str) -> bool:
        # The stages' commands are beside this Python, whose environment may not be activated.
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
        self._stages = []
        with subprocess.Popen(
            [sys.executable, "-m", "dvc", "repro", *arguments],
            cwd=self.workspace.root,
            env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as self._process:
            for line in self._process.stdout or ():
                if (stage := STAGE.match(line)) and stage[1] not in self._stages:
                    self._stages.append(stage[1])
                if line.strip():
                    self._lines.append(line.rstrip())
        return self._process.returncode == 0
