"""The tables on their way through one stage. Rows leave only through `reject`, which keeps the account."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from curation.decisions.catalog import join_ids, split_ids
from curation.reasons import Reason, Rejection
from curation.schemas import REFERENCE, REJECTS
from menuset.tables import Tables, are_among, in_pieces, looked_up, moved_rows
from menuset.workspace import Workspace

KINDS = {"restaurants": "restaurant", "dishes": "dish", "menus": "menu_item", "photos": "photo"}
ID_COLUMNS = {"restaurants": "restaurant_id", "dishes": "dish_id", "menus": "dish_id", "photos": "photo_id"}
# What tells a person which record a reject is about.
SOURCE_COLUMNS = {"restaurants": "name", "dishes": "raw_name", "menus": "name", "photos": "source"}

# What a photo is spared once the user has moved it to its dish.
ABOUT_THE_LABEL = (Reason.AMBIGUOUS, Reason.PLACEHOLDER)

# A filter is a function of one row: why it goes, or nothing if it stays.
Filter = Callable[[Any], Rejection | None]


class AccountingError(Exception):
    """A stage lost or invented a record. This is a fault in menuset, not in the data."""


class Batch:
    restaurants: pd.DataFrame
    menus: pd.DataFrame
    dishes: pd.DataFrame
    photos: pd.DataFrame

    def __init__(
        self, workspace: Workspace, stage: str, tables: Tables, notes: Mapping[str, Any] | None = None
    ) -> None:
        self.workspace, self.stage = workspace, stage
        for table in KINDS:
            setattr(self, table, tables[table].reset_index(drop=True))
        self.untagged = self.photos.iloc[:0].copy()  # The rows that `without_untagged` has taken out.
        self._entered = {table: self._in_play(table) for table in KINDS}
        self._rejected: dict[str, dict[int, Reason]] = {table: {} for table in KINDS}
        self._rows: list[tuple[Any, ...]] = []
        self.notes = dict(notes or {})  # What a stage tells later ones besides the tables.

    @property
    def tables(self) -> Tables:
        return {table: getattr(self, table) for table in KINDS}

    @property
    def rejects(self) -> pd.DataFrame:
        """Their index is that of each record in its own table."""
        return pd.DataFrame(self._rows, columns=["row", *REJECTS.names]).set_index("row")

    @contextmanager
    def without_untagged(self) -> Iterator[None]:
        """Meanwhile `photos` has no untagged row, so these can have no effect on the rest."""
        untagged = is_untagged(self.photos)
        if untagged.any():
            self.untagged = self.photos[untagged]
            self._keep("photos", ~untagged.to_numpy())
        yield
        if untagged.any():
            self._bring_back_untagged()

    def _bring_back_untagged(self) -> None:
        """A column at a time, so that the table is never held twice."""
        self.photos, self.untagged = parts = [self.photos.copy(deep=False), self.untagged.copy(deep=False)]
        index = self.photos.index.append(self.untagged.index)
        order, columns = index.argsort(), {}
        index = index[order]
        for name in self.photos.columns.union(self.untagged.columns, sort=False):
            joined = pd.concat([part.pop(name).to_frame() if name in part else part[[]] for part in parts])
            columns[name] = joined[name].take(order).set_axis(index)
        self.photos = pd.DataFrame(columns, index, copy=False)
        self.untagged = self.photos.iloc[:0].copy()

    def _keep(self, table: str, kept: np.ndarray) -> None:
        # A caller that still has the table keeps all of it.
        setattr(self, table, self.tables[table].copy(deep=False))
        setattr(self, table, moved_rows(self.tables[table], kept))

    def count(self, table: str, reason: Reason) -> int:
        return sum(found is reason for found in self._rejected[table].values())

    def filter(self, table: str, judge: Filter) -> None:
        # Arrow's strings convert several times faster by the column than one by one.
        rows = (row for piece in in_pieces(self.tables[table]) for row in piece.astype(object).itertuples())
        judged = ((row.Index, judge(row)) for row in rows)
        self.reject(table, {index: rejection for index, rejection in judged if rejection})

    def reject_where(self, table: str, mask: pd.Series, reason: Reason, detail: str = "") -> None:
        self.reject(table, dict.fromkeys(mask.index[mask], Rejection(reason, detail)))

    def reject(self, table: str, rejections: Mapping[int, Rejection]) -> None:
        """Remove rows by index, with whatever belongs to them."""
        gone = self._record(table, rejections)
        self._keep(table, ~self.tables[table].index.isin(gone))
        if gone and table == "restaurants":
            self._reject_orphans("restaurant_id", self.restaurants, Reason.RESTAURANT_REJECTED)
        if gone and table == "dishes":
            self._reject_orphans("dish_id", self.dishes, Reason.DISH_REJECTED)

    def set_aside(self, rejections: Mapping[int, Rejection]) -> None:
        """Reject dishes from the splits only: they stay on their menus."""
        self.dishes.loc[self._record("dishes", rejections), "split"] = REFERENCE

    def merge_dishes(self, into: Mapping[str, str], reason: Reason) -> None:
        """Give each dish's photos and menu entries to the dish that it maps to, and reject it."""
        into = {dish: target for dish, target in into.items() if dish != target}
        names = self.dishes.set_index("dish_id")[["name", "name_key"]]
        for frame in (self.photos, self.menus):
            frame["dish_id"] = mapped(frame["dish_id"], into)
        for frame in (self.photos, self.untagged):
            if "matched_dish_id" in frame:
                frame["matched_dish_id"] = mapped(frame["matched_dish_id"], into)
        for column, own in (("dish_name", "name"), ("name_key", "name_key")):
            self.photos[column] = looked_up(self.photos["dish_id"], names[own]).fillna(self.photos[column])
        if "known_as" in self.dishes:
            # A pin under a merged dish's id still holds.
            former = self.dishes.set_index("dish_id")["known_as"].dropna().to_dict()
            for dish, target in sorted(into.items()):
                former[target] = join_ids(
                    [*split_ids(former.get(target)), dish, *split_ids(former.get(dish))]
                )
            self.dishes["known_as"] = self.dishes["dish_id"].map(former).astype("str")
        merged = self.dishes["dish_id"][self.dishes["dish_id"].isin(list(into))]
        self.reject(
            "dishes", {i: Rejection(reason, names.at[into[dish], "name"]) for i, dish in merged.items()}
        )

    def rename_dishes(self, ids: Mapping[str, str]) -> None:
        for frame in (self.dishes, self.photos, self.menus):
            frame["dish_id"] = mapped(frame["dish_id"], ids)

    def _reject_orphans(self, column: str, owners: pd.DataFrame, reason: Reason) -> None:
        for table in ("photos", "menus", "dishes"):
            ids = self.tables[table][column]
            self.reject_where(table, ids.notna() & ~are_among(ids, owners[column]), reason)

    def _record(self, table: str, rejections: Mapping[int, Rejection]) -> list[int]:
        columns = [ID_COLUMNS[table], SOURCE_COLUMNS[table], "decision"]
        rows = self.tables[table].reindex(columns=columns).loc[list(rejections)]
        recorded = []
        for index, record_id, source, decision in rows.astype(object).itertuples():
            reason = Reason(rejections[index].reason)
            if (decision == "keep" and reason.overridable) or (
                decision == "move" and reason in ABOUT_THE_LABEL
            ):
                continue
            recorded.append(index)
            self._rejected[table][index] = reason
            self._rows.append(
                (index, KINDS[table], record_id, source, self.stage, reason.value, rejections[index].detail)
            )
        return recorded

    def _in_play(self, table: str) -> pd.Index:
        frame = self.tables[table]
        set_aside = table == "dishes" and "split" in frame
        return frame.index[frame["split"] != REFERENCE] if set_aside else frame.index

    def account(self) -> dict[str, Any]:
        """Counts by kind and reason, once it is certain that each record was either kept or rejected."""
        counts = {}
        for table, kind in KINDS.items():
            entered, kept, rejected = self._entered[table], self._in_play(table), self._rejected[table]
            left = np.concatenate([kept.to_numpy(np.int64), np.fromiter(rejected, np.int64)])
            if not np.array_equal(np.sort(left), entered):
                raise AccountingError(
                    f"{self.stage}: {len(entered)} {table} entered, "
                    f"but {len(kept)} were kept and {len(rejected)} rejected"
                )
            by_reason = dict(sorted(Counter(reason.value for reason in rejected.values()).items()))
            counts[kind] = {"entered": len(entered), "kept": len(kept), "rejected": by_reason}
        return counts


def is_untagged(photos: pd.DataFrame) -> pd.Series:
    """A web photo has no dish either, but it has a name and no restaurant."""
    return photos["dish_id"].isna() & photos["restaurant_id"].notna()


def mapped(values: pd.Series, changes: Mapping[str, str]) -> pd.Series:
    return looked_up(values, changes).fillna(values)
