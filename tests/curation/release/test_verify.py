import contextlib
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from curation.release.checksums import summed_files, write_manifest_and_sums
from curation.release.reader import Release
from curation.release.verification import find_faults
from tests.helpers import HERE, curate, run, write, write_photos

TRAIN, TEST = "data/train-00000-of-00001.parquet", "data/test-00000-of-00001.parquet"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("verify")):
        run("crawl", "folder", write_photos("photos", {"a/soup": 6, "a/pie": 6, "b/stew": 6, "b/nuts": 2}))
        return curate().folder.resolve()


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "release")


def rewritten(folder, name, change):
    """The faults of a release whose checksums agree with a changed table."""
    pq.write_table(change(pq.read_table(folder / name)), folder / name)
    write_manifest_and_sums(folder, Release(folder).manifest)
    return "\n".join(find_faults(folder))


def test_a_download_from_the_hub_is_sound(folder, tmp_path):
    for name in (".gitattributes", ".git/HEAD", ".cache/huggingface/x"):
        write(folder / name, "x")
    assert find_faults(folder) == []
    cached = tmp_path / "datasets--a--b/snapshots/1"
    for number, name in enumerate([*summed_files(folder), "SHA256SUMS"]):
        (cached / name).parent.mkdir(parents=True, exist_ok=True)
        (cached / name).symlink_to(write(cached / f"../../blobs/{number}", (folder / name).read_bytes()))
    assert find_faults(cached) == []


def test_missing_changed_and_unlisted_files(folder):
    (folder / "croissant.json").unlink()
    write(folder / "README.md", "other")
    write(folder / "data/notes.txt", "more")
    assert find_faults(folder) == [
        "README.md has changed",
        "croissant.json is missing",
        "data/notes.txt is not listed in SHA256SUMS",
    ]


def test_no_path_leads_outside(folder):
    outside = Path(shutil.copy(folder / "README.md", folder.parent / "card"))
    (folder / "link").symlink_to(outside)
    sums = (folder / "SHA256SUMS").read_text()
    names = ["../card", str(outside), "link"]
    write(folder / "SHA256SUMS", sums + "".join(f"{sums[:64]}  {name}\n" for name in names))
    assert find_faults(folder) == [f"{name} leads outside the release" for name in names]


def test_any_damage_is_a_fault_and_no_traceback(folder):
    for name in [*summed_files(folder), "SHA256SUMS"]:
        whole = (folder / name).read_bytes()
        for damaged in (
            b"",
            b"[]",
            b'{"format_version": 1}',
            whole[:99],
            whole[:4] + b"\xff" * 99 + whole[103:],
        ):
            write(folder / name, damaged)
            assert any(name in fault for fault in find_faults(folder))
        (folder / name).unlink()
        assert f"{name} is missing" in find_faults(folder)
        write(folder / name, whole)
    assert "holds no release" in find_faults(folder / "absent")[0]


def test_schemas(folder):
    faults = rewritten(folder, "menus.parquet", lambda t: t.set_column(3, "position", t[3].cast(pa.string())))
    assert faults == "menus.parquet has position as string, not int64"


def test_references(folder):
    faults = rewritten(folder, "dishes.parquet", lambda table: table.slice(1))
    assert "menus names dish_id" in faults and "photos names dish_id" in faults


def test_counts_and_the_minimum(folder):
    faults = rewritten(folder, TRAIN, lambda table: table.slice(1))
    assert "train has 5 photos, but release.json says 6" in faults and "5 of the 6 photos needed" in faults


def test_leaks(folder):
    seen = pq.read_table(folder / TRAIN).slice(0, 1)
    faults = rewritten(folder, TEST, lambda table: pa.concat_tables([table, seen]))
    assert "leak: photo_id" in faults and "leak: dish_id" in faults and "outside its split" in faults


def test_shares_that_are_far_off_are_reported(folder):
    assert "data/ are far from 80/8/12: train 33%, validation 33%" in run("curate", "verify", folder).stdout


def test_a_dish_that_the_user_keeps_may_be_below_the_minimum(workspace):
    run("crawl", "folder", write_photos("photos", {"cafe/soup": 2}))
    write(HERE.overrides, f"id,action\n{curate().dishes['dish_id'][0]},keep\n")
    release = curate()
    assert list(release.photos["split"]) == ["train"] * 2 and find_faults(release.folder) == []
