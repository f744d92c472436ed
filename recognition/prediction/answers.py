"""What a prediction says."""

from dataclasses import dataclass
from typing import Literal

Scope = Literal["menu", "restaurant", "nearby", "all"]
Answer = Literal["dish", "not_food", "not_on_menu"]


@dataclass(frozen=True)
class Guess:
    """A dish of a typed menu has no restaurant and no ids."""

    restaurant: str | None
    dish: str
    score: float
    restaurant_id: str | None = None
    dish_id: str | None = None
    section: str | None = None


@dataclass(frozen=True)
class Prediction:
    """The scores of all the candidates, `not_food` and `not_on_menu` sum to one."""

    ranking: list[Guess]
    not_food: float
    not_on_menu: float
    answer: Answer
    scope: Scope
    note: str | None = None


@dataclass(frozen=True)
class Plate:
    box: tuple[int, int, int, int]  # Left, top, right and bottom, in pixels of the upright photo.
    prediction: Prediction
