import numpy as np
import pandas as pd
import pytest

from menuset.errors import UserError
from recognition import Recognizer
from recognition.data.dataset import Dataset
from recognition.data.embeddings import embed_release
from recognition.encoder import bulk_encoder, chosen_encoder
from recognition.models.training import TrainParams, train_model
from tests.helpers import HERE, write
from tests.recognition.releases import circle, write_release

COLOURS = """
class Colours:
    def embed_images(self, images):
        return [[*image.getpixel((150, 130)), 20] for image in images]

    def embed_texts(self, texts):
        return [[word in text.split() for word in ("red", "green", "blue")] + [0.1] for text in texts]
"""


@pytest.fixture(autouse=True)
def own_machine(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("recognition.encoder.kept_texts.user_cache_path", lambda _: tmp_path / "machine")


def choose(name, code=COLOURS):
    write("mine.py", code)
    write("params.yaml", f"embed:\n  encoder: {name}\n")


def test_a_user_s_encoder_embeds_trains_and_predicts_and_its_results_are_not_mixed_with_another_s():
    choose("mine:Colours")
    release = write_release({"Dots": ["Red", "Blue"]}, [("train", "Dots", "Red", circle("red"))])
    embed_release(HERE, release, bulk_encoder(HERE))
    [vector] = pd.read_parquet(HERE.embeddings)["embedding"]
    assert len(vector) == 4 and np.linalg.norm(vector) == pytest.approx(1, abs=1e-3)
    train_model(Dataset(HERE, release), TrainParams(model="default", seed=0), HERE.model)
    assert Recognizer().predict(circle("blue")).ranking[0].dish == "Blue"

    for name, code in (("large", COLOURS), ("mine:Colours", COLOURS + "# Edited.")):
        choose(name, code)
        with pytest.raises(UserError, match=r"another encoder.*mine:Colours"):
            Recognizer()
        with pytest.raises(UserError, match="made by another encoder"):
            Dataset(HERE, release).require_photos()


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("huge", "", "no encoder named 'huge'"),
        ("mine:Colours", "class Colours: pass", "lacks embed_images and embed_texts"),
        ("mine:Colours", COLOURS.replace("for image in images", "for image in images * 2"), "for each input"),
        ("mine:Colours", COLOURS.replace(", 20]", ", float('nan')]"), "finite"),
        ("mine:Colours", COLOURS.replace(", 20]", "]"), "rows of 3 numbers"),
    ],
)
def test_a_faulty_encoder_is_one_line(name, code, message):
    choose(name, code)
    with pytest.raises(UserError, match=message):
        chosen_encoder(HERE).embed_photos([circle("red")])
