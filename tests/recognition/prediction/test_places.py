from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.decoding import UnreadablePhotoError
from menuset.errors import UserError
from recognition import Recognizer
from recognition.encoder import cpu_encoder
from recognition.food import FOOD, prompt_vectors
from recognition.prediction.places import dish_log_weights
from tests.drawn_menus import DISHES, menu_page, pdf
from tests.helpers import HERE
from tests.recognition.geotags import geotag, tagged
from tests.recognition.releases import write_dataset

pytestmark = pytest.mark.usefixtures("few_general_names")

RESTAURANTS = [
    ("a", "Café Đông", 0, ["Soup", "Pizza"]),
    ("b", "Joe's Diner", 30, ["Soup", "Sushi"]),
    ("c", "Joe's Diner", 5000, ["Tacos"]),
    ("d", "Café Nowhere", None, ["Sushi"]),
    ("e", "Closed", 10, []),
]


def north(metres):
    return 50 + metres / 111_195, 8


def vector(name):
    return prompt_vectors(cpu_encoder())[FOOD.index(name)]


@pytest.fixture
def recognizer(workspace, monkeypatch):
    menus = {key: names for key, _, _, names in RESTAURANTS}
    write_dataset(menus, {name: vector(name) for name in ("soup", "pizza", "sushi", "tacos")}, [])
    rows = [(key, name, *((None, None) if m is None else north(m)), None) for key, name, m, _ in RESTAURANTS]
    columns = ["restaurant_id", "name", "latitude", "longitude", "address"]
    pd.DataFrame(rows, columns=columns).to_parquet(HERE.release / "restaurants.parquet")
    monkeypatch.chdir("..")
    return Recognizer(workspace)


def best(recognizer, name, **options):
    return recognizer.predict_embedded(None, vector(name), **options).ranking[0].dish_id


def test_distance_decides_a_shared_dish_and_the_picture_overrules_it(recognizer):
    cases = [("soup", 5), ("soup", 25), ("sushi", 0), ("pizza", 200)] * 3
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda case: best(recognizer, case[0], at=north(case[1])), cases))
    assert found == ["a/Soup", "b/Soup", "b/Sushi", "a/Pizza"] * 3


@pytest.mark.parametrize(
    ("gps", "scope", "places", "note"),
    [
        (geotag(north(10)), "nearby", "ab", ""),
        (geotag(north(-3000)), "all", "abcd", "3.0 km away"),
        ({}, "all", "abcd", "no GPS"),
    ],
)
def test_the_photos_gps_sets_the_scope_and_scores_sum_to_one(recognizer, gps, scope, places, note):
    found = recognizer.predict_embedded(tagged(gps), vector("soup"), top=None)
    assert (found.scope, found.answer) == (scope, "dish") and note in (found.note or "")
    assert {guess.restaurant_id for guess in found.ranking} == set(places)
    total = sum(guess.score for guess in found.ranking) + found.not_food + found.not_on_menu
    assert total == pytest.approx(1, abs=1e-4)


def test_what_is_not_food_is_no_dish(recognizer):
    found = recognizer.predict_embedded(None, prompt_vectors(cpu_encoder())[len(FOOD)])
    assert found.answer == "not_food" and found.ranking[0].score < 0.1


@given(st.lists(st.tuples(st.floats(1e-6, 1), st.integers(1, 300)), min_size=1, max_size=6))
def test_a_restaurants_prior_does_not_depend_on_its_menus_length(restaurants):
    weights = pd.Series([weight for weight, _ in restaurants])
    ids = pd.Series(weights.index.repeat([length for _, length in restaurants]))
    totals = np.bincount(ids, np.exp(dish_log_weights(weights, ids)))
    assert totals / totals.sum() == pytest.approx((weights / weights.sum()).to_numpy())


@pytest.mark.parametrize(
    ("name", "at", "expected"),
    [("CAFE DONG", None, "a"), ("đông", None, "a"), ("c", None, "c"), ("joes", north(4900), "c")],
)
def test_a_restaurant_is_found_as_people_type_it(recognizer, name, at, expected):
    assert best(recognizer, "soup", restaurant=name, at=at).startswith(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"restaurant": "joe’s diner"}, r"several.*\(b\).*\(c\)"),
        ({"restaurant": "cafe", "at": north(0)}, "several.*Nowhere"),
        ({"restaurant": "Jose Diner"}, "closest are Joe's"),
        ({"restaurant": "Closed"}, "no restaurant with a menu"),
        ({"restaurant": ""}, "no restaurant with a menu"),
        ({"restaurant": "a", "menu": ["Soup"]}, "not both"),
        ({"menu": []}, "names no dishes"),
        ({"menu": "menu.txt"}, "not one string"),
        ({"at": (151, -33)}, "not a point"),
        ({"top": 0}, "at least 1"),
    ],
)
def test_a_mistake_is_named(recognizer, options, message):
    with pytest.raises(UserError, match=message):
        best(recognizer, "soup", **options)


def test_a_menu_can_be_a_file(recognizer, tmp_path):
    (tmp_path / "menu.pdf").write_bytes(pdf(menu_page()))
    prediction = recognizer.predict_embedded(None, vector("soup"), menu=tmp_path / "menu.pdf")
    assert {candidate.dish for candidate in prediction.ranking} == set(DISHES)


def test_a_missing_file_is_unreadable(recognizer):
    with pytest.raises(UnreadablePhotoError, match="No such file"):
        recognizer.predict("gone.jpg")


def test_the_version_follows_the_release(recognizer, workspace):
    assert (before := recognizer.version) == Recognizer(workspace).version
    path = workspace / HERE.release / "restaurants.parquet"
    pd.read_parquet(path).assign(latitude=1.0).to_parquet(path)
    assert Recognizer(workspace).version != before


def test_a_general_name_comes_with_nothing_near_and_not_where_a_dish_fits(recognizer):
    assert recognizer.predict_embedded(None, vector("pizza"), at=north(0)).general is None
    assert recognizer.predict_embedded(None, vector("ice cream"), at=north(-3000)).general.name == "ice cream"
