"""Choosing the few records that the report shows, out of any number."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pandas as pd

from curation.decisions.files import HASH
from curation.reasons import Reason

EXAMPLES = 6
MORE_EXAMPLES = {Reason.DUPLICATE: 18, Reason.AMBIGUOUS: 9, Reason.PLACEHOLDER: 9}
KEPT_PHOTOS = 12
# Menu entries are left out: they go only with their dishes.
NOUNS = {"photo": "photos", "dish": "dishes", "restaurant": "restaurants"}
DESCRIBED_BY = ["photo_id", "dish_name", "raw_name", "source", "width", "height"]
UNREADABLE = (Reason.UNDECODABLE, Reason.TRUNCATED, Reason.TOO_LARGE)


@dataclass(frozen=True)
class Example:
    id: str
    title: str = ""
    source: str = ""
    size: str = ""
    detail: str = ""
    has_picture: bool = False
    keep_line: str = ""
    kept: "Example | None" = None  # The copy that stayed.


@dataclass(frozen=True)
class Rejected:
    """One reason's rejects."""

    reason: Reason
    counts: dict[str, int]  # By kind.
    examples: list[Example] = field(default_factory=list)


def sample(rows: pd.DataFrame, column: str, count: int) -> pd.DataFrame:
    """Rows with distinct values, in hashed order: spread over the data, and the same in every run."""
    rows = rows.drop_duplicates(column)
    return rows.iloc[pd.util.hash_array(rows[column].to_numpy(object)).argsort(kind="stable")[:count]]


class Examples:
    def __init__(self, rejects: pd.DataFrame, rows_of: Callable[[set[str]], pd.DataFrame]) -> None:
        """`rows_of` gives the rows of some photos. The first that fits a reject describes it."""
        self.rejects = rejects[rejects["kind"].isin(list(NOUNS))].fillna("")
        self.rows_of = rows_of
        self.withdrawn = _withdrawn(self.rejects)

    def kept(self, photos: pd.DataFrame) -> list[Example]:
        shown = photos[["photo_id", "name_key"]][~photos["photo_id"].isin(list(self.withdrawn))]
        one_a_name = shown.sort_values("photo_id", kind="stable").drop_duplicates("name_key")
        chosen = photos.loc[sample(one_a_name, "photo_id", KEPT_PHOTOS).index]
        return [_photo(row) for _, row in chosen.iterrows()]

    def untagged(self, photos: pd.DataFrame) -> list[Example]:
        shown = photos[~photos["photo_id"].isin(list(self.withdrawn))]
        return [_photo(row) for _, row in sample(shown, "photo_id", EXAMPLES).iterrows()]

    def rejected(self) -> list[Rejected]:
        counts, chosen = {}, {}
        for reason in Reason:
            rows = self.rejects[self.rejects["reason"] == reason.value]
            if kinds := {kind: part for kind in NOUNS if len(part := rows[rows["kind"] == kind])}:
                each = MORE_EXAMPLES.get(reason, EXAMPLES) // len(kinds)
                counts[reason] = {kind: len(part) for kind, part in kinds.items()}
                chosen[reason] = [row for p in kinds.values() for _, row in sample(p, "id", each).iterrows()]
        # A duplicate's detail is the copy that stayed.
        photos = self.rows_of(
            {row[key] for rows in chosen.values() for row in rows for key in ("id", "detail")}
        )
        return [
            Rejected(reason, counts[reason], [self._example(reason, row, photos) for row in rows])
            for reason, rows in chosen.items()
        ]

    def _example(self, reason: Reason, reject: pd.Series, photos: pd.DataFrame) -> Example:
        if reject["id"] in self.withdrawn:
            return Example(reject["id"], f"A {reject['kind']}, not shown")
        if reject["kind"] == "photo":
            example = self._describe(photos, reject["id"], reject["source"], reject["detail"])
        else:
            example = Example(reject["id"], reject["source"])
        example = replace(
            example,
            has_picture=example.has_picture and reason not in UNREADABLE,
            keep_line=_keep_line(reject["kind"], reject["id"]) if reason.overridable else "",
        )
        if reason is Reason.DUPLICATE:
            return replace(example, kept=self._describe(photos, reject["detail"]))
        if reason in (Reason.MERGED, Reason.VARIANT):
            return replace(example, detail=f"now {reject['detail']}")
        repeats = reject["detail"] in (example.id, example.title)
        return example if repeats else replace(example, detail=reject["detail"])

    def _describe(self, photos: pd.DataFrame, photo_id: str, source: str = "", detail: str = "") -> Example:
        rows = photos[photos["photo_id"] == photo_id]
        if rows.empty or photo_id in self.withdrawn:
            return Example(photo_id, "A photo, not shown")
        # One file can be under several names. The reject's own is the one that its detail leaves out.
        is_rival = rows["dish_name"].isin(detail.removeprefix("also under ").split(", "))
        return _photo(rows.iloc[((rows["source"] == source) & ~is_rival).argmax()])


def _withdrawn(rejects: pd.DataFrame) -> set[str]:
    """The ids of which nothing but the id may be shown."""
    taken = rejects[rejects["reason"] == Reason.TAKEDOWN.value]
    ids = set(taken["id"])
    if (taken["kind"] != "photo").any():
        # A reject does not say whose it was, so all that went with a dish or a restaurant is left out.
        orphans = rejects["reason"].isin([Reason.DISH_REJECTED.value, Reason.RESTAURANT_REJECTED.value])
        ids |= set(rejects["id"][orphans])
    return ids


def _photo(row: pd.Series) -> Example:
    known = row.dropna()
    return Example(
        known["photo_id"],
        title=known.get("dish_name", known.get("raw_name", "Untagged")),
        source=known.get("source", ""),
        size=f"{known['width']:.0f} × {known['height']:.0f}" if known.get("width") else "",
        has_picture=True,
    )


def _keep_line(kind: str, record_id: str) -> str:
    # A user's own id may be a restaurant's too, or look like a formula to a spreadsheet.
    name = record_id if HASH.fullmatch(record_id) else f"{kind}:{record_id}"
    line = io.StringIO()
    csv.writer(line).writerow([name, "keep", ""])
    return line.getvalue().rstrip()
