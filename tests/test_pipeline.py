"""The whole pipeline, through real DVC and the real encoder."""

import json
import re
import socket

import pytest

from crawler import paths
from crawler.params import read_yaml
from curation.workspace import PIPELINE
from tests.helpers import files_of, run, write, write_photos


def repro(*options):
    result = run("dvc", "repro", *options)
    return set(re.findall(r"Running stage '(\w+)'", result.output)), result.output


def set_param(old, new):
    paths.PARAMS.write_text(paths.PARAMS.read_text().replace(old, new, 1))


def test_from_a_folder_to_answers(workspace):
    run("curate", "init", ".")
    run("crawl", "folder", write_photos("photos", {f"cafe/dish {n}": 1 for n in range(8)}))
    crawls = files_of(paths.CRAWLS)
    predict = ["recognize", "predict", "photos/cafe/dish 0/0.jpg", "--json"]

    assert "The splits are empty" in repro()[1]
    answer = json.loads(run(*predict, "--menu", write("menu.txt", "pie\nsoup\n")).stdout)
    assert {item["dish"] for item in answer["ranking"]} == {"pie", "soup"}
    assert repro()[0] == {"fingerprint", "collect"}

    set_param("min_photos: 6", "min_photos: 1")
    set_param("seed: 0", "seed: 1")
    stages, output = repro()
    assert "train" in stages and not stages & {"text", "images", "dedupe"}
    assert "Photos: 0 embedded, 8 from the cache" in output
    assert 0 <= json.loads((paths.REPORTS / "metrics.json").read_text())["random_menu"]["ranking_loss"] <= 1
    assert "top1" in run("dvc", "metrics", "show").stdout
    assert "index.html" in run("dvc", "plots", "show").stdout

    repro("--force", "text")
    assert files_of(paths.CRAWLS) == crawls


def test_no_output_is_in_or_around_the_crawls():
    stages = read_yaml(PIPELINE)["stages"].values()
    outputs = [out if isinstance(out, str) else next(iter(out)) for stage in stages for out in stage["outs"]]
    assert not [
        out for out in outputs if paths.CRAWLS.is_relative_to(out) or out.startswith(str(paths.CRAWLS))
    ]


def test_tests_cannot_look_up_other_hosts():
    with pytest.raises(socket.gaierror, match="tests may not"):
        socket.getaddrinfo("menuset.invalid", 80)
    probe = "import socket; socket.getaddrinfo('menuset.invalid', 80)"
    assert "tests may not" in run("python", "-c", probe, check=False).stderr
