import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognition.encoder.base import unit_rows
from recognition.matching import captions
from recognition.matching.likeness import VOTING, Likeness
from recognition.matching.sharing import share_out
from recognition.matching.weighing import SURE, Evidence, dish_probabilities


def probabilities(logits, width=256, **known):
    """The photos and texts are all unlike, so they add nothing to the logits."""
    logits = np.array(logits, float)
    count, dishes = logits.shape
    vectors = unit_rows(np.random.default_rng(0).normal(size=(count + dishes, width)))
    evidence = {
        "off_menu": np.full(count, 6.0),
        "not_food": np.zeros(count),
        "said": np.zeros_like(logits),
        "photos": vectors[:count],
        "texts": vectors[count:],
        "is_pictured": np.zeros(dishes, bool),
    }
    return dish_probabilities(Evidence(logits, **evidence | known))


def exact(log_odds, repeat):
    count, dishes = log_odds.shape
    odds, shares = np.column_stack([np.exp(log_odds), np.ones(count)]), np.zeros((count, dishes + 1))
    for chosen in itertools.product(range(dishes + 1), repeat=count):
        shown = [dish for dish in chosen if dish < dishes]
        shares[range(count), chosen] += odds[range(count), chosen].prod() * repeat ** (
            len(shown) - len(set(shown))
        )
    return shares / shares.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("repeat", [0.01, 0.3, 1])
def test_sharing_is_exact_where_rivals_form_no_ring(repeat):
    log_odds = np.array([[3, 1, -50], [2, -50, -50], [-50, 2, 1], [1, -50, -50]], float)
    assert share_out(log_odds, repeat) == pytest.approx(exact(log_odds, repeat), abs=0.005)


def test_a_photo_has_no_say_in_what_the_others_predict():
    rng = np.random.default_rng(0)
    likeness, values = Likeness(rng.normal(size=(9, 5))), rng.normal(size=(9, 2))
    others = likeness.vectors[1:]
    fitted = np.linalg.solve(others.T @ others + VOTING * np.eye(5), others.T @ values[1:])
    assert likeness.from_others(values)[0] == pytest.approx(likeness.vectors[0] @ fitted)


def test_in_a_gallery_a_taken_dish_leaves_the_other():
    logits = 12 * np.eye(8)
    logits[1, 0] = 12.5
    shares = probabilities(logits)
    assert shares.argmax(axis=1).tolist() == list(range(8)) and shares[1, 1] > SURE


def test_diners_repeat_a_dish():
    shown = [0] * 12 + [1] * 3 + [2]
    shares = probabilities(12 * np.eye(20)[shown])
    assert (shares[range(16), shown] > SURE).all()


def test_alike_photos_settle_a_doubtful_one():
    shown = [0] * 10 + [1] * 10
    logits = 12 * np.eye(3)[shown]
    logits[0, 1] = 12
    unlike, alike = np.eye(256)[:20], np.eye(256)[shown]
    assert probabilities(logits, photos=unlike)[0, 0] < SURE < probabilities(logits, photos=alike)[0, 0]


def test_in_a_gallery_a_dish_that_has_a_photo_is_less_likely():
    logits = [[12, 12, 0]]
    plain, known = probabilities(logits), probabilities(logits, is_pictured=np.array([True, False, False]))
    assert known[0, 1] > plain[0, 1] + 0.1


def test_strays_get_no_dish():
    logits = 12 * np.eye(4)
    logits[1] = 0
    shares = probabilities(logits, not_food=np.array([1.0, 0, 0, 0]))
    assert shares.argmax(axis=1).tolist() == [4, 4, 2, 3]


@settings(max_examples=40)
@given(st.integers(1, 9), st.integers(1, 6), st.sampled_from([1, 3, 64]), st.sampled_from([0, 5, 1e4]))
def test_any_size_and_scale_gives_probabilities(count, dishes, width, scale):
    shares = probabilities(np.random.default_rng(0).normal(size=(count, dishes)) * scale, width)
    assert (shares >= 0).all() and shares.sum(axis=1) == pytest.approx(1)


def test_five_thousand_photos():
    shown = np.arange(5_000) % 30
    assert (probabilities(12 * np.eye(40)[shown], 16).argmax(axis=1) == shown).all()


def test_captions_and_file_names_hint_by_their_rare_words():
    names = ["Lamb Rogan Josh", "Lamb Korma", "Mango Lassi", "牛肉麵"]
    dishes = pd.DataFrame({"name": names, "section": None, "description": [None, "With almonds", None, None]})
    said = ["Our lamb, rogan style", None, "Almond heaven", "牛肉", "Photo of the day"]
    sources = ["a/1.jpg", "https://a.test/mangoDrink-300x200.jpg", "2.jpg", "3.jpg", "IMG_4.jpg"]
    found = captions.word_overlap(pd.DataFrame({"caption": said, "source": sources}), dishes)
    assert found[:4].argmax(axis=1).tolist() == [0, 2, 1, 3] and not found[4].any()
    assert found[0, 0] > found[0, 1] > 0


def test_a_word_on_every_photo_says_nothing():
    photos = pd.DataFrame({"caption": ["Mango Tree"] * 3, "source": ["1.jpg", "2.jpg", "3.jpg"]})
    dishes = pd.DataFrame({"name": ["Mango Lassi", "Dal"], "section": None, "description": None})
    assert not captions.word_overlap(photos, dishes).any()
    assert not captions.telling_captions(photos).str.len().any()
