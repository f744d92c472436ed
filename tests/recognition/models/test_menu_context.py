"""Menus with one photo a dish, all shot in one style."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from recognition.data.dataset import Items, Photos
from recognition.encoder.base import unit_rows
from recognition.models.default import Default
from recognition.models.menu_context import menu_context

AXES = np.eye(768, dtype=np.float32)
NAMES, STYLE = [f"dish {number}" for number in range(12)], AXES[100]


def photo(number):
    return unit_rows(0.13 * AXES[number] + 0.4 * AXES[200 + number] + STYLE)


def menu(pictured, texts=AXES[:12]):
    rows = pd.DataFrame({"name": NAMES, "name_key": NAMES, "dish_id": NAMES, "restaurant_id": "a"})
    shown = rows.iloc[pictured].assign(origin="restaurant").reset_index(drop=True)
    vectors = np.array([photo(number) for number in pictured]).reshape(-1, 768)
    return Items.of_texts(rows, lambda _: texts, Photos(shown, vectors, lambda _: []))


def logits(items, number):
    return Default().score(photo(number)[None], Default().encode_items(items))[0]


def test_sharing_a_style_does_not_favour_the_dishes_that_have_a_photo():
    items = menu(list(range(9)))
    strangers = replace(items, rows=items.rows.assign(restaurant_id=NAMES))
    lead, strangers_lead = (logits(each, 11)[0] - logits(each, 11)[10] for each in (items, strangers))
    assert abs(lead) < strangers_lead / 2


def test_a_name_that_suits_the_style_stops_winning_every_photo():
    texts = AXES[:12].copy()
    texts[10] = unit_rows(AXES[10] + 0.14 * STYLE)
    assert logits(menu([], texts), 11).argmax() == 10
    assert logits(menu(list(range(9)), texts), 11).argmax() == 11


@pytest.mark.parametrize("count", [1, 2, 3, 300])
def test_equal_texts_and_tiny_or_huge_menus_give_finite_offsets_that_cancel(count):
    looks = unit_rows(np.random.default_rng(count).normal(size=(count, 768))).astype(np.float32)
    vectors, offsets = menu_context(np.tile(AXES[0], (count, 1)), np.zeros(count, int), looks)
    assert np.isfinite(vectors).all() and abs(offsets.sum()) < 1e-4


def test_weights_fitted_on_many_photos_a_dish_do_not_judge_a_menu_without_them():
    strict = Default({"centre": AXES[0], "whitening": AXES, "off_menu": np.array([0.0, 1000.0])})
    for pictured, refuses in (([], False), ([0, 1, 2], False), ([0, 0], True)):
        model = strict.for_menu(items := menu(pictured))
        scores = model.score(photo(5)[None], model.encode_items(items))
        assert (model.off_menu_logit(photo(5)[None], scores)[0] > scores.max()) == refuses
