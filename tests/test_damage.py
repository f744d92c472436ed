"""Damaged files: a cache computes them again, and the rest get one line with a remedy that works."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from crawler import cli as crawl_cli
from crawler.commands.failures import explain_failure
from crawler.store.locator import crawl_shards
from curation import cli as curate_cli
from curation.photos.inspection import inspections
from menuset.console import run_app
from recognition import cli as recognize_cli
from recognition.encoder import cpu
from recognition.journal import camera_roll
from tests.helpers import HERE, crawled, curate, files_of, picture, run, write, write_photos
from tests.recognition.releases import MadeUpEncoder
from tests.stand_ins.restaurant import restaurant_site

DAMAGES = {
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "empty": lambda path: path.write_bytes(b""),
    "foreign": lambda path: path.write_bytes(b"not what it was" * 100),
}


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs a command in this process, and returns its line of error, if any."""

    def call(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            run_app(
                {"crawl": crawl_cli.app, "curate": curate_cli.app, "recognize": recognize_cli.app}[name],
                explain_failure,
            )
        return capsys.readouterr().err.splitlines()[-1] if ended.value.code else None

    return call


@pytest.fixture
def crawl_folder(workspace, command):
    write_photos("photos", {"cafe/soup": 2})
    assert not command("crawl", "folder", "photos", "--name", "one")
    return HERE.crawls / "one"


def stored_photos():
    return {
        each for shard in crawl_shards(HERE, list(crawled()["photos"]["photo_id"])) for each in shard.read()
    }


def test_the_cache_computes_again_what_it_cannot_trust(crawl_folder):
    ids = list(crawled()["photos"]["photo_id"])
    expected = inspections(HERE, ids)
    [path] = HERE.own_cache.glob("*/*.parquet")
    write(path.with_name("notes.txt"), "mine")
    for damage in (
        *DAMAGES.values(),
        lambda path: pq.write_table(pa.table({"photo_id": ids}), path),
        lambda path: path.write_bytes(path.read_bytes()[:60] + b"\1\2\3" + path.read_bytes()[63:]),
    ):
        damage(path)
        assert inspections(HERE, ids) == expected == pq.read_table(path).sort_by("photo_id")


def rot(path):
    """A changed byte that leaves the file's size and time."""
    found = path.stat()
    path.write_bytes(b"?" + path.read_bytes()[1:])
    os.utime(path, ns=(found.st_atime_ns, found.st_mtime_ns))


def test_importing_again_mends_a_pack(crawl_folder, command):
    originals = stored_photos()
    assert not command("crawl", "collect") and not command("curate", "text")
    for damage in (*DAMAGES.values(), Path.unlink, rot):
        pack = crawl_folder / "photos-00000.pack"
        damage(pack)
        if damage is not DAMAGES["foreign"]:  # It is mended also where nothing has met the damage yet.
            assert "run the `crawl` command that made one again" in command("curate", "images")
        assert not command("crawl", "folder", "photos", "--name", "one")
        assert stored_photos() == originals


def test_crawling_again_fetches_only_the_damaged_photo(workspace, serve):
    site = serve(restaurant_site("Olive", {"Soup": 3}))
    run("crawl", "site", site.url, "--delay", 0)
    originals, [pack] = stored_photos(), HERE.crawls.glob("*/*.pack")
    pack.write_bytes(b"?" + pack.read_bytes()[1:])
    site.requests.clear()
    run("crawl", "site", site.url, "--delay", 0)
    assert stored_photos() == originals and sum(path.endswith(".jpg") for path in site.paths) == 1


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_database_is_named(crawl_folder, command, damage):
    database = crawl_folder / "crawl.sqlite"
    DAMAGES[damage](database)
    again = ("folder", "photos", "--name", "one")
    for arguments in (("status",), ("collect",), again):
        assert f"{database} is damaged; restore" in command("crawl", *arguments)
    shutil.move(crawl_folder, "aside")
    assert not command("crawl", *again) and len(stored_photos()) == 2


def test_a_damaged_output_is_named_and_built_again(crawl_folder, command):
    curate()
    built = files_of(HERE.release)
    for path, reader, damage in (
        (HERE.snapshot / "photos.parquet", "text", "cut"),
        (HERE.snapshot / "snapshot.json", "text", "empty"),
        (HERE.stages / "filter" / "notes.json", "split", "foreign"),
        (HERE.release / "release.json", "results", "cut"),
    ):
        DAMAGES[damage](path)
        assert command("curate", reader) == f"error: {path} is damaged; run `curate repair`, then `dvc repro`"
        assert not command("curate", "repair") and not path.exists()
        curate()
    assert files_of(HERE.release) == built
    pq.write_table(pa.table({"mine": [1]}), HERE.release / "dishes.parquet")
    assert "run `curate repair`, then `dvc repro`" in command("curate", "publish", "../copy")
    assert not command("curate", "repair") and not (HERE.release / "dishes.parquet").exists()


def test_damaged_embeddings_are_named_and_made_again(crawl_folder, command):
    curate()
    assert not command("recognize", "embed")
    path = HERE.embeddings / "photos.parquet"
    sound = path.read_bytes()
    DAMAGES["cut"](path)
    assert f"{path} is damaged; run `curate repair`" in command("recognize", "audit")
    assert not command("curate", "repair") and not command("recognize", "embed")
    assert path.read_bytes() == sound


@pytest.mark.slow
def test_a_damaged_encoder_is_exported_again(tmp_path, monkeypatch):
    sound = cpu.CpuEncoder()
    expected, exports = sound.embed_names(["soup"]), []

    def export(checkpoint, folder):
        exports.append(folder)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for path in sound.folder.iterdir():
            (folder / path.name).symlink_to(path)

    monkeypatch.setattr(cpu, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(cpu, "_export", export)
    for name in ("names.onnx", "token_vectors.npy", "pieces.parquet"):
        encoder = cpu.CpuEncoder()
        (encoder.folder / name).unlink()
        with (sound.folder / name).open("rb") as file:
            write(encoder.folder / name, file.read(1000))
        assert np.array_equal(encoder.embed_names(["soup"]), expected)
    assert len(exports) == 4


def test_the_journal_erases_deleted_photos_and_replaces_a_damaged_memory(workspace, monkeypatch):
    monkeypatch.setattr(camera_roll, "not_food_probability", lambda *_: [0])
    monkeypatch.setattr(
        camera_roll, "photo_metadata", lambda content: SimpleNamespace(taken=None, point=(len(content), 8.5))
    )
    memory, folder = Path("seen.sqlite"), write_photos("roll", {"lunch": 2})

    def read():
        return camera_roll.scan_folder(folder, memory, MadeUpEncoder(lambda _: np.ones((1, 4))))

    first = read()
    traces = [
        f"[{len(picture('lunch', 0))}, 8.5]",
        first.thumbnails[first.shots[0].photo_id]["uri"][1000:1030],
    ]
    with closing(sqlite3.connect(memory)) as db:
        db.execute(f"CREATE TABLE shots_0_earlier AS SELECT * FROM {camera_roll.table_of(MadeUpEncoder())}")
    assert all(trace.encode() in memory.read_bytes() for trace in traces)
    first.shots[0].path.unlink()
    assert read().new == 0 and not any(trace.encode() in memory.read_bytes() for trace in traces)
    for damage in DAMAGES.values():
        damage(memory)
        assert read().new == 1
