"""Which photos need no second opinion from the audit."""

from curation.decisions.memory import Binding, Memory
from curation.decisions.overrides import read_decisions
from menuset.workspace import Workspace


def confirmed_photos(workspace: Workspace) -> set[str]:
    """The ids and sources of the photos whose label the user has confirmed or corrected."""
    bindings, names = Memory.read(workspace).bindings, set()
    for decision in read_decisions(workspace):
        if decision.action in ("keep", "move") and not decision.is_match:
            binding = bindings.get(decision.key, Binding())
            names |= {decision.id.partition("@")[0], decision.id, *(each.id for each in binding.subjects)}
    return names
