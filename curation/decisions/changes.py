"""Decisions that can be taken back, whatever else has been written to overrides.csv since."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from curation.decisions.files import Cells, all_cells, edit_rows
from curation.decisions.overrides import COLUMNS, OPTIONAL, REQUIRED, Decision, decisions_in, new_rows
from menuset.errors import UserError
from menuset.files.sheets import Row, escape_formula
from menuset.workspace import Workspace


@dataclass
class Change:
    added: list[dict[str, str]]
    replaced: list[tuple[int, dict[str, str]]] = field(default_factory=list)  # Each with its position.


def make_change(workspace: Workspace, decisions: Iterable[Decision]) -> Change:
    """As `add_decisions`, but a file that the build would refuse is neither changed nor written."""
    added, is_outdated = new_rows(decisions)
    change = Change([dict(cells) for cells in added])

    def edit(rows: list[Row]) -> list[Cells]:
        decisions_in(rows)
        earlier = list(map(all_cells, rows))
        change.replaced = [(at, dict(cells)) for at, cells in enumerate(earlier) if is_outdated(cells)]
        gone = {at for at, _ in change.replaced}
        return _checked([*(cells for at, cells in enumerate(earlier) if at not in gone), *added], added)

    edit_rows(workspace.overrides, COLUMNS, REQUIRED, edit, OPTIONAL)
    return change


def undo_change(workspace: Workspace, change: Change) -> None:
    """All or nothing. A row that someone has edited or replaced since is theirs."""

    def edit(rows: list[Row]) -> list[Cells]:
        decisions_in(rows)
        positions = {_as_stored(all_cells(row)): at for at, row in enumerate(rows)}
        ours = {positions.get(_as_stored(cells)) for cells in change.added}
        if None in ours:
            raise UserError("This cannot be undone: its row in overrides.csv has been changed since.")
        left = [all_cells(row) for at, row in enumerate(rows) if at not in ours]
        for at, cells in change.replaced:
            left.insert(at, cells)
        return _checked(left, [cells for _, cells in change.replaced])

    edit_rows(workspace.overrides, COLUMNS, REQUIRED, edit, OPTIONAL)


def _as_stored(cells: Cells) -> frozenset[tuple[str, str]]:
    return frozenset((title, escape_formula(cell).strip()) for title, cell in cells.items() if cell)


def _checked(rows: list[Cells], new: list[Cells]) -> list[Cells]:
    decisions = decisions_in(Row(0, {title: cells.get(title, "") for title in COLUMNS}, {}) for cells in rows)
    into = {decision.id: decision.to for decision in decisions if decision.action == "merge"}
    for start in (cells.get("id", "") for cells in new if cells.get("action") == "merge"):
        seen, here = set(), start
        while here in into and here not in seen:
            seen.add(here)
            here = into[here]
        if seen and here == start:
            raise UserError("That would merge it into itself. Undo the merge in the other direction first.")
    return rows
