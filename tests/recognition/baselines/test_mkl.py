import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image, ImageDraw

from menuset.errors import UserError
from recognition.baselines.mkl import model
from recognition.baselines.mkl.model import Mkl
from recognition.data import embeddings
from recognition.data.dataset import Dataset, Items, Photos
from recognition.encoder.checkpoints import BASE
from recognition.evaluation.scoring import EvaluateParams, evaluate_model
from recognition.models.storage import load_model
from recognition.models.training import TrainParams, train_model
from recognition.prediction.candidates import Candidates, HeldShard
from tests.helpers import HERE
from tests.recognition.releases import write_release

MENUS = {"north": ["Peas", "Chips", "Soup"], "south": ["Beans", "Cake"], "cart": ["Peas"]}
# Beans look just as peas do, so only the restaurant can tell them apart.
LOOKS = {
    "Peas": ("ellipse", "green"),
    "Beans": ("ellipse", "green"),
    "Chips": ("rectangle", "orange"),
    "Cake": ("rectangle", "purple"),
}
EMBEDDING = np.ones(768, np.float16) / 768**0.5


def picture(name, seed, pieces=6):
    image, file = Image.new("RGB", (256, 128), (235, 235, 255 - seed)), io.BytesIO()
    shape, colour = LOOKS[name]
    for x, y in np.random.default_rng(seed).integers((50, 25), (190, 85), (pieces, 2)):
        getattr(ImageDraw.Draw(image), shape)((x, y, x + 18, y + 18), colour)
    image.save(file, "PNG")
    return file.getvalue()


def dataset_of(photos, split_by="photo"):
    """Real pictures, under embeddings that say nothing."""
    release = write_release(MENUS, photos, split_by=split_by)
    HERE.embeddings.mkdir()
    for filename, column, rows in (
        (embeddings.PHOTOS, "photo_id", release.photos),
        (embeddings.NAMES, "name_key", release.dishes),
    ):
        keys = sorted(set(rows[column]))
        table = pa.table({"embedding": [EMBEDDING] * len(keys)}, embeddings.vector_schema(768))
        pq.write_table(table.add_column(0, column, pa.array(keys)), HERE.embeddings / filename)
    manifest = {"release": embeddings.release_id(release)}
    (HERE.embeddings / embeddings.MANIFEST).write_text(json.dumps(manifest | {"encoder": BASE.identity}))
    return Dataset(HERE, release)


def served(splits, web=False):
    dishes = [(place, name) for place, menu in MENUS.items() for name in menu if name in LOOKS]
    rows = [(split, place, name) for split in splits for place, name in dishes]
    return [
        (split, None if web and split != "test" else place, name, picture(name, seed))
        for seed, (split, place, name) in enumerate(rows)
    ]


def typed(*names):
    rows = pd.DataFrame({"name": names, "name_key": [name.lower() for name in names]})
    return Items.of_texts(rows, lambda texts: np.zeros((len(texts), 768)))


@pytest.fixture(autouse=True)
def one_process(workspace, monkeypatch):
    monkeypatch.setenv("MENUSET_WORKERS", "1")


def trained(dataset):
    train_model(dataset, TrainParams(model="mkl", seed=0), HERE.model)
    return load_model(HERE, HERE.model)


@pytest.mark.parametrize("split_by", ["photo", "origin"])
def test_location_tells_apart_dishes_that_look_alike(split_by):
    dataset = dataset_of(
        served(["train"] * 3 + ["validation"] + ["test"] * 3, split_by == "origin"), split_by
    )
    evaluate_model(trained(dataset), dataset, EvaluateParams(seed=0), HERE.reports)
    metrics = json.loads((HERE.reports / "metrics.json").read_text())
    assert metrics["own_menu"]["top1"] == 1
    assert 0.4 <= metrics["all_dishes"]["top1"] < 1


def test_few_photos_alone_are_learned_and_their_unseen_test_dishes_rank_last():
    photos = [
        ("few test" if place == "south" else "few train", place, *rest) for _, place, *rest in served(["few"])
    ]
    dataset = dataset_of(photos, "dish")
    mkl = trained(dataset)
    assert mkl.classifiers[0].names == ["chips", "peas"]
    evaluate_model(mkl, dataset, EvaluateParams(seed=0), HERE.reports)
    assert json.loads((HERE.reports / "metrics.json").read_text())["few_photos"]["ranking_loss"] == 1


def test_a_menu_is_scored_by_its_own_classifier_and_unknown_names_rank_last():
    dataset = dataset_of(served(["train"] * 2 + ["test"]))
    mkl, dishes = trained(dataset), dataset.release.dishes
    photos = dataset.photos(dataset.rows("test"))
    distances = model.chi_squared(model.word_counts(photos, mkl.codebooks, True), mkl.weights["counts"])
    everything, _, north, _ = mkl.classifiers
    menu = dishes[dishes["restaurant_id"] == "north"].sort_values("name_key")
    for items, classifier in ((dataset.items(menu), north), (typed(*everything.names, "Soup"), everything)):
        logits = mkl.score(mkl.encode_photos(photos), mkl.encode_items(items))
        assert (logits[:, -1] < logits[:, :-1].min(axis=1)).all()
        shares = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        assert shares[:, :-1] == pytest.approx(classifier.log_probabilities(distances), abs=1e-4)
    with pytest.raises(UserError, match="this menu has none of them"):
        Candidates.of(mkl, (items := typed("Soup", "Sushi")).rows, items)


def test_one_photo_is_ranked_across_restaurants_and_leaves_no_file():
    dataset = dataset_of(served(["train"] * 2))
    mkl, dishes = trained(dataset), dataset.release.dishes
    items, files = mkl.encode_items(dataset.items(dishes)), set(HERE.datasets.rglob("*"))

    def logits(*contents):
        shards = [HeldShard(["new"], [content]) for content in contents]
        photos = Photos(pd.DataFrame({"photo_id": ["new"]}), EMBEDDING[None], lambda _: shards)
        return mkl.score(mkl.encode_photos(photos), items)[0]

    # The cart's only dish is certain at the cart, and must not win for that.
    assert dishes["name"][logits(picture("Cake", 99)).argmax()] == "Cake"
    assert np.isfinite(logits(picture("Cake", 99, pieces=0))).all()
    assert set(HERE.datasets.rglob("*")) == files
    with pytest.raises(UserError, match="needs the photo itself"):
        logits()


def test_training_survives_photos_with_no_points():
    photos = [
        (*photo[:3], picture("Peas", seed, 0)) for seed, photo in enumerate(served(["train", "validation"]))
    ]
    dataset = dataset_of(photos)
    assert np.isfinite(trained(dataset).encode_photos(dataset.photos(dataset.rows("validation")))).all()


def test_a_seed_gives_the_same_model_with_or_without_the_cache(monkeypatch, tmp_path):
    dataset = dataset_of(served(["train"]))
    first = Mkl.train(dataset, 0)
    [codebooks] = HERE.own_cache.glob("mkl-codebooks-*/*")
    codebooks.write_bytes(codebooks.read_bytes()[:-100])  # A cut file is computed again.
    cached = Mkl.train(dataset, 0)
    monkeypatch.setenv("MENUSET_CACHE", str(tmp_path / "empty"))
    for other in (cached, Mkl.train(dataset, 0)):
        np.testing.assert_equal(other.weights, first.weights)


@pytest.mark.parametrize("split_by", ["dish", "restaurant"])
def test_a_split_that_holds_dishes_back_is_refused(split_by):
    with pytest.raises(UserError, match=f"by {split_by} .*`split.by: photo` or `origin`"):
        Mkl.train(dataset_of(served(["train"]), split_by), 0)


@pytest.mark.parametrize(("limit", "value"), [("MAX_TRAIN_PHOTOS", 4), ("MAX_RESTAURANTS", 2)])
def test_too_large_a_release_is_refused_before_any_work(monkeypatch, limit, value):
    monkeypatch.setattr(model, limit, value)
    with pytest.raises(UserError, match=f"at most {value}"):
        Mkl.train(dataset_of(served(["train"])), 0)
    assert not HERE.own_cache.exists()
