"""Whether a release may still hold something that the workspace has taken down."""

from curation.decisions.memory import Memory
from curation.decisions.overrides import decisions_hash, read_decisions
from curation.decisions.takedowns import takedown_bindings, taken_down_pictures
from curation.reasons import Reason
from curation.release.reader import BUILT_FROM, Release
from curation.schemas import REJECTS
from menuset.errors import UserError
from menuset.tables import read_table
from menuset.workspace import Workspace


def require_takedowns_applied(workspace: Workspace, release: Release) -> None:
    decisions = read_decisions(workspace)
    if not (takedowns := [each for each in decisions if each.action == "takedown"]):
        return
    memory = Memory.read(workspace)
    unbound = [each for each in takedowns if f"takedown {each.id}" not in memory.bindings]
    # Builds of format 1 kept no memory, and only their rejects show what they applied.
    rejected = _rejected(workspace) if unbound and not workspace.decisions.exists() else set()
    for takedown in unbound:
        if takedown.id not in rejected:
            raise UserError(f"no build has applied the takedown in {takedown.where}; run `dvc repro` first")
    built_from = release.manifest.get(BUILT_FROM) or {}
    is_own = built_from and release.folder.resolve() == workspace.release.resolve()
    if is_own:
        # Only a whole build finds a photo's copies.
        is_outdated = built_from["overrides"] != decisions_hash(decisions)
    else:
        subjects = {each.id for binding in takedown_bindings(workspace, memory) for each in binding.subjects}
        is_outdated = release.photos[["dish_id", "restaurant_id"]].isin(subjects).any(axis=None)
    if is_outdated or release.photos["photo_id"].isin(taken_down_pictures(workspace) | rejected).any():
        raise UserError(
            f"{release.folder} is older than the decisions in {workspace.overrides}, which has takedowns; "
            f"run `dvc repro`, and use {workspace.release}"
        )


def _rejected(workspace: Workspace) -> set[str]:
    if not (path := workspace.reports / "rejects.parquet").exists():
        return set()
    rejects = read_table(path, REJECTS)
    taken = rejects[rejects["reason"] == Reason.TAKEDOWN]
    return {*taken["id"].dropna(), *taken["source"].dropna()}
