import json

import numpy as np
import pandas as pd
import pytest

from menuset.errors import UserError
from recognition.evaluation.scoring import MENU_KINDS, EvaluateParams, evaluate_model
from recognition.models.storage import load_model
from recognition.models.training import TrainParams, train_model
from recognition.models.zero_shot import ZeroShot
from tests.helpers import HERE
from tests.recognition.releases import write_dataset

pytestmark = pytest.mark.usefixtures("workspace")

MENUS = {"a": ["Soup", "Pie", "Stew"], "b": ["SOUP", "Taco"]}
SOUP, PIE, STEW, TACO = np.eye(768)[:4]
NAMES = {"soup": SOUP, "pie": PIE, "stew": STEW, "taco": TACO}


def evaluate(dataset, model=None):
    evaluate_model(model or ZeroShot(), dataset, EvaluateParams(seed=0), HERE.reports)
    return json.loads((HERE.reports / "metrics.json").read_text())


def test_own_menu_is_the_whole_menu_and_a_shared_name_counts_once():
    photos = [
        ("test", "a", "Soup", 3 * TACO + 2 * STEW + SOUP),
        ("test", "b", "SOUP", SOUP),
        ("train", "a", "Pie", TACO),
        ("test", None, "Soup", TACO),
    ]
    everywhere = {"ranking_loss": 0.333333, "top1_distance": 0.666667, "top1": 0.5, "calibration_error": 0.5}
    assert evaluate(write_dataset(MENUS, NAMES, photos)) == {
        "random_menu": everywhere,
        "own_menu": {"ranking_loss": 0.25, "top1_distance": 0.75, "top1": 0.5, "calibration_error": 0.5},
        "all_dishes": everywhere,
        "few_photos": dict.fromkeys(everywhere),
    }
    top_k = pd.read_csv(HERE.reports / "plots" / "top_k.csv", index_col="k")
    assert top_k.loc[2].to_dict() == {"random_menu": 0.5, "own_menu": 1, "all_dishes": 0.5}


def test_web_photos_alone_are_scored_and_say_so():
    metrics = evaluate(write_dataset(MENUS, NAMES, [("test", None, "Soup", SOUP)]))
    assert (metrics["all_dishes"]["top1"], metrics["own_menu"]["top1"]) == (1, None)
    assert "describe web photos" in metrics["note"]


def test_demo_scores_are_marked(capsys):
    metrics = evaluate(write_dataset(MENUS, NAMES, [("test", "a", "Pie", PIE)], demo=True))
    assert "mean nothing" in metrics["note"]
    assert metrics["note"] in capsys.readouterr().err


def test_empty_splits_give_an_untrained_model_and_null_scores(capsys):
    dataset = write_dataset(MENUS, NAMES, [("reference", "a", "Pie", PIE)], empty_splits="Too few photos.")
    train_model(dataset, TrainParams(model="default", seed=0), HERE.model)
    metrics = evaluate(dataset, load_model(HERE, HERE.model))
    assert {value for kind in MENU_KINDS for value in metrics[kind].values()} == {None}
    assert "Too few photos." in metrics["note"]
    assert capsys.readouterr().err.count("Too few photos.") == 2


def test_incomplete_embeddings_are_refused():
    with pytest.raises(UserError, match="lacks part"):
        evaluate(write_dataset(MENUS, {"pie": PIE}, [("test", "a", "Pie", PIE)]))


def test_all_dishes_takes_a_sample_past_its_limit_and_says_so(monkeypatch):
    monkeypatch.setattr("recognition.evaluation.scoring.MAX_COMPARISONS", 3 * len(MENUS["a"]))
    monkeypatch.setattr("recognition.evaluation.scoring.SMALLEST_SAMPLE", 1)
    metrics = evaluate(write_dataset(MENUS, NAMES, [("test", "a", "Pie", PIE)] * 5))
    assert metrics["all_dishes"]["top1"] == 1
    assert metrics["note"].startswith("all_dishes scores a random 3 of 5 photos")
