"""The bolanos model on made-up embeddings, in which a photo looks like the sum of its name's words."""

import itertools
import json
import zlib
from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch

from menuset.errors import UserError
from recognition.baselines.bolanos import grid, inception, inputs, words
from recognition.baselines.bolanos.model import Bolanos
from recognition.data.dataset import Items, Photos
from recognition.encoder import devices
from recognition.encoder.base import unit_rows
from recognition.evaluation.scoring import rank_photos
from recognition.models.storage import load_model, save_model
from recognition.prediction.candidates import HeldShard
from tests.helpers import HERE, set_params
from tests.recognition.releases import circle, write_dataset

FOODS = ["pizza", "sushi", "ramen", "tacos"]
SPLITS = {"hot": "train", "big": "train", "small": "validation", "fresh": "test"}


def embed(texts, *_):
    def vector(word):
        return np.random.default_rng(zlib.crc32(word.encode())).normal(size=768)

    return unit_rows(np.array([sum(map(vector, text.split())) for text in texts], np.float32))


@pytest.fixture(autouse=True)
def made_up_text_encoder(workspace, monkeypatch):
    monkeypatch.setattr(words, "embed_texts", embed)


def make_dataset(splits=SPLITS, foods=FOODS, photos=4, **params):
    HERE.params_file.write_text(json.dumps({"bolanos": {"features": "semantic", "epochs": 1} | params}))
    names = {f"{kind} {food}": splits[kind] for kind, food in itertools.product(splits, foods)}
    vectors = dict(zip(names, embed(names), strict=True))
    shown = [(split, "cafe", name, vectors[name]) for name, split in names.items()] * photos
    return write_dataset({"cafe": list(names)}, vectors, shown)


def typed(names):
    return Items.of_texts(pd.DataFrame({"name": names, "name_key": names}), embed)


@pytest.mark.parametrize(("similarity", "loss"), [("euclidean", "cross-entropy"), ("pearson", "contrastive")])
def test_a_saved_model_ranks_unseen_names(similarity, loss):
    dataset = make_dataset(similarity=similarity, loss=loss, epochs=6, photos=16)
    trained = Bolanos.train(dataset, 0)
    save_model("bolanos", trained, dataset.release_id, dataset.encoder, HERE.model)
    model, rows = load_model(HERE, HERE.model), dataset.scored_rows("test")
    assert "SigLIP 2" in model.details["summary"]
    assert model.details["inception"] is None
    assert rank_photos(model, dataset, rows, 0)["random_menu"].metrics()["ranking_loss"] < 0.25

    menu = typed([f"homemade {food}" for food in FOODS])
    assert (model.encode_items(menu) == trained.encode_items(menu)).all()
    chosen = model.score(model.encode_photos(dataset.photos(rows)), model.encode_items(menu)).argmax(axis=1)
    assert [f"fresh {FOODS[each]}" for each in chosen] == rows["name_key"].tolist()


def test_few_photos_alone_train_it_and_choose_its_epoch():
    dataset = make_dataset({kind: f"few {split}" for kind, split in SPLITS.items()}, photos=1)
    model = Bolanos.train(dataset, 0)
    assert "Validation chose" in model.details["summary"]
    assert rank_photos(model, dataset, dataset.scored_rows("test"), 0)["own_menu"].wrong.tolist() == [15] * 4


def test_the_seed_decides_the_weights():
    dataset = make_dataset()
    first, again, other = (Bolanos.train(dataset, seed).weights["network.words"] for seed in (0, 0, 1))
    assert (first == again).all()
    assert (first != other).any()


def test_numberbatch_starts_trained_unseen_and_typed_words(workspace, monkeypatch):
    dataset = make_dataset(numberbatch="en.txt")
    terms = {"pizza": 0.05, "fresh": 0.02, "nuevo": 0.02}
    (workspace / "en.txt").write_text("3 300\n" + "".join(t + f" {v}" * 300 + "\n" for t, v in terms.items()))
    model = Bolanos.train(dataset, 0)
    assert "en.txt" in model.details["summary"]
    moved = np.abs(model.weights["network.words"][model.details["words"].index("pizza")] - 0.05)
    assert 0 < moved.max() < 0.01
    monkeypatch.chdir(workspace.parent)
    unseen, new, unknown = model.encode_items(typed(["fresh", "nuevo", "xyzzy"]))
    assert new == pytest.approx(unseen, abs=1e-6)
    assert unknown != pytest.approx(unseen, abs=1e-3)


def test_without_validation_the_last_epoch_is_kept():
    assert "last epoch" in Bolanos.train(make_dataset({"hot": "train"}), 0).details["summary"]


def test_unsuitable_datasets_are_refused():
    dataset = make_dataset({"hot": "train"}, ["pizza"])
    with pytest.raises(UserError, match="two dish names"):
        Bolanos.train(dataset, 0)
    with pytest.raises(UserError, match="validation has none"):
        grid.run_grid(dataset, HERE.reports)


def test_the_grid_carries_forward_what_validation_chooses(monkeypatch, capsys):
    monkeypatch.setattr(
        inputs, "inception_features", lambda photos, _: np.tile(photos.embeddings, 2).astype("f")
    )
    fit, losses = grid.fit, []

    def recorded(*arguments):
        run = fit(*arguments)
        losses.append(run.validation_loss)
        return run

    monkeypatch.setattr(grid, "fit", recorded)
    grid.run_grid(make_dataset(photos=2), HERE.reports)
    table = pd.read_csv(HERE.reports / grid.TABLE)
    medians = np.median(np.reshape(losses, (6, 5)), axis=1)
    assert table[:-1].drop_duplicates(list(grid.CHOICES))["val_loss"].tolist() == pytest.approx(medians)
    for step, rows in table[:-1].groupby("step"):
        best = rows.loc[rows["val_loss"].idxmin()]
        assert rows["chosen"].dropna().index.tolist() == [best.name]
        assert (table[rows.index[-1] + 1 : -1][step] == best[step]).all()
    assert table.iloc[-1]["step"] == "chance"
    assert table.iloc[-1]["test_loss"] == pytest.approx(0.5, abs=0.2)
    assert "SigLIP 2" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("setting", "fault", "device"),
    [("cpu", None, "cpu"), ("auto", None, "cuda"), ("cuda:1", None, "cuda:1"), ("auto", "no kernel", "cpu")],
)
def test_training_follows_embed_device_and_a_trained_model_keeps_to_the_cpu(
    monkeypatch, capsys, setting, fault, device
):
    """No GPU is at hand, so what is sent to one is noted and stays on the CPU."""
    tensor, asked, seen = torch.tensor, set(), set()

    def features(photos, device):
        seen.update((split, device) for split in photos.rows["split"])
        return np.tile(photos.embeddings, 2).astype("f")

    def noted_tensor(values, device=None, **options):
        if isinstance(device, str):
            asked.add(device)
        return tensor(values, **options)

    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr(devices, "fault_of", lambda _: fault)
    monkeypatch.setattr("recognition.encoder.gpu_or_cpu", cache(devices.gpu_or_cpu.__wrapped__))
    monkeypatch.setattr(inputs, "inception_features", features)
    monkeypatch.setattr(torch, "tensor", noted_tensor)
    monkeypatch.setattr(torch.nn.Module, "to", lambda network, device: asked.add(device) or network)
    dataset = make_dataset(photos=2)
    set_params(bolanos={"features": "inception", "epochs": 1}, embed={"device": setting})
    model = Bolanos.train(dataset, 0)
    splits = ["train", "validation"] + ["test"] * (device != "cpu")
    assert asked == {device} and seen == {(split, device) for split in splits}
    assert capsys.readouterr().err.count("Using the CPU") == bool(fault)

    asked.clear()
    seen.clear()
    model.encode_photos(dataset.photos(dataset.rows("test")))
    assert not asked and seen == {("test", "cpu")}


def test_one_photo_goes_through_inception_and_leaves_nothing_behind(workspace):
    rows, shard = pd.DataFrame({"photo_id": ["a"]}), HeldShard(["a"], [circle("orange")])
    features = inception.inception_features(Photos(rows, embed(["a"]), lambda _: [shard]), "cpu")
    assert features.shape == (1, 1536)
    assert features.min() >= 0
    assert features.std() > 0.05
    assert not list(workspace.iterdir())
    with pytest.raises(UserError, match="photo itself"):
        inception.inception_features(Photos(rows, embed(["a"]), lambda _: []), "cpu")
