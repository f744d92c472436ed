"""`overrides.csv`: the user's last word on a photo, a dish or a restaurant."""

import re
from dataclasses import dataclass, field

import pandas as pd

from crawler import paths
from crawler.console import say
from crawler.errors import UserError
from crawler.sheets import read_sheet
from curation.batch import Batch
from curation.reasons import Reason

ACTIONS = ("keep", "drop", "takedown")
COLUMNS = {"id": ["photo_id", "dish_id", "restaurant_id"], "action": ["decision"]}
HASH = re.compile(r"[0-9a-f]{64}|x[0-9a-f]{15}", re.IGNORECASE)


def normal_id(text: str) -> str:
    """Hashes are the same in any case. The user's own ids only lose the quote that made them inert."""
    return text.lower() if HASH.fullmatch(text) else re.sub(r"^'(?=[=+@-])", "", text)


@dataclass
class Overrides:
    actions: dict[str, str] = field(default_factory=dict)  # By id.
    _matched: dict[str, set[str]] = field(default_factory=dict)  # The kinds of record that each id names.

    @classmethod
    def read(cls) -> "Overrides":
        actions: dict[str, str] = {}
        for row in read_sheet(paths.OVERRIDES, COLUMNS, list(COLUMNS)) if paths.OVERRIDES.exists() else ():
            record_id, action = normal_id(row.cells["id"]), re.sub(r"[\W_]", "", row.cells["action"].lower())
            where = f"{paths.OVERRIDES}, line {row.line}"
            if not record_id or action not in ACTIONS:
                raise UserError(
                    f"{where}: needs an id, and keep, drop or takedown; found {row.cells['action']!r}"
                )
            both = {action, actions.get(record_id, action)}
            if both == {"keep", "drop"}:
                raise UserError(f"{where}: {record_id} is listed as both keep and drop")
            actions[record_id] = max(both, key=ACTIONS.index)
        return cls(actions)

    def ids(self, action: str) -> set[str]:
        return {record_id for record_id, listed in self.actions.items() if listed == action}

    def remove_from(self, batch: Batch) -> None:
        """Reject what is listed as `drop` or `takedown`."""
        listed = {
            table: self._listed(table, batch.tables[table]) for table in ("photos", "dishes", "restaurants")
        }
        # A photo that is taken down goes wherever it is filed, under whichever name it was listed.
        taken = batch.photos.loc[listed["photos"].index[listed["photos"] == "takedown"], "photo_id"]
        batch.reject_where("photos", batch.photos["photo_id"].isin(taken), Reason.TAKEDOWN)
        for action, reason in (("takedown", Reason.TAKEDOWN), ("drop", Reason.DROPPED)):
            for table, actions in listed.items():
                chosen = batch.tables[table].index.to_series().isin(actions.index[actions == action])
                batch.reject_where(table, chosen, reason)

    def _listed(self, table: str, rows: pd.DataFrame) -> pd.Series:
        """The actions that apply, by row."""
        if table == "photos":
            names = pd.concat([rows["photo_id"], rows["source"]])
        else:
            kind = "dish" if table == "dishes" else "restaurant"
            former = (
                rows["known_as"].dropna().astype("str").str.split().explode() if "known_as" in rows else None
            )
            names = pd.concat([rows[f"{kind}_id"], f"{kind}:" + rows[f"{kind}_id"], former])
        names = names[names.isin(list(self.actions))]
        for name in names:
            self._matched.setdefault(name, set()).add(table)
            if len(self._matched[name]) > 1:
                raise UserError(
                    f"{paths.OVERRIDES}: {name} is the id of a dish and of a restaurant; "
                    f"write dish:{name} or restaurant:{name}"
                )
        return names.map(self.actions)

    def mention_unknown(self) -> None:
        if unknown := sorted(self.actions.keys() - self._matched.keys()):
            say(f"{paths.OVERRIDES}: nothing in the snapshot has the id {', '.join(unknown[:5])}.")
