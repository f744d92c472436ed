"""What is divided as one: a dish, restaurant or picture, with all that shares pictures with it."""

from collections.abc import Iterable, Mapping
from copy import copy

import pandas as pd

from menuset.tables import are_repeated, looked_up

# What would span splits stays in the first of these: a picture that was tested on must not be trained on.
PRECEDENCE = ("test", "validation", "train")


def first_split(splits: Iterable[str]) -> str:
    return min(splits, key=PRECEDENCE.index)


def first_splits(splits: pd.Series, keys: pd.Series) -> pd.Series:
    """For each key that has any, the one of its splits that takes precedence."""
    rows = pd.DataFrame({"split": splits, "key": keys})
    found = pd.concat([rows[rows["split"] == split] for split in PRECEDENCE]).dropna().drop_duplicates("key")
    return found.set_index("key")["split"].astype("str")


class Units:
    """Joins ids into sets. Two sets that are pinned to different splits stay apart."""

    def __init__(self, pins: Mapping[str, str]) -> None:
        self.pins = dict(pins)  # By the id that stands for a set.
        self._parents: dict[str, str] = {}

    def copy(self) -> "Units":
        other = copy(self)
        other.pins, other._parents = dict(self.pins), dict(self._parents)
        return other

    def of(self, ids: pd.Series) -> pd.Series:
        """The smallest id of each one's set."""
        roots = {member: self._root(member) for member in list(self._parents)}
        return looked_up(ids, roots).fillna(ids)

    def join_by(self, ids: pd.Series, shared: pd.Series) -> None:
        """Join the ids that have a value of `shared` in common, whatever the order of the rows."""
        links = pd.DataFrame({"id": ids, "shared": shared})
        links = links[are_repeated(links["shared"])].dropna().drop_duplicates()
        links = links[links.duplicated("shared", keep=False)].sort_values(["shared", "id"])
        for members in links["id"].astype(object).groupby(links["shared"]).agg(list):
            self._join(members)

    def _join(self, members: list[str]) -> None:
        roots = set(map(self._root, members))
        pinned = {self.pins[root] for root in roots if root in self.pins}
        for split in pinned or {""}:
            free_go_here = not pinned or split == first_split(pinned)
            joined = {root for root in roots if self.pins.get(root, split if free_go_here else "") == split}
            smallest = min(joined)
            self._parents |= dict.fromkeys(joined - {smallest}, smallest)
            if split:
                self.pins[smallest] = split

    def _root(self, member: str) -> str:
        path = []
        while member in self._parents:
            path.append(member)
            member = self._parents[member]
        self._parents |= dict.fromkeys(path, member)
        return member
