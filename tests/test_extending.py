"""Users' own filters and models, as docs/extending.md shows them."""

import io
import json
import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter

from crawler.store import locator
from curation.project.fingerprint import write_fingerprints
from curation.project.init import init_workspace
from curation.publishing.freshness import require_current
from curation.stages.runner import run_stage
from menuset.compute import cached_map
from menuset.errors import UserError
from menuset.params import read_yaml
from menuset.user_code import UserCode, explain_user_code
from menuset.workspace import Workspace
from recognition import Recognizer
from recognition.models.storage import load_model
from recognition.models.training import TrainParams, train_model
from tests.conftest import ROOT
from tests.helpers import HERE, curate, files_of, picture, rejects, run, set_params, write
from tests.recognition.releases import write_dataset

pytestmark = pytest.mark.usefixtures("workspace")


def follow_the_docs(title):
    section = (ROOT / "docs" / "extending.md").read_text().split(f"## {title}\n")[1]
    code, params = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:2]
    write(code.split()[1], code)
    write(HERE.params_file, params)


def import_photos():
    edits = {
        "plain": lambda image: image,
        "banner": lambda image: image.resize((400, 100)),
        "small": lambda image: image.resize((70, 70)),
        "tiny": lambda image: image.resize((63, 63)),
        "dark": lambda image: ImageEnhance.Brightness(image).enhance(0.1),
        "pale": lambda image: image.point(lambda level: 235 + level // 13),
        "soft": lambda image: image.filter(ImageFilter.GaussianBlur(12)),
    }
    for name, edit in edits.items():
        edit(Image.open(io.BytesIO(picture(name)))).save(write(f"photos/cafe/soup/{name}.png", b""))
    run("crawl", "folder", "photos")


def rejected():
    return {Path(row.source).stem: row.reason for row in rejects("photo").itertuples()}


def test_thresholds_and_a_filter_reject_and_publish_sees_them():
    import_photos()
    release = curate()
    assert rejected() == {"tiny": "too_small"}
    assert not [key for key in release.manifest["built_from"]["params"] if "images" in key]

    follow_the_docs("A photo filter")
    with pytest.raises(UserError, match=r"older than images.filters in params.yaml"):
        require_current(HERE, release)
    require_current(HERE, release := curate())
    assert rejected() == {"tiny": "too_small", "banner": "filtered"}
    assert "my_filters:no_banners: over three times as wide as it is high" in set(rejects()["detail"])
    write("my_filters.py", Path("my_filters.py").read_text().replace("3 *", "5 *"))
    with pytest.raises(UserError, match=r"older than the code of images.filters"):
        require_current(HERE, release)

    limits = {"min_side": 80, "min_sharpness": 5, "min_brightness": 0.15, "max_brightness": 0.92}
    set_params(images=limits | {"filters": ["my_filters:no_banners"]})
    write(HERE.overrides, "id,action\ncafe/soup/tiny.png,keep\n")
    release = curate()
    assert rejected() == {"small": "too_small", "dark": "too_dark", "pale": "too_bright", "soft": "blurry"}
    set_params()
    with pytest.raises(UserError, match=r"older than images.min_side"):
        require_current(HERE, release)


def test_a_filter_runs_in_the_pool_once_for_each_version_of_its_code(monkeypatch):
    import_photos()
    curate()
    monkeypatch.setattr(cached_map, "SMALL_JOB_BYTES", 0)
    monkeypatch.setattr(locator, "SHARD_PHOTOS", 3)
    monkeypatch.setenv("MENUSET_WORKERS", "2")
    write("kit/__init__.py", "")
    write("kit/words.py", "WHY = 'no'")
    write(
        "kit/mine.py",
        "import os\nfrom .words import WHY\n"
        "def judge(image):\n    print(os.getpid(), file=open('calls', 'a'))\n    return WHY",
    )
    set_params(images={"filters": ["kit.mine:judge"]})
    write(HERE.overrides, "id,action\ncafe/soup/plain.png,keep\n")
    assert list(curate().photos["source"]) == ["cafe/soup/plain.png"]
    run_stage(HERE, "images")
    calls = Path("calls").read_text().split()
    assert len(calls) == 5 and str(cached_map.os.getpid()) not in calls

    write("kit/words.py", "WHY = 1234")
    with pytest.raises(UserError, match=r"kit.mine:judge returned int"):
        run_stage(HERE, "images")
    monkeypatch.setenv("MENUSET_WORKERS", "1")
    write("kit/mine.py", "def judge(image):\n    return 1 / 0")
    with pytest.raises(UserError, match=r"on photo \w{64}: ZeroDivisionError.* \(mine.py, line 2\)$"):
        run_stage(HERE, "images")


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("faulty.py", "", "write module:name"),
        ("absent:judge", "", "No module named 'absent'"),
        ("faulty:judge", "judge = 1", "no function or class named judge"),
        ("faulty:judge", "def judge(:", r"SyntaxError.*faulty.py, line 1"),
        ("faulty:judge", "\nraise SystemExit('a\\nb')", r"SystemExit: a b \(faulty.py, line 2\)"),
        ("json:loads", "", "an installed module is also named json"),
    ],
)
def test_a_mistake_gets_one_line(name, code, message):
    write("faulty.py", code)
    write("json.py", "")
    with pytest.raises(UserError, match=rf"\Aimages.filters: {name}.*{message}.*\Z"):
        UserCode(HERE.root, "images.filters", name).load()
    assert sys.modules["json"] is json


def test_a_module_that_was_run_and_not_imported_can_be_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "script", script := ModuleType("script"))
    script.judge = len
    assert UserCode(HERE.root, "images.filters", "script:judge").load() is len


def test_each_workspace_has_its_own_modules():
    for folder in ("one", "two"):
        write(f"{folder}/shared/words.py", f"WORD = {folder!r}")
        write(f"{folder}/same.py", "from shared import words\ndef word(): return words.WORD")
        assert UserCode(Path(folder), "", "same:word").load()() == folder
    with pytest.raises(UserError, match="No module named 'same'"):
        UserCode(HERE.root, "", "same:word").load()


def test_fingerprints_follow_the_users_code_and_what_it_imports():
    def changed_by(file, text):
        before = files_of(HERE.fingerprints)
        write(file, text)
        write_fingerprints(HERE)
        return {str(name) for name, text in files_of(HERE.fingerprints).items() if before.get(name) != text}

    set_params(images={"filters": ["mine:judge"]}, train={"model": "net:Net"})
    write("net.py", "from layers import dense\nraise SystemExit")
    changed_by("mine.py", "def judge(image):\n    import limits")
    assert changed_by("limits.py", "A = 1") == {"images"}
    assert changed_by("layers/dense.py", "A = 1") == {"train", "evaluate"}
    assert changed_by("unused.py", "A = 1") == set()


def test_init_gives_an_old_workspace_the_new_parameters():
    Path(".dvc").mkdir()
    write("dvc.yaml", "stages: {images: {cmd: curate images}}")
    set_params(filter={"min_photos": 2})
    init_workspace(HERE)
    assert read_yaml(Path("dvc.yaml"))["stages"]["images"]["params"] == ["images"]
    assert read_yaml(HERE.params_file)["images"]["filters"] == []


def dataset():
    axes = dict(zip("abcd", np.eye(768), strict=False))
    return write_dataset({"Cafe": list(axes)}, axes, [("train", "Cafe", *each) for each in axes.items()])


def test_a_model_trains_and_loads_only_while_the_parameters_name_it(workspace, tmp_path, monkeypatch):
    follow_the_docs("A model")
    train_model(dataset(), HERE.params("train", TrainParams), HERE.model)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("recognition.food.prompt_vectors", lambda _: np.zeros((200, 768)))
    recognizer = Recognizer(workspace)
    assert type(recognizer.model).__name__ == "Centred"
    assert recognizer.predict_embedded(None, np.eye(768)[2]).ranking[0].dish == "c"

    elsewhere = Workspace(workspace)
    write(workspace / "stranger.py", "open('ran', 'w')")
    manifest = elsewhere.model / "model.json"
    write(manifest, manifest.read_text().replace("my_model:", "stranger:"))
    with pytest.raises(UserError, match=r"needs the code 'stranger:Centred'"):
        load_model(elsewhere, elsewhere.model)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("class Net: pass", "not a subclass"),
        ("class Net(Model): pass", "lacks encode_items, encode_photos, score, train"),
        ("class Net(ZeroShot):\n train = classmethod(lambda *_: None)", "must return the model"),
        ("class Net(ZeroShot):\n train = classmethod(lambda c, *_: c({}, {'a': {1}}))", "details JSON"),
        ("class Net(ZeroShot):\n train = classmethod(lambda *_: {}['a'])", r"KeyError.*net.py, line 3"),
    ],
)
def test_a_faulty_model_gets_one_line(code, message):
    write("net.py", f"from recognition.models.zero_shot import Model, ZeroShot\n{code}")
    with pytest.raises((UserError, KeyError)) as caught:
        train_model(dataset(), TrainParams(model="net:Net", seed=0), HERE.model)
    assert re.search(message, explain_user_code(caught.value) or str(caught.value))
