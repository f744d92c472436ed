"""`recognize match --accept`: sure matches become rows of `overrides.csv`."""

import pandas as pd

from curation.decisions.memory import Binding, Memory
from curation.decisions.overrides import Decision, add_decisions, read_decisions
from curation.schemas import BY_MODEL
from menuset.console import say
from menuset.workspace import Workspace


def accept_matches(matches: pd.DataFrame, workspace: Workspace) -> None:
    """A photo that has any decision, an earlier match included, is left as it is."""
    new = matches[matches["sure"] & ~are_decided(matches, read_decisions(workspace), workspace)]
    if new.empty:
        say("There is no new sure match to accept.")
        return
    decisions = (
        Decision(row.photo_id, "move", row.dish_id, f"{row.score:.0%} sure", label_source=BY_MODEL)
        for row in new.itertuples()
    )
    add_decisions(decisions, workspace.root)
    say(f"Matches added to {workspace.overrides}: {len(new):,}. `dvc repro` takes them into the release.")


def are_decided(photos: pd.DataFrame, decisions: list[Decision], workspace: Workspace) -> pd.Series:
    """Whether one of these decisions names the photo: by its id, its source, or an id that it had."""
    bindings, names = Memory.read(workspace).bindings, set()
    for decision in decisions:
        subjects = bindings.get(decision.key, Binding()).subjects
        names |= {decision.id, decision.id.partition("@")[0], *(each.id for each in subjects)}
    return photos["photo_id"].isin(list(names)) | photos["source"].isin(list(names))
