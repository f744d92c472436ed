"""What the server holds: the last build, the decisions, and the model's parts where they are installed."""

from importlib import import_module
from threading import Lock, Thread
from uuid import uuid4

from curation.decisions.files import file_stamp
from curation.review.building import Build
from curation.review.index import Index, Record, build_stamp
from curation.review.lists import sizes
from curation.review.standing import Standing
from menuset.errors import UserError
from menuset.workspace import Workspace

# By name, since curation does not depend on recognition.
MODEL_PARTS = "recognition.search.for_review"


class Workbench:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.model = import_module(MODEL_PARTS).model_parts(workspace)
        self.build = Build(workspace, self.model is not None, self.reload)
        self._reloading, self._reading = Lock(), Lock()
        self._index, self._version = Index(workspace), uuid4().hex
        self._standing = Standing(workspace, self._index)
        self._seen = self._tried = self._index.stamp
        self._problem: str | None = None

    def standing(self) -> Standing:
        with self._reading:
            known = self._standing
            if known.index is not self._index or known.stamp != file_stamp(self.workspace.overrides):
                self._standing = Standing(self.workspace, self._index, known)
            return self._standing

    def reload(self) -> None:
        """The earlier build stays on show until a whole new one has been read."""
        with self._reloading:
            stamp = build_stamp(self.workspace)
            if not stamp or stamp == self._tried:
                return
            self._tried = stamp
            try:
                with self._index.making_room():
                    index = Index(self.workspace)
            except UserError as error:
                self._problem = str(error)
                return
            if build_stamp(self.workspace) == stamp:
                self._index, self._version, self._problem = index, uuid4().hex, None

    def state(self) -> Record:
        """The page asks every few seconds, which is also when a build from the command line is noticed."""
        progress = self.build.progress()
        stamp, seen = build_stamp(self.workspace), self._seen
        self._seen = stamp
        is_busy = progress["status"] == "running" or self._reloading.locked()
        if stamp and stamp == seen and stamp != self._tried and not is_busy:
            Thread(target=self.reload, daemon=True).start()
        version, standing = self._version, self.standing()
        return {
            "name": self.workspace.root.resolve().name,
            "version": version,
            "decisions": str(standing.stamp),
            "is_built": bool(standing.index.stamp),
            "sizes": sizes(standing.index),
            "pending": len(standing.pending),
            "needs_build": standing.needs_build,
            "problem": standing.problem and f"{standing.problem}. Nothing is saved until the file is mended.",
            "notices": [*filter(None, [self._problem]), *standing.index.built_from.get("unapplied", [])[:3]],
            "has_model": self.model is not None,
            "can_search": self.model is not None and self.model.can_search(),
            "build": progress,
        }
