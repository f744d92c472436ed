import numpy as np
import pandas as pd
import pytest

from recognition.baselines.mkl.classifiers import tasks
from recognition.data.chains import distinct_dishes
from recognition.data.dataset import Items
from recognition.models import default
from recognition.models.default import Default
from tests.recognition.releases import write_dataset

pytestmark = pytest.mark.usefixtures("workspace")

NAMES = ["soup", "pie", "taco"]


def chain(branches):
    """The last branch lacks the soup. Each dish's photos are stored under another branch."""
    rng = np.random.default_rng(0)
    menus = {f"branch {number}": NAMES for number in range(branches)} | {"small": NAMES[1:]}
    looks = dict(zip(NAMES, rng.normal(size=(3, 768)), strict=True))
    photos = [
        ("train", f"branch {number}", name, looks[name] + rng.normal(size=768))
        for number, name in enumerate(NAMES)
        for _ in range(4)
    ]
    names = dict(zip(NAMES, rng.normal(size=(3, 768)), strict=True))
    return write_dataset(menus | {"other": NAMES}, names, photos, chain=list(menus)), looks


def test_every_branch_predicts_from_the_chains_photos():
    dataset, looks = chain(4)
    model, dishes = Default(), dataset.release.dishes
    together = model.encode_items(dataset.items(dishes))
    for place, menu in dishes.groupby("restaurant_id"):
        items = dataset.items(menu, for_prediction=True)
        assert len(items.example_pairs()) == (0 if place == "other" else 4 * len(menu))
        codes = model.encode_items(items)
        assert np.allclose(codes, together[menu.index], atol=0.02)
        if place != "other":
            answers = model.score(np.array([looks[name] for name in menu["name"]]), codes).argmax(axis=1)
            assert answers.tolist() == list(range(len(menu)))


def test_300_branches_cost_what_one_does():
    dataset, _ = chain(300)
    assert len(distinct_dishes(dataset.release.dishes)[0]) == 3 + 2 + 3
    assert len(default._training_dishes(dataset, np.random.default_rng(0))) == 3
    assert [task.restaurant_id for task in tasks(dataset)] == [None, "branch 0", "small"]


def test_equal_names_are_told_apart_by_their_sections_whatever_validation_chose():
    axes = dict(zip(["Chicken", "Tacos", "Burritos"], np.eye(768), strict=False))
    rows = pd.DataFrame({"name": "Chicken", "name_key": ["a", "b"], "section": ["Tacos", "Burritos"]})
    items = Items.of_texts(rows, lambda texts: [sum(map(axes.get, text.split(", "))) for text in texts])
    for use in default.TEXT_USES:
        model = Default({"text_use": np.array([use])})
        logits = model.score(0.1 * (axes["Chicken"] + axes["Burritos"])[None], model.encode_items(items))
        assert logits[0, 1] > logits[0, 0] + 3
