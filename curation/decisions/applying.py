"""Carrying out the rows of overrides.csv. What needs the pictures compared is left in notes for dedupe."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

import pandas as pd
import pyarrow as pa

from crawler.names import name_key
from curation.decisions import corrections
from curation.decisions.catalog import DISH, KINDS, PHOTO, RESTAURANT, Filing
from curation.decisions.memory import Memory
from curation.decisions.overrides import CORRECTIONS, Decision
from curation.decisions.resolver import AmbiguousIdError, Found, Resolver
from curation.decisions.text_index import TextIndex
from curation.reasons import Reason
from curation.stages.batch import Batch
from menuset.console import say
from menuset.errors import UserError
from menuset.ids import make_id

APPLIES_TO = {"move": (PHOTO,), "rename": (DISH, RESTAURANT), "merge": (DISH, RESTAURANT)}
TABLES = {DISH: "dishes", RESTAURANT: "restaurants"}
MOST_MENTIONED = 5


def apply_decisions(batch: Batch, decisions: Collection[Decision]) -> None:
    memory = Memory.read(batch.workspace)
    plan = Plan(batch, Resolver(batch.workspace, batch.tables, memory))
    for decision in sorted(decisions, key=lambda decision: decision.action != "rename"):
        try:
            plan.add(decision)
        except AmbiguousIdError as error:
            if not decision.is_match:
                raise UserError(f"{decision.where}: {error}") from error
            plan.messages.append(f"{decision.where}: {error}.")
    if decisions:
        plan.carry_out()
    batch.notes["unapplied"] = sorted(plan.unapplied)
    for problem in plan.messages[:MOST_MENTIONED]:
        say(problem)
    if (more := len(plan.messages) - MOST_MENTIONED) > 0:
        say(f"{more:,} more rows cannot be applied.")
    # A takedown's meaning is kept even without its row, which a checkout or a slip may have removed.
    memory.bindings = {
        key: binding
        for key, binding in memory.bindings.items()
        if key in plan.resolver.used or key.startswith(("takedown ", "pin "))
    }
    for key, binding in memory.bindings.items():
        if key.startswith("takedown ") and key not in plan.resolver.used:
            binding.rows = 0
    memory.write(batch.workspace)


class Plan:
    """Every decision is resolved before any is carried out, so their order makes no difference."""

    def __init__(self, batch: Batch, resolver: Resolver) -> None:
        self.batch, self.resolver = batch, resolver
        self.messages: list[str] = []
        self.unapplied: list[str] = []  # Those that stop `publish`.
        self.ids: defaultdict[tuple[str, str], set[str]] = defaultdict(set)  # By action and kind.
        self.rows: defaultdict[str, set[int]] = defaultdict(set)  # Photos' rows, by action.
        self.changes: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        self.moves: dict[int, str] = {}
        self.matches: dict[int, str] = {}
        self.merged_by: dict[str, Decision] = {}
        self.takedowns: list[Found] = []
        self._places_of = lru_cache(1)(self._find_places)  # A chain's photo is asked for once a branch.

    def add(self, decision: Decision) -> None:
        action = decision.action
        kinds = APPLIES_TO.get(action, KINDS)
        key = decision.key
        if decision.has_reusable_id:
            self.resolver.look_up_again(key, decision, kinds)
        found = self.resolver.resolve(key, decision.id, kinds, action == "takedown")
        if not found:
            self._cannot(decision, f"no {' or '.join(kinds)} has the id {decision.id}")
            return
        found.binding.rows, found.binding.to = decision.rows, decision.to
        if action == "takedown":
            self.takedowns.append(found)
            self.ids[action, found.kind].update(found.ids)
        elif action == "rename":
            self.changes[action, found.kind] |= dict.fromkeys(found.ids, decision.to)
        elif decision.is_match:
            self._add_match(decision, found)
        elif action in CORRECTIONS:
            self._add_with_target(decision, found)
        elif found.kind == PHOTO:
            self.rows[action].update(row for filing in found.filings for row in self._rows_of(filing))
        else:
            self.ids[action, found.kind].update(found.ids)

    def _cannot(self, decision: Decision, problem: str) -> None:
        self.messages.append(f"{decision.where}: {problem}.")
        if decision.action not in ("keep", "drop") and not decision.is_match:
            self.unapplied.append(f"`{decision.id},{decision.action}`: {problem}")

    def _add_match(self, decision: Decision, found: Found) -> None:
        """A model only gives an untagged photo a dish of its own restaurant, or of a branch's same menu."""
        if not (places := [place for place in found.filings if place.is_untagged]):
            return
        if not (targets := self._targets(decision, DISH, places)):
            self._cannot(decision, f"no dish has the id or the name {decision.to}")
            return
        meant = _meant(places, targets[0])
        own = {place: self._on_own_menu(place, targets[0]) for place in meant}
        own = {place: dish for place, dish in own.items() if dish.restaurant_id == place.restaurant_id}
        if not own:
            self._cannot(decision, f"{decision.to} is another restaurant's dish")
        for place, dish in own.items():
            self.matches |= dict.fromkeys(self._rows_of(place), dish.dish_id)

    def _on_own_menu(self, place: Filing, target: Filing) -> Filing:
        """Each branch of a chain has its own dish of that name."""
        if place.restaurant_id == target.restaurant_id:
            return target
        menu = self.resolver.current.under(RESTAURANT, place.restaurant_id)
        return next((each for each in menu if each.dish_name == target.dish_name), target)

    def _add_with_target(self, decision: Decision, found: Found) -> None:
        kind, current = DISH if found.kind == PHOTO else found.kind, self.resolver.current
        places = found.filings or [current.under(kind, record_id)[0] for record_id in found.ids]
        targets = self._targets(decision, kind, places)
        if places and not targets:
            self._cannot(decision, f"no {kind} has the id or the name {decision.to}")
        for place in _meant(places, targets[0]) if targets else ():
            if kind == RESTAURANT:
                self.changes["merge", kind][place.restaurant_id] = targets[0].restaurant_id
                continue
            target = self._on_own_menu(place, targets[0])
            if found.kind == DISH:
                self.changes["merge", kind][place.dish_id] = target.dish_id
                self.merged_by[place.dish_id] = decision
            elif place.restaurant_id:
                self.moves |= dict.fromkeys(self._rows_of(place), target.dish_id)
            else:
                self._cannot(decision, "a web photo belongs to a name, and cannot be moved to a dish")

    def _targets(self, decision: Decision, kind: str, places: list[Filing]) -> list[Filing]:
        """`to` is an id, or the name of a dish in the same restaurant."""
        current, key = self.resolver.current, f"{decision.key} to {decision.to}"
        name = make_id(name_key(decision.to))
        renamed = {i for i, new in self.changes["rename", DISH].items() if new == decision.to}
        menus = (each for place in places for each in current.under(RESTAURANT, place.restaurant_id))
        named = [each.dish_id for each in menus if each.dish_name == name or each.dish_id in renamed]
        found = self.resolver.resolve(key, decision.to, [kind])
        if not found and named and kind == DISH:
            found = self.resolver.resolve_as(key, current.subjects(DISH, named[0]))
        return [current.under(kind, record_id)[0] for record_id in found.ids] if found else []

    def _rows_of(self, filing: Filing) -> list[int]:
        return self._places_of(filing.photo_id).get((filing.restaurant_id, filing.dish_id, filing.source), [])

    def _find_places(self, photo_id: str) -> dict[tuple[str, ...], list[int]]:
        rows, (places, index) = defaultdict(list), self._photos
        for row, *place in map(dict.values, places.take(index.positions(photo_id)).to_pylist()):
            rows[tuple(place)].append(row)
        return rows

    @cached_property
    def _photos(self) -> tuple[pa.Table, TextIndex]:
        photos = self.batch.photos
        places = photos[["restaurant_id", "dish_id", "source"]].fillna("").reset_index()
        return pa.Table.from_pandas(places).combine_chunks(), TextIndex(pa.array(photos["photo_id"]))

    def carry_out(self) -> None:
        batch = self.batch
        batch.photos.loc[list(self.rows["keep"]), "decision"] = "keep"
        batch.dishes.loc[self._are(DISH, "keep"), "decision"] = "keep"
        corrections.move_photos(batch, self.moves)
        corrections.note_matches(batch, self.matches)
        corrections.rename(batch, self.changes["rename", DISH], self.changes["rename", RESTAURANT])
        self._merge()
        self._take_down()
        batch.reject_where(
            "photos", _among(batch.photos.index.to_series(), self.rows["drop"]), Reason.DROPPED
        )
        batch.reject_where("restaurants", self._are(RESTAURANT, "drop"), Reason.DROPPED)
        # A dropped dish is still a rival: dropping it does not say that its photos show another.
        rivals = batch.photos[_among(batch.photos["dish_id"], self.ids["drop", DISH])]
        batch.notes["of_dropped_dishes"] = sorted(rivals[["photo_id", "dish_name"]].to_numpy().tolist())
        batch.reject_where("dishes", self._are(DISH, "drop"), Reason.DROPPED)

    def _merge(self) -> None:
        batch, staying = self.batch, {}
        for kind in TABLES:
            leaving = self.ids["drop", kind] | self.ids["takedown", kind]
            staying[kind] = {key: to for key, to in self.changes["merge", kind].items() if key not in leaving}
        dishes = batch.dishes
        newcomers = {*dishes["dish_id"][_among(dishes["restaurant_id"], staying[RESTAURANT])]}
        newcomers |= self.changes["rename", DISH].keys()
        if staying[RESTAURANT]:
            corrections.merge_restaurants(batch, staying[RESTAURANT])
        owners = batch.dishes.set_index("dish_id")["restaurant_id"]
        for dish_id, target in list(staying[DISH].items()):
            if owners[dish_id] != owners[target]:
                problem = f"{dish_id} and {target} are dishes of two restaurants; merge the restaurants"
                self._cannot(self.merged_by[dish_id], problem)
                del staying[DISH][dish_id]
        if newcomers or staying[DISH]:
            leaving = self.ids["drop", DISH] | self.ids["takedown", DISH]
            corrections.merge_dishes(batch, staying[DISH], newcomers - leaving)

    def _take_down(self) -> None:
        """A picture that is taken down goes wherever it is filed."""
        batch, taken = self.batch, set()
        photos = batch.photos
        shown = {}
        for kind in KINDS:
            named = photos[_among(photos[f"{kind}_id"], self.ids["takedown", kind])]
            shown[kind] = named["photo_id"].astype(object).groupby(named[f"{kind}_id"]).agg(list).to_dict()
        for found in self.takedowns:
            found.binding.pictures.update(
                (photo for key in found.ids for photo in shown[found.kind].get(key, ())),
                (subject.id for subject in found.binding.subjects if subject.kind == PHOTO),
            )
            taken |= found.binding.pictures
        under_dishes = photos[_among(photos["dish_id"], self.ids["takedown", DISH])]
        columns = ["restaurant_id", "dish_name", "photo_id"]
        batch.notes["of_taken_dishes"] = sorted(under_dishes[columns].to_numpy().tolist())
        beside = (
            photos[_among(photos["photo_id"], under_dishes["photo_id"])]
            .drop(under_dishes.index)
            .dropna(subset="dish_id")
            .merge(under_dishes[["restaurant_id", "photo_id"]].drop_duplicates())
        )
        batch.notes["beside_taken_dishes"] = sorted(
            beside[["restaurant_id", "dish_id", *columns[1:]]].to_numpy().tolist()
        )
        batch.notes["taken"] = sorted(taken)
        batch.reject_where("photos", _among(photos["photo_id"], taken), Reason.TAKEDOWN)
        for kind, table in TABLES.items():
            batch.reject_where(table, self._are(kind, "takedown"), Reason.TAKEDOWN)

    def _are(self, kind: str, action: str) -> pd.Series:
        return _among(self.batch.tables[TABLES[kind]][f"{kind}_id"], self.ids[action, kind])


def _meant(places: list[Filing], target: Filing) -> list[Filing]:
    """Of the places of one photo, those that a move is about. Another restaurant's untagged one is not."""
    at_home = [place for place in places if place.restaurant_id == target.restaurant_id]
    if at_home and all(place.is_untagged for place in at_home):
        return at_home
    return [place for place in places if not place.is_untagged] or places


def _among(values: pd.Series, wanted: Iterable[object]) -> pd.Series:
    return values.isin(list(wanted))
