"""Which pictures are taken down."""

from curation.decisions.memory import Binding, Memory
from curation.decisions.overrides import read_decisions
from menuset.workspace import Workspace


def takedown_bindings(workspace: Workspace, memory: Memory) -> list[Binding]:
    keys = [f"takedown {each.id}" for each in read_decisions(workspace) if each.action == "takedown"]
    return [memory.bindings[key] for key in keys if key in memory.bindings]


def taken_down_pictures(workspace: Workspace) -> set[str]:
    """The ids of all photos that the last build found under a takedown, with their copies."""
    memory = Memory.read(workspace)
    taken = {photo for binding in takedown_bindings(workspace, memory) for photo in binding.pictures}
    return taken.union(*(memory.copies.get(photo, ()) for photo in taken))
