import json

import numpy as np
import pandas as pd
import pytest

from menuset.errors import UserError
from recognition.encoder import cpu_encoder
from recognition.evaluation.scoring import rank_photos
from recognition.models.default import Default
from recognition.models.storage import load_model, save_model
from recognition.models.training import TrainParams, train_model
from recognition.models.zero_shot import ZeroShot
from tests.helpers import HERE
from tests.recognition.releases import write_dataset

pytestmark = pytest.mark.usefixtures("workspace")


def dataset_of(train_shift=0):
    """Each photo shows its name faintly under noise, and has a look of its own that only training reveals."""
    rng = np.random.default_rng(0)
    names = [f"dish {number}" for number in range(10)]
    vectors, looks = rng.normal(size=(2, 10, 768))
    photos = [
        (split, "a", names[(dish + shift) % 10], 0.05 * vectors[dish] + looks[dish] + rng.normal(size=768))
        for split, shift in (("train", train_shift), ("validation", 0), ("test", 0))
        for dish in range(10)
        for _ in range(12)
    ]
    return write_dataset({"a": names}, dict(zip(names, vectors, strict=True)), photos)


def top1(model, dataset):
    return rank_photos(model, dataset, dataset.rows("test"), seed=0)["all_dishes"].top(1)


def test_training_learns_and_survives_saving():
    dataset = dataset_of()
    train_model(dataset, TrainParams(model="default", seed=0), HERE.model)
    assert top1(ZeroShot(), dataset) < 0.6
    assert top1(load_model(HERE, HERE.model), dataset) > 0.95


def test_examples_that_hurt_validation_are_dropped():
    dataset = dataset_of(train_shift=1)
    model = Default.train(dataset, seed=0)
    assert model.details["chosen"] == "texts"
    items = dataset.items(dataset.release.dishes)
    by_text = Default().encode_items(items.without(items.examples.rows["photo_id"]))
    assert (model.encode_items(items) == by_text).all()


def test_what_the_audit_flagged_in_this_split_is_no_example():
    dataset = dataset_of()
    flagged = dataset.rows("train").head(3).assign(split=["train", "train", "test"])
    dataset.audit.parent.mkdir()
    flagged[["photo_id", "dish_id", "split"]].to_parquet(dataset.audit)
    examples = dataset.items(dataset.release.dishes).examples.rows
    assert flagged["photo_id"].isin(examples["photo_id"]).tolist() == [False, False, True]
    assert pd.unique(examples["split"]).tolist() == ["train"]


def test_the_same_seed_gives_the_same_weights_with_or_without_the_test_split():
    dataset = dataset_of()
    first = Default.train(dataset, seed=0)
    dataset.release.photos = dataset.release.photos.query("split != 'test'")
    assert np.array_equal(first.weights["mix"], Default.train(dataset, seed=0).weights["mix"])


def test_an_unknown_model_lists_the_known_ones():
    with pytest.raises(UserError, match="zero-shot, default"):
        train_model(dataset_of(), TrainParams(model="best", seed=0), HERE.model)


@pytest.mark.parametrize(
    ("change", "message"), [({"format_version": 2}, "newer menuset"), ({"encoder": {}}, "another encoder")]
)
def test_a_model_that_does_not_fit_is_refused(change, message):
    save_model("zero-shot", ZeroShot(), "", cpu_encoder(), HERE.model)
    manifest = HERE.model / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(UserError, match=message):
        load_model(HERE, HERE.model)
