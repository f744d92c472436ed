import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from recognition.data.dataset import Dataset, Items, Photos
from recognition.data.embeddings import embed_release
from recognition.encoder.base import unit_rows
from recognition.encoder.cpu import CpuEncoder
from recognition.evaluation.scoring import own_menu_scores, rank_photos
from recognition.models import default
from recognition.models.default import Default
from recognition.models.prototypes import softmax
from recognition.models.zero_shot import ZeroShot
from tests.helpers import HERE
from tests.recognition.releases import circle, write_dataset, write_release

pytestmark = pytest.mark.usefixtures("workspace")


def restaurants(shown, web=False, validation=5):
    """Three menus of eight. As with real photos, all share a direction, and a name is a faint hint."""
    rng = np.random.default_rng(0)
    menus = {place: [f"{place}{number}" for number in range(8)] for place in "abc"}
    food, names, photos = rng.normal(size=768), {}, []
    for place, menu in menus.items():
        for number, name in enumerate(menu):
            names[name], look = rng.normal(size=(2, 768))
            for split, count in (("train", shown(number)), ("validation", validation), ("test", 20)):
                owner = None if web and split != "test" else place
                vectors = 2 * food + 0.2 * names[name] + look + rng.normal(size=(count, 768))
                photos += [(split, owner, name, vector) for vector in vectors]
    # Names overlap enough that zero-shot makes mistakes.
    names = {name: vector + 3 * rng.normal(size=768) for name, vector in names.items()}
    return write_dataset(menus, names, photos)


def top1(model, dataset, rows=None):
    rows = dataset.rows("test") if rows is None else rows.reset_index(drop=True)
    return rank_photos(model, dataset, rows, seed=0)["own_menu"].top(1)


def test_one_photo_a_dish_helps_with_no_training():
    dataset = restaurants(lambda _: 1)
    model = Default.train(dataset, seed=0)
    assert model.details["chosen"] == "untrained"
    assert top1(model, dataset) > top1(ZeroShot(), dataset) + 0.2


def test_a_dataset_of_only_train_and_test_is_trained_on():
    dataset = restaurants(lambda _: 12, validation=0)
    model = Default.train(dataset, seed=0)
    assert model.details["chosen"] == "trained" and top1(model, dataset) > 0.95


def test_web_photos_alone_teach_the_restaurants_dishes():
    dataset = restaurants(lambda _: 10, web=True)
    assert top1(Default.train(dataset, seed=0), dataset) > 0.95


def test_dishes_without_photos_hold_their_own():
    dataset = restaurants(lambda number: 12 * (number % 2))
    model, test = Default.train(dataset, seed=0), dataset.rows("test")
    shown = test["dish_id"].isin(dataset.rows("train")["dish_id"])
    assert model.details["chosen"] == "trained"
    assert top1(model, dataset, test[shown]) > 0.95
    assert top1(model, dataset, test[~shown]) >= top1(ZeroShot(), dataset, test[~shown])


def test_a_dish_that_the_menu_lacks_is_off_the_menu():
    dataset = restaurants(lambda _: 12)
    model = Default.train(dataset, seed=0)
    for photos, dishes, logits in own_menu_scores(model, dataset, dataset.rows("test")):
        lacking = photos["dish_id"].isin(dishes["dish_id"][:2])
        off = model.off_menu_logit(model.encode_photos(dataset.photos(photos)), logits[:, 2:])
        assert ((off > logits[:, 2:].max(axis=1)) == lacking).mean() > 0.95


def test_codes_do_not_depend_on_order_or_on_other_restaurants(monkeypatch):
    dataset = restaurants(lambda _: 6)
    model, dishes = Default.train(dataset, seed=0), dataset.release.dishes
    whole = model.encode_items(dataset.items(dishes))
    monkeypatch.setattr(default, "ITEM_CHUNK", 11)
    some = dishes[dishes["restaurant_id"] != "a"].sample(frac=1, random_state=0)
    assert np.allclose(model.encode_items(dataset.items(some)), whole[some.index], atol=0.02)


def test_each_menu_is_scored_with_the_weights_that_predict_would_use():
    dataset = restaurants(lambda _: 12)
    model, photos = Default.train(dataset, seed=0), dataset.release.photos
    # "a" keeps all its examples, "b" one a dish, and "c" none.
    is_spare = (photos["restaurant_id"] == "c") | (
        (photos["restaurant_id"] == "b") & photos.duplicated(["dish_id", "split"])
    )
    dataset.release.photos = photos[(photos["split"] != "train") | ~is_spare]
    mixed, is_trained = Dataset(HERE, dataset.release), []
    for shown, dishes, logits in own_menu_scores(model, mixed, mixed.rows("test")):
        predicting = model.for_menu(items := mixed.items(dishes))
        expected = predicting.score(mixed.photos(shown).embeddings, predicting.encode_items(items))
        assert np.allclose(logits, expected, atol=0.05)
        is_trained.append(predicting is model)
    assert is_trained == [True, False, False]


def test_a_dish_has_its_own_photos_and_its_names_web_photos():
    vector = np.ones(768)
    owners = [("train", "a"), ("train", "b"), ("train", None), ("test", "a"), ("reference", "a")]
    photos = [(split, place, "Soup", vector) for split, place in owners]
    dataset = write_dataset({"a": ["Soup"], "b": ["Soup"]}, {"soup": vector}, photos)
    dish = dataset.release.dishes.query("restaurant_id == 'a'")
    assert dataset.items(dish).example_pairs()["is_web"].tolist() == [False, True]
    assert len(dataset.items(dish, for_prediction=True).example_pairs()) == 4
    assert len(dataset.items(dataset.names()).example_pairs()) == 3


def test_a_typed_menu_of_unrelated_names_ranks_as_zero_shot_does():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(5, 768)))
    items = Items.of_texts(
        pd.DataFrame({"name": list("abc"), "name_key": list("abc")}), lambda _: vectors[:3]
    )
    photos = Photos(pd.DataFrame({"photo_id": ["x", "y"]}), vectors[3:], lambda _: [])
    ours, theirs = (m.score(m.encode_photos(photos), m.encode_items(items)) for m in (Default(), ZeroShot()))
    assert np.allclose(ours, theirs, atol=0.3)


def test_a_description_explains_an_opaque_name_to_the_real_encoder():
    meanings = {"The Camino": "red", "Number Seven": "green", "Chef's Whim": "blue", "Old Faithful": "yellow"}
    photos = [("test", "a", name, circle(colour)) for name, colour in meanings.items()]
    release = write_release({"a": list(meanings)}, photos)
    release.dishes["description"] = "a " + release.dishes["name"].map(meanings) + " circle"
    embed_release(HERE, release, CpuEncoder())
    dataset = Dataset(HERE, release)

    def right_shares(model):
        [(shown, dishes, logits)] = own_menu_scores(model, dataset, dataset.rows("test"))
        return softmax(logits)[shown["dish_id"].to_numpy()[:, None] == dishes["dish_id"].to_numpy()]

    assert (right_shares(Default()) > right_shares(ZeroShot())).all()
    assert top1(Default(), dataset) > top1(ZeroShot(), dataset)


def test_the_model_needs_only_numpy():
    code = "import sys, recognition.models.default; print({'torch', 'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
