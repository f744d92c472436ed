"""`--release PATH`, in a folder that holds nothing else."""

import json

import pandas as pd
import pytest

from tests.helpers import HERE, files_of, refusal, run, write
from tests.recognition.releases import circle, write_dataset, write_release

pytestmark = pytest.mark.usefixtures("workspace")

SPLITS = {"red": "train", "green": "validation", "blue": "test", "black": "test"}
MENUS = {"dots": [f"A {colour} circle" for colour in SPLITS]}


def download(folder, links, splits=SPLITS):
    photos = [(split, "dots", f"A {colour} circle", circle(colour)) for colour, split in splits.items()]
    write_release(MENUS, photos, [circle(colour) for colour in links])
    restaurants = HERE.release / "restaurants.parquet"
    pd.read_parquet(restaurants).assign(name=None).to_parquet(restaurants)
    return ["--release", HERE.release.rename(folder)]


def test_links_are_left_out_and_results_stay_with_their_release(tmp_path):
    release = download(tmp_path / "first", links=["black"])
    before = files_of(release[1])
    for stage in ("embed", "train", "evaluate"):
        result = run("recognize", stage, *release)
        assert "1 of 4 photos are links" in result.stderr
    assert "Test photos: 1." in result.stdout
    assert files_of(release[1]) == before
    assert "inside the release" in refusal("recognize", "embed", "--release", ".", cwd=release[1])

    other = download(tmp_path / "second", ["black"], SPLITS | {"red": "test", "blue": "train"})
    assert "embeddings was made from another release" in refusal("recognize", "train", *other)
    run("recognize", "embed", *other)
    assert "model was trained on another release" in refusal("recognize", "evaluate", *other)


def test_a_release_of_links_alone_still_ranks_its_names(tmp_path):
    release = download(tmp_path / "links", links=SPLITS)
    write_dataset({"cafe": ["Pie"]}, {"pie": [1] * 768}, [("test", "cafe", "Pie", [1] * 768)])
    run("recognize", "train")
    assert f"curate rebuild {release[1]}" in refusal("recognize", "train", *release)
    result = run("recognize", "predict", write("blue.png", circle("blue")), "--json", *release)
    best = json.loads(result.stdout)["ranking"][0]
    assert (best["restaurant"], best["dish"]) == ("dots", "A blue circle")
    assert "trained on another release" in result.stderr
