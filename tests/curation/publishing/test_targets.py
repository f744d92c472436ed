import hashlib
import json
import shutil
import sys

import pytest
from filelock import FileLock

from curation.publishing.targets import s3 as s3_module
from curation.publishing.targets import target_for
from menuset.errors import UserError
from tests.stand_ins.hub import READ_TOKEN, error, hub_for

V1, V2 = "1.0.0", "2.0.0"
REPO = "hf://user/food"


@pytest.fixture
def hub(serve, monkeypatch, tmp_path):
    return hub_for(serve, monkeypatch, tmp_path / "hub-home")


@pytest.fixture
def release(tmp_path):
    def make(name, version=V1):
        files = {
            "data/shared.parquet": b"in every release",
            "data/train.parquet": f"train of {name}".encode(),
            f"{name}/only.parquet": f"only in {name}".encode(),
            "README.md": f"# {name}".encode(),
            "release.json": json.dumps({"version": version}).encode(),
        }
        sums = "".join(f"{hashlib.sha256(content).hexdigest()}  {path}\n" for path, content in files.items())
        for path, content in (files | {"SHA256SUMS": sums.encode()}).items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / path).write_bytes(content)
        return tmp_path / name

    return make


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def objects(s3):
    keys = [item["Key"] for item in s3.client.list_objects_v2(Bucket=s3.name).get("Contents", [])]
    return {k.removeprefix("food/"): s3.client.get_object(Bucket=s3.name, Key=k)["Body"].read() for k in keys}


def on_hub(server, revision="main"):
    return {k: v for k, v in server.repos["user/food"].files(revision).items() if k != ".gitattributes"}


def interrupt():
    raise KeyboardInterrupt


def watch(monkeypatch, owner, method, before_call=None, action=interrupt):
    """Records the calls that finish, and runs `action` once ahead of the one with that index."""
    real, calls, actions = getattr(owner, method), [], {before_call: action}

    def watched(*arguments):
        actions.pop(len(calls), lambda: None)()
        real(*arguments)
        calls.append(arguments)

    monkeypatch.setattr(owner, method, watched)
    return calls


@pytest.mark.parametrize("text", ["", "gs://a/b", "hf://food", "hf://a/b/c", "s3://", "s3://key:secret@a/b"])
def test_bad_addresses_are_refused_without_their_secrets(text):
    with pytest.raises(UserError) as refusal:
        target_for(text)
    assert "secret" not in str(refusal.value)


def test_a_folder_takes_one_release(release, tmp_path):
    a, target = release("a"), target_for(str(tmp_path / "out/food"))
    assert not target.is_published(a, V1) and not (tmp_path / "out").exists()
    target.upload(a, V1)
    assert target.is_published(a, V1)
    with pytest.raises(UserError, match=f"out/food-{V2}"):
        target.upload(release("b", V2), V2)
    assert contents(tmp_path / "out") == {f"food/{name}": data for name, data in contents(a).items()}
    (tmp_path / "out/food/README.md").unlink()
    with pytest.raises(UserError, match="lost README"):
        target.is_published(a, V1)


def test_a_folder_is_refused_when_it_is_taken(release, tmp_path):
    a = release("a")
    for path, reason in {
        tmp_path: "other files",
        a / "x": "itself",
        release("b") / "README.md": "a file",
    }.items():
        with pytest.raises(UserError, match=reason):
            target_for(str(path)).upload(a, V1)
    with FileLock(tmp_path / ".food.lock"), pytest.raises(UserError, match="another command"):
        target_for(str(tmp_path / "food")).upload(a, V1)


def test_a_folder_resumes_with_other_content(release, tmp_path, monkeypatch):
    b, target = release("b"), target_for(str(tmp_path / "food"))
    copies = watch(monkeypatch, shutil, "copyfile", 4)
    with pytest.raises(KeyboardInterrupt):
        target.upload(release("a"), V1)
    assert not (tmp_path / "food").exists()
    target.upload(b, V1)
    assert contents(tmp_path / "food") == contents(b) and not (tmp_path / "food/a").exists()
    assert [source.name for source, _ in copies].count("shared.parquet") == 1


def test_s3_takes_one_release_and_marks_it_last(release, s3, monkeypatch):
    a, target = release("a"), target_for(f"{s3.url}/food/")
    assert not target.is_published(a, V1) and not objects(s3)
    copies = watch(monkeypatch, target.s3, "cp_file")
    target.upload(a, V1)
    assert copies[-1][1].endswith("/release.json") and target.is_published(a, V1)
    with pytest.raises(UserError, match=r"release\.version"):
        target.upload(release("b"), V1)
    assert objects(s3) == contents(a)


@pytest.mark.parametrize("second", ["a", "b"])
@pytest.mark.parametrize("step", ["put_file", "cp_file"])
def test_s3_resumes(release, s3, monkeypatch, step, second):
    monkeypatch.setattr(s3_module, "SILENCE_SECONDS", 0)
    target = target_for(f"{s3.url}/food")
    sent = watch(monkeypatch, target.s3, "put_file")
    watch(monkeypatch, target.s3, step, 4)
    with pytest.raises(KeyboardInterrupt):
        target.upload(release("a"), V1)
    visible = [name for name in objects(s3) if not name.startswith(".")]
    assert "release.json" not in visible and bool(visible) == (step == "cp_file")
    target.upload(release(second), V1)
    assert objects(s3) == contents(release(second))
    assert len({key for _, key in sent}) == len(sent)


@pytest.mark.parametrize(("step", "call"), [("put_file", 2), ("cp_file", 1), ("cp_file", 5)])
def test_s3_publisher_that_is_overtaken_places_nothing(release, s3, monkeypatch, step, call):
    monkeypatch.setattr(s3_module, "SILENCE_SECONDS", 0)
    b, slow, fast = release("b"), target_for(f"{s3.url}/food"), target_for(f"{s3.url}/food")
    watch(monkeypatch, slow.s3, step, call, lambda: fast.upload(b, V1))
    with pytest.raises(UserError, match="other content"):
        slow.upload(release("a"), V1)
    assert objects(s3) == contents(b)


def test_s3_leaves_a_working_publisher_alone(release, s3, monkeypatch):
    a, first, second = release("a"), target_for(f"{s3.url}/food"), target_for(f"{s3.url}/food")
    watch(monkeypatch, first.s3, "cp_file", 1)
    with pytest.raises(KeyboardInterrupt):
        first.upload(a, V1)
    watch(monkeypatch, first.s3, "cp_file", 1)

    def first_works_on(_):
        with pytest.raises(KeyboardInterrupt):
            first.upload(a, V1)

    monkeypatch.setattr(s3_module, "sleep", first_works_on)
    with pytest.raises(UserError, match="another command"):
        second.upload(release("b"), V1)
    first.upload(a, V1)
    assert objects(s3) == contents(a)


def test_s3_says_what_is_wrong(release, s3, monkeypatch):
    a = release("a")
    s3.put("food/README.md", b"mine")
    with pytest.raises(UserError, match="other files"):
        target_for(f"{s3.url}/food").upload(a, V1)
    with pytest.raises(UserError, match="does not exist"):
        target_for("s3://absent/food").is_published(a, V1)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(UserError, match="no credentials"):
        target_for(s3.url).is_published(a, V1)
    monkeypatch.setitem(sys.modules, "s3fs", None)
    with pytest.raises(UserError, match="s3 extra"):
        target_for(s3.url)


@pytest.mark.parametrize("public", [False, True])
def test_hub_keeps_each_version_and_its_visibility(release, hub, public):
    a, b, target = release("a"), release("b", V2), target_for(REPO, public)
    assert not target.is_published(a, V1) and not hub.repos
    target.upload(a, V1)
    target_for("hf://datasets/user/food", not public).upload(b, V2)
    target.upload(a, V1)
    assert target.is_published(a, V1) and target.is_published(b, V2)
    with pytest.raises(UserError, match=r"release\.version"):
        target.upload(release("c"), V1)
    assert on_hub(hub, V1) == contents(a) and on_hub(hub, V2) == on_hub(hub) == contents(b)
    assert hub.repos["user/food"].private != public and len(hub.repos["user/food"].commits) == 3


@pytest.mark.parametrize("step", ["store", "commit", "tag"])
def test_hub_resumes(release, hub, step):
    a, target = release("a"), target_for(REPO)
    hub.before[step] = lambda: error(400)
    with pytest.raises(UserError) as failure:
        target.upload(a, V1)
    assert "secret" not in str(failure.value) and not target.is_published(a, V1)
    assert on_hub(hub) == (contents(a) if step == "tag" else {})
    target.upload(a, V1)
    assert on_hub(hub, V1) == contents(a) and len(hub.uploads) == 3


def test_hub_tags_an_untagged_version_before_the_next(release, hub):
    hub.before["tag"] = lambda: error(400)
    with pytest.raises(UserError):
        target_for(REPO).upload(release("a"), V1)
    target_for(REPO).upload(release("b", V2), V2)
    assert on_hub(hub, V1) == contents(release("a"))


def test_hub_publishers_cannot_mix(release, hub):
    b = release("b")
    hub.before["commit"] = lambda: target_for(REPO).upload(b, V1)
    with pytest.raises(UserError, match="someone else"):
        target_for(REPO).upload(release("a"), V1)
    assert on_hub(hub) == on_hub(hub, V1) == contents(b)


def test_hub_spares_foreign_files(release, hub):
    repo = hub.add("user/food", True, {"README.md": b"mine"})
    with pytest.raises(UserError, match="overwrite README"):
        target_for(REPO).upload(release("a"), V1)
    repo.commit({"NOTES.md": b"mine"})
    target_for(REPO).upload(release("a"), V1)
    assert on_hub(hub) == contents(release("a")) | {"NOTES.md": b"mine"}


@pytest.mark.parametrize(
    ("token", "reason"), [("", "no token"), ("hf_wrong", "not accept"), (READ_TOKEN, "may not write")]
)
def test_hub_explains_tokens(release, hub, monkeypatch, token, reason):
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(UserError, match=reason) as refusal:
        target_for(REPO).upload(release("a"), V1)
    assert "hf_" not in str(refusal.value) and not hub.repos
