"""`overrides.csv`: the user's last word on a photo, a dish or a restaurant."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from curation.decisions.files import HASH, Cells, add_rows, normal_id, read_rows
from curation.schemas import BY_MODEL
from menuset.errors import UserError
from menuset.files.sheets import Row
from menuset.ids import make_id
from menuset.workspace import Workspace

CORRECTIONS = ("move", "rename", "merge")
ACTIONS = ("keep", "drop", "takedown", *CORRECTIONS)
COLUMNS = {
    "id": ["photo_id", "dish_id", "restaurant_id"],
    "action": ["decision"],
    "to": ["target", "new_name"],
    "note": [],
    "label_source": [],
}
REQUIRED = ("id", "action")
OPTIONAL = ("label_source",)


@dataclass(frozen=True)
class Decision:
    id: str
    action: str
    to: str = ""
    note: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    rows: int = field(default=1, compare=False)  # How often it is listed, where that matters.
    label_source: str = ""  # `model` makes a move an accepted match.

    @property
    def is_match(self) -> bool:
        return self.action == "move" and _plain(self.label_source) == BY_MODEL

    @property
    def key(self) -> str:
        """What its meaning is remembered under."""
        return f"{'match' if self.is_match else self.action} {self.id}"

    @property
    def where(self) -> str:
        return f"overrides.csv, line {self.line}" if self.line else "the decision"

    @property
    def has_reusable_id(self) -> bool:
        """An own id or a path can pass to something else, which another row with it then means."""
        return not HASH.fullmatch(self.id)

    @property
    def topic(self) -> tuple[str, str]:
        """Of two decisions on one topic, only one can hold. A match never replaces a person's row."""
        if self.is_match:
            return self.id, "match"
        return self.id, "keep" if self.action == "drop" else self.action


def read_decisions(workspace: Workspace) -> list[Decision]:
    """Of two corrections of one kind to one id, the later holds."""
    return decisions_in(read_rows(workspace.overrides, COLUMNS, REQUIRED))


def decisions_in(rows: Iterable[Row]) -> list[Decision]:
    found: dict[tuple[str, str], Decision] = {}
    decisions = [_checked(Decision(**row.cells, line=row.line, rows=1)) for row in rows]
    repeats = Counter(decision for decision in decisions if decision.has_reusable_id)
    taken = {decision.id for decision in decisions if decision.action == "takedown"}
    for decision in decisions:
        if found.get(decision.topic, decision).action != decision.action and decision.id not in taken:
            raise UserError(f"{decision.where}: {decision.id} is listed as both keep and drop")
        found[decision.topic] = replace(decision, rows=repeats.get(decision, 1))
    return list(found.values())


def add_decisions(decisions: Iterable[Decision], workspace: str | Path = ".") -> None:
    """Add rows to overrides.csv, all or none. Each replaces an earlier one that it contradicts."""
    rows, is_outdated = new_rows(decisions)
    add_rows(Workspace(workspace).overrides, COLUMNS, REQUIRED, rows, is_outdated, OPTIONAL)


def new_rows(decisions: Iterable[Decision]) -> tuple[list[Cells], Callable[[Cells], bool]]:
    """The rows that these are written as, and a test for the earlier rows that they replace."""
    new = {decision.topic: decision for decision in map(_checked, decisions)}

    def is_outdated(cells: Cells) -> bool:
        action = _plain(cells["action"])
        to = normal_id(cells["to"]) if action in CORRECTIONS else ""
        earlier = Decision(normal_id(cells["id"]), action, to, label_source=cells["label_source"])
        if earlier.is_match and (earlier.id, "move") in new:
            return True
        return earlier.topic in new and not (earlier.has_reusable_id and earlier == new[earlier.topic])

    return [{column: getattr(each, column) for column in COLUMNS} for each in new.values()], is_outdated


def add_missing_columns(workspace: Workspace) -> None:
    """A file that still has the header of format 1 gets `to`, so that the audit's lines can be pasted in."""
    if workspace.overrides.read_bytes().splitlines()[:1] == [b"id,action,note"]:
        add_decisions([], workspace.root)


def decisions_hash(decisions: Iterable[Decision]) -> str:
    """The same for files that differ only in order, notes and the way that they were saved."""
    parts = (
        (each.id, "match" if each.is_match else each.action, each.to, str(each.rows)) for each in decisions
    )
    return make_id(*sorted(make_id(*each) for each in parts))


def _checked(written: Decision) -> Decision:
    record_id, action = normal_id(written.id.strip()), _plain(written.action)
    if not record_id or action not in ACTIONS:
        raise UserError(
            f"{written.where}: needs an id, and one of {', '.join(ACTIONS)}; found {written.action!r}"
        )
    if action not in CORRECTIONS:
        return Decision(record_id, action, "", written.note, written.line)
    if not written.to.strip():
        needed = "the new name" if action == "rename" else "where it goes"
        raise UserError(f"{written.where}: {action} needs {needed}, in a column titled `to`")
    to = normal_id(written.to.strip())
    # Any other word is in a column of the user's own that has this title.
    source = BY_MODEL if replace(written, action=action).is_match else ""
    return Decision(record_id, action, to, written.note, written.line, label_source=source)


def _plain(action: str) -> str:
    return re.sub(r"[\W_]", "", action.lower())
