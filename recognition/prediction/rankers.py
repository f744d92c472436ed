"""What a photo is ranked against: a typed menu, or the dishes of the restaurants that it may come from."""

from collections.abc import Callable
from functools import cached_property
from threading import Condition

import pandas as pd
from cachetools import LRUCache, cached

from crawler.names import name_key
from menuset.errors import UserError
from recognition.data.dataset import Items
from recognition.encoder.base import Encoder
from recognition.models.base import Model
from recognition.prediction.answers import Scope
from recognition.prediction.candidates import AnyRanker, Candidates, Ranker
from recognition.prediction.general_names import GeneralRanker
from recognition.prediction.metadata import PhotoMetadata
from recognition.prediction.places import RestaurantFinder
from recognition.prediction.typed_menu import Dish

PLACES_KEPT_BYTES = 128 << 20


def typed_rows(menu: tuple[Dish, ...]) -> pd.DataFrame:
    """Without the caller's ids, which a model would take for a release's."""
    return pd.DataFrame(
        [(dish.name, name_key(dish.name), dish.description, dish.section) for dish in menu],
        columns=["name", "name_key", "description", "section"],
    )


def typed_ranker(model: Model, menu: tuple[Dish, ...], items: Items) -> Ranker:
    """`items` are those of the menu's `typed_rows`."""
    ids = pd.Series([dish.dish_id for dish in menu], dtype=object)
    dishes = items.rows[["name"]].assign(restaurant=None, restaurant_id=None, dish_id=ids)
    return Ranker(Candidates.of(model, dishes, items), "menu")


class PlaceRankers:
    """For a release's restaurants. `items_of` gives the dishes of some, or of all for None.

    `default` holds those that are ranked for a photo that cannot be placed, likewise.
    """

    def __init__(
        self,
        model: Model,
        encoder: Encoder,
        places: RestaurantFinder,
        items_of: Callable[[frozenset[str] | None], Items],
        default: frozenset[str] | None,
    ) -> None:
        self.model, self.encoder, self.places = model, encoder, places
        self._items_of, self._default = items_of, default
        # A thread waits only for one that is working on the very same restaurants.
        kept: LRUCache[object, Candidates] = LRUCache(PLACES_KEPT_BYTES, lambda candidates: candidates.size)
        self._of_some = cached(kept, condition=Condition())(self._candidates)

    def ranker(self, where: PhotoMetadata, restaurant: str | None) -> AnyRanker:
        scope, weights, note = self._restaurants(where, restaurant)
        if scope == "general":
            return GeneralRanker(self.encoder, note)
        if scope != "all":
            return Ranker(self._of_some(frozenset(weights.index)), scope, weights, note)
        return Ranker(
            self._of_all, scope, weights, note, where.point is not None or self._default is not None
        )

    def located(self, where: PhotoMetadata, restaurant: str | None) -> frozenset[str]:
        """The restaurants that are named or near."""
        scope, weights, _ = self._restaurants(where, restaurant)
        return frozenset(() if scope == "all" else weights.index)

    @cached_property
    def _of_all(self) -> Candidates:
        return self._candidates(self._default)

    def _candidates(self, restaurant_ids: frozenset[str] | None) -> Candidates:
        items = self._items_of(restaurant_ids)
        dishes = items.rows[["name", "restaurant_id", "dish_id"]]
        names = dishes["restaurant_id"].map(self.places.table["name"])
        return Candidates.of(self.model, dishes.assign(restaurant=names), items)

    def _restaurants(self, where: PhotoMetadata, name: str | None) -> tuple[Scope, pd.Series, str | None]:
        if name is not None:
            return "restaurant", self.places.named(name, where.point, where.accuracy_m), None
        if where.point is None:
            reason = "The photo has no GPS position"
        elif len(weights := self.places.near(where.point, where.accuracy_m)):
            return "nearby", weights, None
        else:
            reason = self.places.why_none_near(where.point)
        weights = self.places.all()
        if self._default is None:
            return "all", weights, f"{reason}, so all dishes are ranked."
        advice = f"Give a position or a restaurant to rank any of the {len(weights):,} menus."
        if not self._default:
            return "general", weights[:0], f"{reason}, so these are general names. {advice}"
        note = f"{reason}, so only the menus that have photos are ranked. {advice}"
        return "all", weights, note


class NoPlaces:
    """Stands in for `PlaceRankers` where there are no dishes. `why` follows "there is"."""

    def __init__(self, encoder: Encoder, why: str) -> None:
        self.encoder, self.why = encoder, why

    def ranker(self, where: PhotoMetadata, restaurant: str | None) -> AnyRanker:
        if restaurant is not None:
            raise UserError(
                f"there is {self.why} to find a restaurant by; give --menu FILE or --release PATH"
            )
        return GeneralRanker(self.encoder, f"There is no menu and {self.why}, so these are general names.")

    def located(self, where: PhotoMetadata, restaurant: str | None) -> frozenset[str]:
        return frozenset()


def place_rankers(
    model: Model,
    encoder: Encoder,
    restaurants: pd.DataFrame,
    dishes: pd.DataFrame,
    items_of: Callable[[frozenset[str] | None], Items],
    default: frozenset[str] | None,
) -> PlaceRankers | NoPlaces:
    if dishes.empty:
        return NoPlaces(encoder, "no dish in the release")
    return PlaceRankers(model, encoder, RestaurantFinder(restaurants, dishes), items_of, default)
