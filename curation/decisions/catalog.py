"""One version of the dataset, indexed by everything that a decision may call a record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crawler.names import name_key
from curation.decisions.text_index import TextIndex
from menuset.ids import make_id
from menuset.tables import Tables, to_arrow

PHOTO, DISH, RESTAURANT = KINDS = ("photo", "dish", "restaurant")
# How many of a dish's or a restaurant's pictures are remembered, to know it by.
MARKS = 12
LOOKUPS_KEPT = 2_000


class Filing(NamedTuple):
    """A photo under a dish of a restaurant. Whatever has no photo, or no dish, leaves those empty."""

    restaurant_id: str
    restaurant_name: str  # This and the dish's are hashes of the name's key.
    dish_id: str
    dish_name: str
    photo_id: str
    source: str

    @property
    def is_untagged(self) -> bool:
        return bool(self.photo_id and self.restaurant_id and not self.dish_id)

    def id_of(self, kind: str) -> str:
        return getattr(self, f"{kind}_id")

    def name_of(self, kind: str) -> str:
        return getattr(self, f"{kind}_name")


FILINGS = pa.schema(dict.fromkeys(Filing._fields, pa.large_string()))


@dataclass(frozen=True)
class Subject:
    """What a decision is about, with what it takes to find it again under another id."""

    kind: str
    id: str
    name: str = ""
    marks: tuple[
        str, ...
    ] = ()  # Some of its pictures. For a restaurant with none, some of its dishes' names.
    size: int = 0  # How many it has in all.
    others: tuple[str, ...] = ()  # The ids and names of others that have those marks too, and so are not it.
    owner: "Subject | None" = None  # A dish's restaurant, or the one dish under which a photo is meant.


def filings_of(tables: Tables) -> pd.DataFrame:
    restaurants, dishes = tables["restaurants"], tables["dishes"]
    names = restaurants["name"].map(name_key, na_action="ignore")
    rows = restaurants[["restaurant_id"]].assign(restaurant_name=_hashes(names))
    # The long columns join last, so that each is copied once.
    photos = tables["photos"][["restaurant_id", "dish_id"]].assign(at=range(len(tables["photos"])))
    is_filed = photos["dish_id"].notna()
    unfiled = photos[~is_filed].merge(rows, "left", on="restaurant_id")
    rows = rows.merge(
        dishes[["restaurant_id", "dish_id"]].assign(dish_name=_hashes(dishes["name_key"])), "left"
    )
    filed = photos[is_filed].drop(columns="restaurant_id")
    rows = pd.concat([rows.merge(filed, "left", on="dish_id"), unfiled])
    at = rows.pop("at").fillna(-1).to_numpy("int64")
    rows = rows.astype("str").fillna("")
    for column in ("photo_id", "source"):
        rows[column] = tables["photos"][column].astype("str").array.take(at, allow_fill=True).fillna("")
    return rows[list(Filing._fields)]


def _hashes(keys: pd.Series) -> pd.Series:
    return keys.map({key: make_id(key) for key in keys.dropna().unique()}).astype("str")


def join_ids(ids: Iterable[str]) -> str | None:
    """A `known_as` cell. The user's own ids may hold spaces."""
    return " ".join(dict.fromkeys(each.replace(" ", "%20") for each in ids if each)) or None


def split_ids(cell: object) -> list[str]:
    return [each.replace("%20", " ") for each in cell.split()] if isinstance(cell, str) else []


class Catalog:
    def __init__(self, filings: pd.DataFrame, tables: Tables | None = None) -> None:
        self._rows = to_arrow(filings, FILINGS).combine_chunks()
        self.tables = tables and {name: tables[name] for name in ("restaurants", "dishes")}
        self._indexes: dict[str, TextIndex] = {}
        self.where = lru_cache(LOOKUPS_KEPT)(self._where)
        self._subjects: dict[tuple[str, str], list[Subject]] = {}

    @classmethod
    def of(cls, tables: Tables) -> "Catalog":
        return cls(filings_of(tables), tables)

    def _where(self, column: str, value: str) -> list[Filing]:
        if column not in self._indexes:
            self._indexes[column] = TextIndex(self._rows[column])
        return self._at(self._indexes[column].positions(value)) if value else []

    def _at(self, positions: list[int]) -> list[Filing]:
        return [Filing(*row.values()) for row in self._rows.take(positions).to_pylist()] if positions else []

    def under(self, kind: str, record_id: str) -> list[Filing]:
        return self.where(f"{kind}_id", record_id)

    def pictures(self, kind: str, record_id: str) -> set[str]:
        return {filing.photo_id for filing in self.under(kind, record_id)} - {""}

    def with_mark(self, mark: str) -> list[Filing]:
        return self.where("dish_name" if mark.startswith("x") else "photo_id", mark)

    def formerly(self, kind: str, former_id: str) -> list[str]:
        """The ids of the records that once had this one."""
        return self._former_ids.get((kind, former_id), [])

    def known_as(self, kind: str, record_id: str) -> list[str]:
        return self._known_as.get((kind, record_id), [])

    @cached_property
    def _known_as(self) -> dict[tuple[str, str], list[str]]:
        found = {}
        for kind, table in ((DISH, "dishes"), (RESTAURANT, "restaurants")) if self.tables else ():
            assert self.tables
            for record_id, cell in self.tables[table][[f"{kind}_id", "known_as"]].dropna().to_numpy():
                found[kind, record_id] = split_ids(cell)
        return found

    @cached_property
    def _former_ids(self) -> dict[tuple[str, str], list[str]]:
        found = defaultdict(list)
        for (kind, record_id), ids in self._known_as.items():
            for former in ids:
                found[kind, former].append(record_id)
        return found

    def by_source(self, source: str) -> list[Filing]:
        """A published URL may have lost some of its parameters."""
        if (exact := self.where("source", source)) or "://" not in source:
            return exact
        address, parameters = _url_parts(source)
        alike = self._at(self._by_address.positions(address))
        return [
            filing
            for filing in alike
            if "://" in filing.source and parameters <= _url_parts(filing.source)[1]
        ]

    @cached_property
    def _by_address(self) -> TextIndex:
        return TextIndex(pc.replace_substring_regex(self._rows["source"], "(?s)[#?;].*", ""))

    def subjects(self, kind: str, record_id: str) -> list[Subject]:
        """Where several versions are listed together, one id can have stood for several things."""
        if (kind, record_id) not in self._subjects:
            self._subjects[kind, record_id] = list(self._described(kind, record_id))
        return self._subjects[kind, record_id]

    def _described(self, kind: str, record_id: str) -> Iterator[Subject]:
        versions = defaultdict(list)
        for filing in self.under(kind, record_id):
            versions[filing[: 4 if kind == DISH else 2]].append(filing)
        for first, *others in versions.values():
            marks = {filing.photo_id for filing in (first, *others)} - {""}
            owner = None
            if kind == DISH:
                owners = self.subjects(RESTAURANT, first.restaurant_id)
                owner = next(each for each in owners if each.name == first.restaurant_name)
            elif not marks:
                marks = {filing.dish_name for filing in (first, *others)} - {""}
            some = tuple(sorted(marks)[:MARKS])
            sharing = defaultdict(set)
            for mark in some:
                for filing in self.with_mark(mark):
                    sharing[filing.id_of(kind)].add(mark)
            alike = {key for key, found in sharing.items() if 2 * len(found) >= len(some)} - {record_id, ""}
            name = first.name_of(kind)
            alike |= {self.under(kind, other)[0].name_of(kind) for other in alike} - {name, ""}
            yield Subject(kind, record_id, name, some, len(marks), tuple(sorted(alike)), owner)


def _url_parts(url: str) -> tuple[str, set[str]]:
    address, _, query = url.partition("#")[0].partition("?")
    return address.partition(";")[0], set(query.split("&")) - {""}
