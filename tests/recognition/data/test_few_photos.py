import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from recognition.data import embeddings
from recognition.data.dataset import is_train
from recognition.evaluation.comparison import compare_models
from recognition.evaluation.ranking import own_menus, rank_on_menus
from recognition.evaluation.scoring import SCORES
from recognition.models import calibration
from recognition.models.default import EXAMPLE_PENALTIES, Default
from recognition.models.storage import load_model
from recognition.models.training import TrainParams, train_model
from tests.helpers import HERE
from tests.recognition.evaluation.test_evaluation import MENUS, NAMES, PIE, SOUP, STEW, TACO, evaluate
from tests.recognition.releases import write_dataset

pytestmark = pytest.mark.usefixtures("workspace")

FEW = [
    ("few train", "b", "Taco", TACO),
    ("few test", "a", "Soup", SOUP),
    ("few test", "a", "Stew", 2 * SOUP + STEW),
]


def test_few_photos_is_scored_beside_data():
    dataset = write_dataset(MENUS, NAMES, [*FEW, ("test", "a", "Pie", PIE)])
    metrics = evaluate(dataset)
    assert (metrics["own_menu"]["top1"], metrics["few_photos"]["top1"]) == (1, 0.5)
    assert (metrics["few_photos"]["ranking_loss"], metrics["few_photos"]["top1_distance"]) == (0.25, 0.75)
    assert "note" not in metrics
    compare_models(["zero-shot"], dataset, 0, 0, HERE.reports)
    results = json.loads((HERE.reports / "compare.json").read_text())
    assert [results[name]["few_photos"]["top1"] for name in ("chance", "zero-shot")] == [0.333333, 0.5]


def test_few_photos_stands_in_for_empty_data_and_says_so(capsys):
    dataset = write_dataset(MENUS, NAMES, FEW, empty_splits="No dish has six photos.")
    train_model(dataset, TrainParams(model="default", seed=0), HERE.model)
    assert "trained on few_photos" in capsys.readouterr().err
    metrics = evaluate(dataset, load_model(HERE, HERE.model))
    assert {metrics[kind]["top1"] for kind in SCORES} == {0.5}
    assert "few_photos" in metrics["note"]


def test_only_the_two_train_splits_give_examples():
    splits = ["train", "validation", "test", "few train", "few validation", "few test"]
    dataset = write_dataset(MENUS, NAMES, [(split, "a", "Pie", PIE) for split in splits])
    for dishes in (dataset.release.dishes, dataset.names()):
        assert is_train(dataset.items(dishes).examples.rows).tolist() == [True, True]
    assert len(dataset.items(dataset.release.dishes, for_prediction=True).example_pairs()) == 6


def test_another_division_is_another_release_and_voids_the_audits_finds():
    dataset = write_dataset(MENUS, NAMES, FEW)
    dataset.audit.parent.mkdir()
    dataset.rows("train").assign(few_photos_split="test").to_parquet(dataset.audit)
    assert len(dataset.example_rows()) == 1
    before = embeddings.release_id(dataset.release)
    dataset.release.photos["few_photos_split"] = "train"
    assert embeddings.release_id(dataset.release) != before


def test_few_photos_train_teaches_that_descriptions_mislead():
    axes = np.eye(768)
    names = {f"dish {number}": axes[number] for number in range(9)}
    photos = [
        ("few train", "a", name, axes[n] + 4 * axes[100 + (n + 1) % 8])
        for n, name in enumerate(list(names)[:8])
    ]
    menus = {"a": list(names)[:8], "b": ["dish 0", "dish 8"]}
    dataset = write_dataset(menus, names, [*photos, ("few validation", "b", "dish 8", axes[8])])
    dataset.release.dishes["description"] = [*"abcdefgh", None, None]
    written = [*"abcdefgh", *(f"dish {n}. {letter}" for n, letter in enumerate("abcdefgh"))]
    texts = pa.table({"embedding": 2 * list(axes[100:108].astype(np.float16))}, embeddings.vector_schema(768))
    pq.write_table(texts.add_column(0, "text", pa.array(written)), HERE.embeddings / embeddings.TEXTS)
    assert Default.train(dataset, seed=0).weights["text_use"] == 0


def split_by_dish(counts, prefix=""):
    """Each menu has a dish for each count of train photos, and two that only validation shows."""
    rng, names, photos = np.random.default_rng(0), {}, []
    menus = {place: [f"{place}{number}" for number in range(len(counts) + 2)] for place in "abcdef"}
    food = rng.normal(size=768)
    for place, menu in menus.items():
        cuisine = rng.normal(size=768)
        splits = [*(("train", count) for count in counts), ("validation", 8), ("validation", 8)]
        for name, (split, count) in zip(menu, splits, strict=True):
            meaning, look = rng.normal(size=(2, 768))
            names[name] = meaning + 4 * rng.normal(size=768)
            vectors = 2 * food + 2 * cuisine + 0.2 * meaning + look + rng.normal(size=(count, 768))
            photos += [(prefix + split, place, name, vector) for vector in vectors]
    return write_dataset(menus, names, photos)


def test_a_split_by_dish_does_not_teach_that_photos_count_against_a_dish():
    model = Default.train(split_by_dish([8] * 6), seed=0)
    assert (model.details["chosen"], model.details["handicap"]) == ("trained", EXAMPLE_PENALTIES[0])


def test_one_photo_a_dish_does_not_teach_it_either():
    model = Default.train(split_by_dish([1] * 6, "few "), seed=0)
    assert calibration.UNTRAINED[1, -1] - model.weights["mix"][1, -1] == EXAMPLE_PENALTIES[0]


def test_dishes_with_two_photos_train_the_weights_and_those_with_one_do_not_bend_them():
    dataset = split_by_dish([2] * 16 + [1] * 20, "few ")
    model = Default.train(dataset, seed=0)
    assert model.details["chosen"] == "trained"
    # The second photo of a dish that has one example is named by that example.
    second = dataset.rows("train")[lambda rows: rows.duplicated("dish_id")]
    dishes, right, menus = own_menus(dataset.release.dishes, second)
    codes = (
        dataset.photos(second).embeddings,
        model.encode_items(dataset.items(dishes).without(second["photo_id"])),
    )
    assert rank_on_menus(model.score, *codes, right, menus).top(1) > 0.9
