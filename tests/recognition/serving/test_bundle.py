import json
import os
import shutil
import subprocess
from dataclasses import asdict
from pathlib import Path

import httpx
import pandas as pd
import pytest

from menuset.errors import UserError
from recognition import Recognizer
from recognition.serving.bundle import read_bundle, write_bundle
from tests.helpers import HERE, files_of, picture, set_params, write
from tests.recognition.served import ask, serving

QUESTIONS = [
    {},
    {"at": "50,8"},
    {"at": "51,8"},
    {"at": "1,1"},
    {"restaurant": "harb"},
    {"menu": "Red tea\nPie"},
]


@pytest.fixture
def copied(home, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(home / "workspace", tmp_path / "workspace"))


@pytest.fixture
def bundle(copied, tmp_path):
    write_bundle(Recognizer(), tmp_path / "bundle")
    return tmp_path / "bundle"


def test_it_gives_the_same_answers_with_no_workspace_or_cache(client, bundle, tmp_path, monkeypatch):
    expected = [ask(client, **question).raise_for_status().text for question in QUESTIONS]
    monkeypatch.chdir(tmp_path)
    shutil.rmtree("workspace")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    with serving(read_bundle(bundle.rename("moved"))) as bundled:
        assert [ask(bundled, **question).text for question in QUESTIONS] == expected
    assert not (tmp_path / "empty").exists()


def test_it_holds_no_photo_and_no_path(bundle, tmp_path):
    for path in filter(Path.is_file, bundle.rglob("*")):
        content = pd.read_parquet(path).to_csv().encode() if path.suffix == ".parquet" else path.read_bytes()
        assert not any(part in content for part in (b"\x89PNG", b"/home/me", bytes(tmp_path))), path


def test_it_replaces_only_a_bundle_and_loses_no_file(bundle, tmp_path):
    write_bundle(Recognizer(), bundle)
    write(tmp_path / "other" / "bundle.json", '{"format_version": 1}')
    notes = write(bundle / "code" / "notes.txt", "mine")
    before = files_of(tmp_path)
    for folder in (bundle, tmp_path / "other", notes, HERE.datasets, Path(), tmp_path):
        with pytest.raises(UserError):
            write_bundle(Recognizer(), folder)
    assert files_of(tmp_path) == before


def test_a_takedown_that_no_build_has_applied_stops_it(copied, tmp_path):
    write(HERE.overrides, "id,action\nHarbour,takedown\n")
    with pytest.raises(UserError, match="takedown"):
        write_bundle(Recognizer(), tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_a_users_own_model_goes_along(copied, tmp_path):
    write("mine/model.py", "from recognition.models.zero_shot import ZeroShot\nclass Mine(ZeroShot): pass\n")
    write("mine/__init__.py", "")
    set_params(embed={"encoder": "toy:Toy"}, train={"model": "mine.model:Mine"})
    manifest = HERE.model / "model.json"
    manifest.write_text(manifest.read_text().replace('"default"', '"mine.model:Mine"'))
    write_bundle(Recognizer(), tmp_path / "bundle")
    shutil.rmtree("mine")
    assert type(read_bundle(tmp_path / "bundle").model).__name__ == "Mine"


def test_a_newer_or_incomplete_bundle_is_refused(bundle):
    (bundle / "catalog" / "texts.npy").write_bytes(b"cut")
    with pytest.raises(UserError, match="missing or changed"):
        read_bundle(bundle)
    manifest = json.loads((bundle / "bundle.json").read_bytes())
    write(bundle / "bundle.json", json.dumps(manifest | {"format_version": 3}))
    with pytest.raises(UserError, match="newer"):
        read_bundle(bundle)


def test_the_real_encoder_is_served_from_an_empty_home(workspace, tmp_path, monkeypatch, few_general_names):
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    photo, menu = picture("soup"), ["Soup", "Pizza"]
    expected = asdict(Recognizer().predict(photo, menu=menu))
    write_bundle(Recognizer(), bundle := tmp_path / "bundle")
    few = "import recognition.general as g; g.GENERAL_NAMES = ('french fries', 'ice cream', 'pizza', 'sushi')"
    command = ["python", "-c", f"{few}\nfrom recognition.cli import main; main()", "serve", "--port", "0"]
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH")}
    environment |= {"HOME": str(workspace), "HF_HUB_OFFLINE": "1", "MENUSET_TOKEN": "right"}
    with subprocess.Popen(command, cwd=bundle, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=server.stdout.readline().split()[2], timeout=120) as client:
                assert ask(client, photo).status_code == 401
                answer = ask(client, photo, headers={"Authorization": "Bearer right"}, menu="\n".join(menu))
        finally:
            server.terminate()
    assert server.returncode == 0
    shutil.rmtree(bundle)
    assert answer.json() == {"photo": "lunch.png", **expected} and not list(workspace.iterdir())
