import json

import numpy as np
import pandas as pd
import pytest

from menuset.errors import UserError
from recognition.evaluation.comparison import compare_models, with_intervals
from tests.helpers import HERE
from tests.recognition.releases import write_dataset


def test_intervals_draw_whole_dishes():
    scores = pd.DataFrame({"top1": [1.0] * 300 + [0.0] * 100})
    few, many = (with_intervals(scores, pd.Series(np.arange(400) // size)) for size in (100, 1))
    assert few["top1"] == many["top1"] == 0.75
    assert few["intervals"]["top1"] == [0.25, 1]
    assert many["intervals"]["top1"] == pytest.approx([0.708, 0.792], abs=0.01)


def test_chance_a_perfect_model_and_one_that_cannot_run(workspace):
    axes = dict(zip("abcd", np.eye(768), strict=False))
    splits = ("train", "validation", "test", "test")
    photos = [(split, "Cafe", name, axes[name]) for split, name in zip(splits, axes, strict=True)]
    dataset = write_dataset({"Cafe": list(axes)}, axes, photos)
    compare_models(["zero-shot", "mkl"], dataset, 0, 0, HERE.reports)
    results = json.loads((HERE.reports / "compare.json").read_text())
    assert [results[name]["own_menu"]["top1"] for name in ("chance", "zero-shot")] == [0.25, 1]
    assert results["chance"]["random_menu"]["ranking_loss"] == 0.5
    assert "split.by" in results["mkl"]["skipped"] and "train" in results["zero-shot"]["seconds"]
    with pytest.raises(UserError, match="neither a saved model"):
        compare_models(["zero_shot"], dataset, 0, 0, HERE.reports)
