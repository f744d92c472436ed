"""`decisions.lock`: what each decision meant when it was last applied, so that it outlives its ids."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from curation.decisions.catalog import Subject
from menuset.errors import UserError
from menuset.files.atomic import atomic_file
from menuset.workspace import Workspace

FORMAT_VERSION = 1


@dataclass
class Binding:
    subjects: list[Subject] = field(default_factory=list)
    pictures: set[str] = field(default_factory=set)  # All that a takedown or a pin has covered.
    rows: int = 1  # How many rows gave this decision at the last build.


@dataclass
class Memory:
    bindings: dict[str, Binding] = field(default_factory=dict)  # By the action, and the id as written.
    # For each photo that is taken down: its copies, its perceptual hash, and the look-alikes that stay.
    copies: dict[str, list[str]] = field(default_factory=dict)
    hashes: dict[str, str] = field(default_factory=dict)
    spared: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def read(cls, workspace: Workspace) -> "Memory":
        if not workspace.decisions.exists():
            return cls()
        try:
            stored = json.loads(workspace.decisions.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise UserError(f"{workspace.decisions} was written by a newer menuset; upgrade to read it")
            bindings = {
                key: Binding(
                    [_subject(each) for each in found["subjects"]], set(found["pictures"]), found["rows"]
                )
                for key, found in stored["bindings"].items()
            }
            return cls(bindings, stored["copies"], stored["hashes"], stored["spared"])
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise UserError(
                f"{workspace.decisions} is damaged ({error!r}); restore it from git or a backup"
            ) from error

    def write(self, workspace: Workspace) -> None:
        if self.bindings or workspace.decisions.exists():
            stored = {"format_version": FORMAT_VERSION, **asdict(self)}
            with atomic_file(workspace.decisions) as scratch:
                scratch.write_text(json.dumps(stored, indent=1, sort_keys=True, default=sorted) + "\n")


def _subject(stored: dict[str, Any]) -> Subject:
    owner = stored["owner"] and _subject(stored["owner"])
    marks, others = tuple(stored["marks"]), tuple(stored["others"])
    return Subject(stored["kind"], stored["id"], stored["name"], marks, stored["size"], others, owner)
