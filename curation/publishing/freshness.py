"""Whether the release follows from today's parameters, decisions and crawls."""

import pandas as pd

from crawler.snapshot.collect import outdated_snapshot
from crawler.snapshot.manifest import snapshot_hash
from curation.decisions.overrides import decisions_hash, read_decisions
from curation.decisions.pins import are_on_photos, pinned_splits, pins_of, read_pins
from curation.decisions.takedowns import taken_down_pictures
from curation.params import FILTER_CODE, curation_params
from curation.release.reader import BUILT_FROM, Release
from menuset.errors import UserError
from menuset.tables import are_among
from menuset.workspace import Workspace


def require_current(workspace: Workspace, release: Release) -> None:
    if change := _change_since(workspace, release):
        raise UserError(f"the release is older than {change}; run `dvc repro` first")
    if unapplied := release.manifest[BUILT_FROM]["unapplied"]:
        more = f" ({len(unapplied) - 1:,} more rows fail too)" if len(unapplied) > 1 else ""
        raise UserError(
            f"{workspace.overrides} cannot be applied: {unapplied[0]}{more}. Mend or remove the row"
        )


def _change_since(workspace: Workspace, release: Release) -> str | None:
    if not (built_from := release.manifest.get(BUILT_FROM)):
        return "this version of menuset"
    if built_from["overrides"] != decisions_hash(read_decisions(workspace)):
        return f"the decisions in {workspace.overrides}"
    taken = pd.Index(list(taken_down_pictures(workspace)), dtype="str")
    if any(are_among(rows["photo_id"], taken).any() for rows in (release.photos, release.untagged)):
        return f"the takedowns in {workspace.decisions}"
    used = built_from["params"] | {"release.version": release.manifest["version"]}
    current = curation_params(workspace)
    for name in used | current:
        if used.get(name) != current.get(name):
            return name if name == FILTER_CODE else f"{name} in {workspace.params_file}"
    if _breaks_pins(workspace, release):
        return f"the pins in {workspace.pinned_splits}"
    if built_from["snapshot"] != snapshot_hash(workspace.snapshot):
        return "the snapshot"
    return outdated_snapshot(workspace)


def _breaks_pins(workspace: Workspace, release: Release) -> bool:
    splits = pins_of(release)
    pinned = pinned_splits(pd.Series(splits.index), read_pins(workspace))
    return bool((are_on_photos(splits) & pinned.notna() & (pinned != splits.array)).any())
