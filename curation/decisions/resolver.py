"""The one place where an id, a path or a URL in any decision becomes records of today's tables."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd
import pyarrow as pa

from crawler.store.crawl import all_crawls
from curation.decisions.catalog import DISH, KINDS, PHOTO, Catalog, Filing, Subject
from curation.decisions.files import HASH, PHOTO_ID, normal_id
from curation.decisions.memory import Binding, Memory
from curation.decisions.overrides import CORRECTIONS, Decision
from curation.decisions.pins import PINNED_BY, pins_of
from curation.decisions.published import read_published, tables_of
from curation.decisions.text_index import TextIndex
from curation.decisions.tracing import trace
from curation.release.reader import Release
from menuset.errors import UserError
from menuset.tables import Tables
from menuset.workspace import Workspace


class AmbiguousIdError(UserError):
    pass


@dataclass
class Found:
    kind: str
    ids: list[str]  # Empty if it is no longer in the data.
    filings: list[Filing] = field(default_factory=list)  # For a photo, the places where it is meant.
    binding: Binding = field(default_factory=Binding)


class Resolver:
    """An id is first read as its writer saw it, in a release or in the data. From then on it is traced."""

    def __init__(self, workspace: Workspace, tables: Tables, memory: Memory) -> None:
        self.workspace, self.tables, self.memory = workspace, tables, memory
        self.used: set[str] = set()

    @cached_property
    def current(self) -> Catalog:
        return Catalog.of(self.tables)

    @cached_property
    def last_release(self) -> Release | None:
        try:
            release = Release(self.workspace.release, PINNED_BY)
            self._released = Catalog.of(tables_of(release))
        except (UserError, OSError, ValueError, LookupError, pa.ArrowException):
            return None  # There is none, or this very run is to replace a damaged one.
        return release

    @cached_property
    def shown(self) -> list[Catalog]:
        """What the user may have looked at: the last release, and all that was published."""
        released = [self._released] if self.last_release else []
        return [*released, Catalog(read_published(self.workspace))]

    def resolve(
        self, key: str, name: str, kinds: Collection[str] = KINDS, in_any_version: bool = False
    ) -> Found | None:
        """Nothing if it has never matched. What the name means is remembered under `key`."""
        self.used.add(key)
        binding = self.memory.bindings.get(key) or self._bind(name, kinds, in_any_version)
        if not binding:
            return None
        self.memory.bindings[key] = binding
        kind = binding.subjects[0].kind
        if kind == PHOTO:
            filings = self._filings(binding, name)
            return Found(kind, sorted({filing.photo_id for filing in filings}), filings, binding)
        binding.subjects = list(dict.fromkeys(new for old in binding.subjects for new in self._today(old)))
        ids = {record_id for subject in binding.subjects for record_id in trace(subject, self.current)}
        return Found(kind, sorted(ids), binding=binding)

    def look_up_again(self, key: str, decision: Decision, kinds: Collection[str]) -> None:
        """A row that is repeated, or has another `to`, is about what its id has come to mean since."""
        name, action, binding = decision.id, decision.action, self.memory.bindings.get(key)
        if not binding or (decision.rows <= binding.rows and binding.to in (None, decision.to)):
            return
        new = self._bind(name, kinds, in_any_version=action == "takedown")
        if new and action in CORRECTIONS:  # Of two corrections, the later holds.
            self.memory.bindings[key] = new
            self.memory.bindings.pop(f"{key} to {decision.to}", None)
        elif new:
            if (kind := new.subjects[0].kind) != binding.subjects[0].kind:
                raise AmbiguousIdError(f"an earlier {action} of {name} was no {kind}'s; write {kind}:{name}")
            binding.subjects += new.subjects
            binding.pictures |= new.pictures

    def resolve_as(self, key: str, subjects: list[Subject]) -> Found | None:
        """For what its decision names in another way than by an id."""
        self.memory.bindings[key] = Binding(subjects)
        return self.resolve(key, "")

    def released_in(self, split: str, kind: str, record_id: str) -> set[str]:
        """The pictures that the last release has under an id, in one split."""
        if not self.last_release:
            return set()
        index, splits = self._released_splits
        pictures = self.shown[0].pictures(kind, record_id)
        return {photo for photo in pictures if any(splits.iat[at] == split for at in index.positions(photo))}

    @cached_property
    def _released_splits(self) -> tuple[TextIndex, pd.Series]:
        assert self.last_release
        pins = pins_of(self.last_release)
        return TextIndex(pa.array(pins.index, pa.large_string())), pins.reset_index(drop=True)

    def _today(self, subject: Subject) -> list[Subject]:
        ids = trace(subject, self.current)
        return [new for record_id in ids for new in self.current.subjects(subject.kind, record_id)] or [
            subject
        ]

    def _filings(self, binding: Binding, name: str) -> list[Filing]:
        filings, subjects = [], []
        for subject in binding.subjects:
            places = self.current.under(PHOTO, subject.id)
            for owner in self._today(subject.owner) if subject.owner else [None]:
                filings += [place for place in places if not owner or _may_be_under(place, owner)]
                subjects.append(replace(subject, owner=owner))
        binding.subjects = list(dict.fromkeys(subjects))
        # A path is that very file while it shows the picture, and whatever took its place once that is gone.
        at_source, pictures = self.current.where("source", name), {subject.id for subject in subjects}
        return [place for place in at_source if place.photo_id in pictures] or filings or at_source

    def _bind(self, name: str, kinds: Collection[str], in_any_version: bool) -> Binding | None:
        *released, published = self.shown
        searches = [
            ([*released, self.current], False),
            ([published], False),
            ([self.current, *released], True),
        ]
        if in_any_version:
            searches[:2] = [([*released, self.current, published], False)]
        for catalogs, by_former_id in searches:
            hits = [
                (each, subject) for each in catalogs for subject in _named(each, name, kinds, by_former_id)
            ]
            if hits:
                if len({subject.kind for _, subject in hits}) > 1 or not self._are_one(name, hits):
                    raise AmbiguousIdError(self._choices(name, hits))
                return _binding(hits, self.current, with_variants=in_any_version)
        photo = PHOTO_ID.fullmatch(name)
        if (
            photo
            and PHOTO in kinds
            and any(any(crawl.places_of([photo[1].lower()])) for crawl in all_crawls(self.workspace))
        ):
            return Binding([Subject(PHOTO, photo[1].lower())])
        return None

    def _are_one(self, name: str, hits: list[tuple[Catalog, Subject]]) -> bool:
        if hits[0][1].kind == PHOTO:
            # A file may have been replaced since a version, but within one it is one photo.
            recent = {(id(catalog), subject.id) for catalog, subject in hits if catalog.tables}
            return len(recent) == len({catalog for catalog, _ in recent})
        if HASH.fullmatch(name.rpartition(":")[2]):
            return True
        traced = [(subject, set(trace(subject, self.current))) for _, subject in hits]
        first, ids = traced[0]
        return all(ids & others if ids and others else _are_alike(first, other) for other, others in traced)

    def _choices(self, name: str, hits: list[tuple[Catalog, Subject]]) -> str:
        """Names that each mean one of the things."""
        choices = set()
        for _, subject in hits:
            if subject.kind == PHOTO:
                choices.add(subject.id)
                continue
            for record_id in trace(subject, self.current) or [subject.id]:
                lasting = filter(HASH.fullmatch, self.current.known_as(subject.kind, record_id))
                is_clear = len({each.kind for _, each in hits}) > 1 or record_id != name.rpartition(":")[2]
                choices.add(f"{subject.kind}:{record_id if is_clear else next(lasting, record_id)}")
        return f"{name} matches more than one thing; write {' or '.join(sorted(choices)[:6])}"


def _may_be_under(place: Filing, dish: Subject) -> bool:
    """A chain's branches have a photo under dishes of one name. An untagged one gets its dish by a move."""
    if place.is_untagged:
        return bool(dish.owner and dish.owner.id == place.restaurant_id)
    return place.dish_name == dish.name


def _are_alike(one: Subject, other: Subject) -> bool:
    """For when one of them is no longer in the data."""
    owners = {subject.owner and subject.owner.id for subject in (one, other)}
    return (one.name == other.name and len(owners) == 1) or not set(one.marks).isdisjoint(other.marks)


def _named(
    catalog: Catalog, name: str, kinds: Collection[str], by_former_id: bool = False
) -> Iterator[Subject]:
    prefix, _, rest = name.partition(":")
    for kind in set(kinds) - {PHOTO}:
        record_id = normal_id(rest) if prefix.lower() == kind else name
        for each in catalog.formerly(kind, record_id) if by_former_id else [record_id]:
            yield from catalog.subjects(kind, each)
    if PHOTO not in kinds:
        return
    if not by_former_id:
        yield from _photos(catalog, name)
    for at in re.finditer("@", name):
        for dish in _named(catalog, normal_id(name[at.end() :]), [DISH], by_former_id):
            pictures = {photo.id for photo in _photos(catalog, name[: at.start()])}
            yield from (
                Subject(PHOTO, each, owner=dish) for each in pictures & catalog.pictures(DISH, dish.id)
            )


def _photos(catalog: Catalog, name: str) -> Iterator[Subject]:
    photo = PHOTO_ID.fullmatch(name)
    filings = (photo and catalog.under(PHOTO, photo[1].lower())) or catalog.by_source(name.replace("\\", "/"))
    for photo_id in sorted({filing.photo_id for filing in filings}):
        meant = {filing.dish_id for filing in filings if filing.photo_id == photo_id}
        if meant == {filing.dish_id for filing in catalog.under(PHOTO, photo_id)} or "" in meant:
            yield Subject(PHOTO, photo_id)
        else:  # A path names a file under one dish, and not the same bytes elsewhere.
            owners = (dish for dish_id in sorted(meant) for dish in catalog.subjects(DISH, dish_id))
            yield from (Subject(PHOTO, photo_id, owner=dish) for dish in owners)


def _binding(hits: list[tuple[Catalog, Subject]], current: Catalog, with_variants: bool) -> Binding:
    subjects = [subject for _, subject in hits]
    # A release no longer shows the rivals of a photo that the data has under several dishes.
    if any(subject.kind == PHOTO and subject.owner for subject in subjects):
        subjects = [subject for subject in subjects if subject.owner]
    if not with_variants:
        return Binding(list(dict.fromkeys(subjects)))
    pictures = {picture for catalog, each in hits for picture in catalog.pictures(each.kind, each.id)}
    for catalog, subject in hits:
        if subject.kind == DISH and catalog is not current:
            merged = filter(HASH.fullmatch, catalog.known_as(DISH, subject.id))
            subjects += [variant for dish_id in merged for variant in current.subjects(DISH, dish_id)]
    return Binding(list(dict.fromkeys(subjects)), pictures)
