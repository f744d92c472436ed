"""The whole pipeline, through real DVC and the real encoder."""

import io
import json
import re
import socket

import pytest
from PIL import Image, ImageDraw

from curation.project.init import PIPELINE
from curation.release.reader import Release
from menuset.params import read_yaml
from tests.helpers import HERE, files_of, picture, refusal, run, write


def repro(*options):
    result = run("dvc", "repro", *options)
    return set(re.findall(r"Running stage '(\w+)'", result.output)), result.output


def set_param(old, new):
    HERE.params_file.write_text(HERE.params_file.read_text().replace(old, new, 1))


def lettered(dish):
    """A drawing with the dish's name across it. The encoder reads, so the right answer is known."""
    drawing, file = Image.open(io.BytesIO(picture(dish))), io.BytesIO()
    ImageDraw.Draw(drawing).text(
        (160, 120), dish, "black", anchor="mm", font_size=80, stroke_width=6, stroke_fill="white"
    )
    drawing.save(file, "JPEG")
    return file.getvalue()


def commit():
    run("git", "add", ".")
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Results")


def test_from_a_folder_to_answers_and_on_to_a_clone(workspace, tmp_path, monkeypatch):
    run("git", "init")
    run("curate", "init", ".")
    photos = tmp_path / "photos"
    for dish in ("pizza", "sushi", "taco", "ramen", "salad", "curry", "donut", "steak"):
        write(photos / f"cafe/{dish}/0.jpg", lettered(dish))
    set_param("sources: []", f"sources: [folder {photos}]")
    predict = ["recognize", "predict", photos / "cafe/pizza/0.jpg", "--json"]

    assert "few_photos is the default config" in repro()[1]
    assert all(path.stat().st_nlink > 1 for _, path in Release(HERE.release).photo_files())
    answer = json.loads(run(*predict, "--menu", write("menu.txt", "pie\nsoup\n")).stdout)
    assert {item["dish"] for item in answer["ranking"]} == {"pie", "soup"}

    set_param("min_photos: 6", "min_photos: 1")
    set_param("seed: 0", "seed: 1")
    stages, output = repro()
    assert "train" in stages and not stages & {"text", "images", "dedupe"}
    assert "Photos: 0 embedded, 8 from the cache" in output
    scores = json.loads((HERE.reports / "metrics.json").read_text())["random_menu"]
    assert (scores["ranking_loss"], scores["top1"]) == (0, 1)
    assert "top1" in run("dvc", "metrics", "show").stdout
    assert "index.html" in run("dvc", "plots", "show").stdout

    commit()
    crawls = files_of(HERE.crawls)
    output = run("dvc", "exp", "run", "--temp", "-S", "split.seed=2", "embed").output
    assert "runs no source" in output and "Photos: 0 embedded, 8 from the cache" in output
    assert files_of(HERE.crawls) == crawls

    # As after `curate publish`, whose pins leave the split stage stale.
    pins = Release(HERE.release).photos[["dish_id", "split"]]
    pins.to_csv(HERE.pinned_splits, mode="a", header=False, index=False)
    run("dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    run("dvc", "push")
    commit()
    results = [files_of(folder) for folder in (HERE.snapshot, HERE.release, HERE.model)]
    run("git", "clone", ".", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert "dvc pull" in refusal("dvc", "repro")
    run("dvc", "pull")
    assert repro()[0] == {"fingerprint", "collect", "filter", "split"}
    assert [files_of(folder) for folder in (HERE.snapshot, HERE.release, HERE.model)] == results
    assert not HERE.crawls.exists()
    prediction = run(*predict)
    ranking = json.loads(prediction.stdout)["ranking"]
    assert len(ranking) == 8 and ranking[0]["dish"] == "pizza" and not prediction.stderr


def test_no_output_is_in_or_around_the_crawls():
    stages = read_yaml(PIPELINE)["stages"].values()
    outputs = [out if isinstance(out, str) else next(iter(out)) for stage in stages for out in stage["outs"]]
    assert not [out for out in outputs if HERE.crawls.is_relative_to(out) or out.startswith(str(HERE.crawls))]


def test_tests_cannot_look_up_other_hosts():
    with pytest.raises(socket.gaierror, match="tests may not"):
        socket.getaddrinfo("menuset.invalid", 80)
    probe = "import socket; socket.getaddrinfo('menuset.invalid', 80)"
    assert "tests may not" in run("python", "-c", probe, check=False).stderr
