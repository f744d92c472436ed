"""overrides.csv as it stands now, beside the last build: what is pending, and what may not be shown."""

from collections import defaultdict

from curation.decisions.files import HASH, file_stamp
from curation.decisions.overrides import Decision, decisions_hash, read_decisions
from curation.review.index import Index, Record
from menuset.errors import UserError
from menuset.workspace import Workspace

TAKEN_PHOTOS = """
WITH taken AS (SELECT unnest($ids::VARCHAR[]) AS id)
SELECT DISTINCT photo_id FROM photos
WHERE photo_id IN (FROM taken) OR source IN (FROM taken)
    OR dish_id IN (FROM taken) OR restaurant_id IN (FROM taken)
    OR 'dish:' || dish_id IN (FROM taken) OR 'restaurant:' || restaurant_id IN (FROM taken)
    OR reason = 'duplicate' AND detail IN (FROM taken)
"""


class Standing:
    def __init__(self, workspace: Workspace, index: Index, earlier: "Standing | None" = None) -> None:
        self.index, self.stamp = index, file_stamp(workspace.overrides)
        self.problem: str | None = None
        try:
            self.decisions: list[Decision] = read_decisions(workspace)
        except UserError as error:
            # A slip in the file must not bring back what it took down.
            self.problem, self.decisions = str(error), earlier.decisions if earlier else []
        built = index.built_from.get("overrides")
        is_built = built == decisions_hash(self.decisions)
        self.pending = set() if is_built else {each for each in self.decisions if not self._is_applied(each)}
        self.needs_build = not self.problem and (bool(self.pending) or (bool(built) and not is_built))
        self._by_subject: defaultdict[str, list[Decision]] = defaultdict(list)
        for decision in self.decisions:
            self._by_subject[_subject(decision.id)].append(decision)
        self.taken: set[str] = {_subject(each.id) for each in self.decisions if each.action == "takedown"}
        if earlier and earlier.index is index and earlier.taken == self.taken:
            self.hidden: set[str] = earlier.hidden
        else:
            rows = index.rows(TAKEN_PHOTOS, ids=sorted(self.taken)) if self.taken else []
            self.hidden = index.withdrawn | self.taken | {row["photo_id"] for row in rows}

    def _is_applied(self, decision: Decision) -> bool:
        return self.index.applied.get(decision.key, False) in (None, decision.to)

    def is_taken(self, kind: str, record_id: str | None) -> bool:
        return record_id in self.taken or f"{kind}:{record_id}" in self.taken

    def about(self, kind: str, row: Record) -> list[Decision]:
        """The decisions on a row of the index, in the file's order."""
        record_id = row[f"{kind}_id"]
        names = {record_id, row["source"] if kind == "photo" else f"{kind}:{record_id}"}
        found = (each for name in names for each in self._by_subject.get(name, ()))
        return sorted((each for each in found if self._is_here(each, row)), key=lambda each: each.line)

    def _is_here(self, decision: Decision, row: Record) -> bool:
        """`PHOTO@DISH` is about the photo under that dish, and follows it where it is moved or dropped."""
        photo, _, dish = decision.id.partition("@")
        if not dish or photo != row.get("photo_id") or _same_dish(dish, row["dish_id"]):
            return True
        built = (
            each for each in self._by_subject[photo] if each.id == decision.id and each not in self.pending
        )
        return any(
            _same_dish(each.to, row["dish_id"]) or (each.action == "drop" and row["reason"] == "dropped")
            for each in built
        )


def written_id(kind: str, record_id: str) -> str:
    """A user's own id may be both a dish's and a restaurant's."""
    return record_id if HASH.fullmatch(record_id) else f"{kind}:{record_id}"


def _same_dish(written: str, dish_id: str | None) -> bool:
    return written in (dish_id, f"dish:{dish_id}")


def _subject(written: str) -> str:
    """A photo's id without its dish or its file's ending."""
    return written[:64].lower() if HASH.fullmatch(written[:64]) and written[64:65] in ("@", ".") else written
