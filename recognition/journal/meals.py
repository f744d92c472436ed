"""Grouping photos into meals, and naming each meal's restaurant and dishes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from crawler.names import name_key
from crawler.regions.geo import Point, distance_m
from recognition.journal.camera_roll import Shot
from recognition.prediction.answers import GeneralName, Guess, Prediction

# Courses can be an hour apart, and GPS indoors is often a hundred metres off.
MEAL_GAP = timedelta(minutes=90)
MEAL_RADIUS_M = 200
# A dish of a restaurant that is nowhere near is kept only if it is this likely, or beats the general name.
SURE = 0.5


@dataclass(frozen=True)
class Course:
    shot: Shot
    dish: str
    confidence: float
    on_menu: bool  # If not, `dish` is a general name.
    section: str | None = None
    dish_id: str | int | None = None


@dataclass(frozen=True)
class Meal:
    restaurant: str | None
    courses: list[Course]


def group_meals(shots: list[Shot]) -> list[list[Shot]]:
    meals: list[list[Shot]] = []
    for shot in sorted((s for s in shots if s.is_timed), key=lambda s: (s.time, s.path)):
        if meals and shot.time - meals[-1][-1].time <= MEAL_GAP and _is_near(shot.point, place_of(meals[-1])):
            meals[-1].append(shot)
        else:
            meals.append([shot])
    meals += [[shot] for shot in shots if not shot.is_timed]
    return sorted(meals, key=lambda meal: (meal[0].time, meal[0].path))


def place_of(shots: list[Shot]) -> Point | None:
    return next((shot.point for shot in shots if shot.point), None)


def _is_near(point: Point | None, other: Point | None) -> bool:
    return not (point and other) or bool(distance_m(*point, *other) <= MEAL_RADIUS_M)


def name_meal(
    shots: list[Shot],
    predict: Callable[[Shot, Point | None], Prediction],
    name_generally: Callable[[Shot], GeneralName],
) -> Meal:
    """All of a meal's photos vote on one restaurant. Without a place, a dish's look names none."""
    predictions = [predict(shot, shot.point or place_of(shots)) for shot in shots]
    votes: defaultdict[tuple[str, str | None], float] = defaultdict(float)
    for prediction in predictions:
        if prediction.scope == "nearby":
            for guess in prediction.ranking:
                votes[guess.restaurant_id or "", guess.restaurant] += guess.score
    restaurant_id, restaurant = max(votes, key=votes.__getitem__, default=(None, None))
    courses = [
        _course(shot, found, restaurant_id, name_generally)
        for shot, found in zip(shots, predictions, strict=True)
    ]
    is_recognised = any(course.on_menu for course in courses)
    return Meal(restaurant if is_recognised else None, courses)


def _course(
    shot: Shot,
    prediction: Prediction,
    restaurant_id: str | None,
    name_generally: Callable[[Shot], GeneralName],
) -> Course:
    there = [guess for guess in prediction.ranking if guess.restaurant_id == restaurant_id]
    scores: defaultdict[str, float] = defaultdict(float)
    likeliest: dict[str, Guess] = {}
    for guess in there or prediction.ranking:
        likeliest.setdefault(key := name_key(guess.dish), guess)
        scores[key] += guess.score
    key = max(scores, key=scores.__getitem__)
    best, score, general = likeliest[key], scores[key], prediction.general
    is_outdone = general and prediction.scope == "all" and score < min(SURE, general.score)
    if prediction.scope == "general" or score < prediction.not_on_menu or is_outdone:
        general = general or name_generally(shot)
        return Course(shot, general.name, general.score, on_menu=False)
    if prediction.scope == "all":  # The look of a dish does not tell whose it is.
        return Course(shot, best.dish, score, True)
    return Course(shot, best.dish, score, True, best.section, best.dish_id)
