import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from curation.release.reader import Release
from menuset.errors import UserError
from recognition.cli import app
from recognition.data.dataset import Dataset
from recognition.data.embeddings import embed_release
from recognition.encoder.base import unit_rows
from recognition.search.finding import search_photos
from tests.helpers import HERE
from tests.recognition.releases import MadeUpEncoder, circle, write_dataset, write_release

VECTORS = unit_rows(np.random.default_rng(0).normal(size=(30, 768)))


@pytest.fixture
def dataset(workspace):
    photos = [("train" if n < 20 else "untagged", "ab"[n % 2], f"d{n}", v) for n, v in enumerate(VECTORS)]
    release = write_dataset({"a": ["x"], "b": ["y"], "c": ["z"]}, {"x": VECTORS[0]}, photos).release
    return Dataset(HERE, release, MadeUpEncoder(names=lambda _: [VECTORS[25]]))


@pytest.mark.parametrize("top", [1, 9, 100])
def test_streaming_finds_what_sorting_all_does(dataset, top):
    found = search_photos(dataset, "soda", top=top)
    assert list(found["dish_name"]) == [f"d{n}" for n in np.argsort(-VECTORS @ VECTORS[25])[:top]]
    assert found["split"][0] == "untagged"


def test_like_a_photo_within_a_restaurant(dataset):
    example = search_photos(dataset, "soda")["photo_id"][0]
    found = search_photos(dataset, like=example[:8], restaurant="b", top=99)
    assert list(found["dish_name"]) == [f"d{n}" for n in np.argsort(-VECTORS @ VECTORS[25])[1:] if n % 2]
    assert search_photos(dataset, "soda", restaurant="c").empty


@pytest.mark.parametrize(
    "options", [{}, {"words": " "}, {"words": "a", "like": "b"}, {"like": "zz"}, {"words": "a", "top": 0}]
)
def test_a_mistake_gets_one_line(dataset, options):
    with pytest.raises(UserError):
        search_photos(dataset, **options)


def test_the_command_writes_the_pictures(workspace):
    contents = [circle("red"), circle("blue")]
    write_release({"Inn": ["Pie"]}, [("train", "Inn", "Pie", content) for content in contents])
    assert "recognize embed" in str(CliRunner().invoke(app, ["search", "pie"]).exception)
    encoder = MadeUpEncoder(lambda each: VECTORS[: len(each)], lambda each: VECTORS[: len(each)])
    embed_release(HERE, release := Release(HERE.release), encoder)
    like = ["search", "--like", release.photos["photo_id"][0]]
    assert "  Pie" in CliRunner().invoke(app, like).stdout
    found = json.loads(CliRunner().invoke(app, [*like, "--json", "--out", "found"]).stdout)
    assert Path(found["file"]).read_bytes() == contents[1] and found["file"].endswith(".png")
