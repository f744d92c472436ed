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
    """For a release's restaurants. `items_of` gives the dishes of some, or of all for None."""

    def __init__(
        self, model: Model, places: RestaurantFinder, items_of: Callable[[frozenset[str] | None], Items]
    ) -> None:
        self.model, self.places, self._items_of = model, places, items_of
        # A thread waits only for one that is working on the very same restaurants.
        kept = LRUCache(PLACES_KEPT_BYTES, lambda candidates: candidates.size)
        self._of_some = cached(kept, condition=Condition())(self._candidates)

    def ranker(self, where: PhotoMetadata, restaurant: str | None) -> AnyRanker:
        scope, weights, note = self._restaurants(where, restaurant)
        candidates = self._of_all if scope == "all" else self._of_some(frozenset(weights.index))
        return Ranker(candidates, scope, weights, note, scope == "all" and where.point is not None)

    @cached_property
    def _of_all(self) -> Candidates:
        return self._candidates(None)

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
        return "all", self.places.all(), f"{reason}, so all dishes are ranked."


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


def place_rankers(
    model: Model,
    encoder: Encoder,
    restaurants: pd.DataFrame,
    dishes: pd.DataFrame,
    items_of: Callable[[frozenset[str] | None], Items],
) -> PlaceRankers | NoPlaces:
    if dishes.empty:
        return NoPlaces(encoder, "no dish in the release")
    return PlaceRankers(model, RestaurantFinder(restaurants, dishes), items_of)
