"""What a prediction says."""

from dataclasses import dataclass
from typing import Literal

Scope = Literal["menu", "restaurant", "nearby", "all", "general"]
Answer = Literal["dish", "not_food", "not_on_menu"]


@dataclass(frozen=True)
class Guess:
    """A dish of a typed menu has no restaurant, and the id that its caller gave it."""

    restaurant: str | None
    dish: str
    score: float
    restaurant_id: str | None = None
    dish_id: str | int | None = None
    section: str | None = None


@dataclass(frozen=True)
class GeneralName:
    """What the food is called anywhere. `score` is its probability among the general names."""

    name: str
    score: float


@dataclass(frozen=True)
class Prediction:
    """The scores of all the candidates, `not_food` and `not_on_menu` sum to one."""

    ranking: list[Guess]
    not_food: float
    not_on_menu: float
    answer: Answer
    scope: Scope
    note: str | None = None
    general: GeneralName | None = None  # Only where no menu fits.


@dataclass(frozen=True)
class Plate:
    box: tuple[int, int, int, int]  # Left, top, right and bottom, in pixels of the upright photo.
    prediction: Prediction


def rounded(share: float) -> float:
    return float(f"{share:.6g}")
