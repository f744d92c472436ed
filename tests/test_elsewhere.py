"""A workspace works from any folder, and leaves that folder as it was."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from crawler.snapshot.collect import collect
from curation.publishing.publish import publish
from curation.release.build import build_release
from curation.report.build import build_report
from curation.stages import STAGES
from curation.stages.runner import run_stage
from menuset.workspace import Workspace
from recognition import Recognizer
from tests.helpers import HERE, curate, files_of, run, set_params, write, write_photos
from tests.recognition.releases import MadeUpEncoder


@pytest.fixture
def leave(workspace, tmp_path, monkeypatch):
    """Goes to a folder whose own files would each stop a run that read them."""

    def go():
        other = tmp_path / "other"
        for name in ("params.yaml", "overrides.csv", "splits.csv", "decisions.lock", "published.parquet"):
            write(other / name, "[")
        (other / "datasets" / "cache").mkdir(parents=True)
        monkeypatch.chdir(other)
        return Workspace("../workspace"), set(Path().rglob("*"))

    return go


def test_curation_gives_the_same_release_from_another_folder(leave, tmp_path):
    run("crawl", "folder", write_photos("photos", {"cafe/soup": 4, "cafe/pie": 3}))
    set_params(filter={"min_photos": 3})
    write(HERE.overrides, "id,action\ncafe/soup/0.jpg,takedown\n")
    expected = files_of(curate().folder)
    for folder in (HERE.snapshot, HERE.stages, HERE.release, HERE.cache):
        shutil.rmtree(folder)
    HERE.decisions.unlink()

    elsewhere, before = leave()
    collect(elsewhere, lambda _: None)
    for stage in STAGES:
        run_stage(elsewhere, stage)
    build_release(elsewhere)
    build_report(elsewhere)
    publish(elsewhere, str(tmp_path / "out"), True, public=False, dry_run=False)
    assert files_of(elsewhere.release) == expected
    assert all(path.exists() for path in (elsewhere.cache, elsewhere.decisions, elsewhere.published))
    assert set(Path().rglob("*")) == before


def test_a_recognizer_uses_the_cache_of_its_own_workspace(leave, monkeypatch):
    asked = []
    encoder = MadeUpEncoder(names=lambda names: asked.extend(names) or np.eye(len(names), 768))
    monkeypatch.setattr("recognition.prediction.recognizer.chosen_encoder", lambda *_: encoder)
    HERE.cache.mkdir(parents=True)
    elsewhere, before = leave()
    for _ in range(2):
        Recognizer("../workspace").prepare(["Soup", "Pie"])
    assert sorted(asked) == ["Pie", "Soup"] and any(elsewhere.cache.glob("embed-names-*/*.parquet"))
    assert set(Path().rglob("*")) == before
