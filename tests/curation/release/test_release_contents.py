"""A release as other people's tools read it."""

import contextlib
import shutil

import datasets
import duckdb
import mlcroissant
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from markdown_it import MarkdownIt

from curation.params import ReleaseParams
from curation.release import image_cells, shards
from curation.release.checksums import write_manifest_and_sums
from curation.release.reader import Release
from curation.release.verification import find_faults
from curation.schemas import IMAGE
from menuset.errors import UserError
from tests.helpers import HERE, curate, files_of, run, set_params, write, write_photos

ROWS = {"train": 6, "validation": 6, "test": 6, "reference": 2, "restaurants": 2, "menus": 4, "dishes": 4}
ROWS["few_photos_train"] = 2


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("contents")):
        counts = {"a/soup": 6, "a/pie": 6, "b/stew": 6, "b/nuts": 2}
        run("crawl", "folder", write_photos("private-name", counts))
        return curate().folder.resolve()


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "release")


def resealed(folder, columns, **manifest):
    """The card, once every photo has these values."""
    release = Release(folder)
    for _, path in release.photo_files():
        table = pq.read_table(path)
        for name, value in columns.items():
            column = pa.array([value] * len(table), IMAGE if name == "image" else pa.string())
            at = table.schema.get_field_index(name)
            table = table.set_column(at, name, column) if at >= 0 else table.append_column(name, column)
        with shards.photo_writer(path, table.schema) as writer:
            writer.write_table(table)
    write_manifest_and_sums(folder, release.manifest | manifest)
    return (folder / "README.md").read_text()


@pytest.mark.parametrize("streaming", [False, True])
def test_datasets_opens_every_config(folder, tmp_path, streaming):
    found = {}
    for config in datasets.get_dataset_config_names(str(folder)):
        loaded = datasets.load_dataset(str(folder), config, streaming=streaming, cache_dir=tmp_path / "hub")
        for split, rows in loaded.items():
            found[{"default": split, "few_photos": f"few_photos_{split}"}.get(config, config)] = list(rows)
    assert {name: len(rows) for name, rows in found.items()} == ROWS
    assert found["test"][0]["image"].size == found["reference"][0]["image"].size == (320, 240)


def test_datasets_sees_an_edit_that_keeps_every_size(workspace):
    write_photos(".", {"soup": 6})
    for name, price in (("Soop", 7), ("Soup", 8)):
        rows = "".join(f"Cafe,{name},{price},soup/{number}.jpg\n" for number in range(6))
        run("crawl", "table", write("menu.csv", f"restaurant,dish,price,photo\n{rows}"))
        folder = str(curate().folder)
        assert datasets.load_dataset(folder, cache_dir="hub")["train"][0]["dish_name"] == name
        assert datasets.load_dataset(folder, "dishes", cache_dir="hub")["train"][0]["price"] == price


def test_few_photos_is_the_default_config_where_data_is_empty(workspace):
    run("crawl", "folder", write_photos("photos", {f"cafe/dish {n}": 1 for n in range(10)}))
    folder = str(curate().folder)
    assert datasets.load_dataset(folder, cache_dir="hub").num_rows == {"train": 8, "validation": 1, "test": 1}
    assert datasets.load_dataset(folder, "reference", cache_dir="hub").num_rows == {"reference": 10}


def test_datasets_holds_the_files_to_the_cards_counts(folder, tmp_path):
    [path] = folder.glob("data/test-*")
    pq.write_table(pq.read_table(path).slice(1), path)
    with pytest.raises(datasets.exceptions.NonMatchingSplitsSizesError):
        datasets.load_dataset(str(folder), cache_dir=tmp_path / "hub")


def test_pandas_duckdb_and_sha256sum_read_it(folder):
    query = f"select count(*) from '{folder}/data/*.parquet' join '{folder}/dishes.parquet' using (dish_id)"
    assert duckdb.sql(query).fetchall()[0][0] == len(pd.read_parquet(folder / "data")) == 18
    assert run("sha256sum", "-c", "SHA256SUMS", cwd=folder).stdout.count(": OK") == len(files_of(folder)) - 1


def test_mlcroissant_validates_it_and_reads_its_records(folder):
    dataset = mlcroissant.Dataset(folder / "croissant.json")
    records = {name: list(dataset.records(name)) for name in ROWS}
    assert {name: len(rows) for name, rows in records.items()} == ROWS
    assert records["test"][0]["test/image"].size == (320, 240)


def test_sealing_again_changes_nothing_and_names_no_crawl(folder):
    before = files_of(folder)
    write_manifest_and_sums(folder, Release(folder).manifest)
    assert files_of(folder) == before and not any(b"private-name" in file for file in before.values())


def test_the_card_follows_the_rights_the_sources_and_the_links(folder):
    own = (folder / "README.md").read_text()
    assert "only through `curate publish`" in own
    assert not any(word in own for word in ("rebuild", "ODbL", "Yelp", "demo"))
    sources = [
        {"source": s, "dates": ["2025-01-02", "2025-03-04"], "ignore_robots": True} for s in ("osm", "yelp")
    ]
    card = resealed(folder, {"image": None}, rights="open-only", sources=sources, demo=True)
    for said in (
        "links: 20.",
        "curate rebuild",
        "ODbL",
        "Yelp's terms",
        "drawings",
        "2025-03-04 | robots.txt",
    ):
        assert said in card
    assert "curate publish" not in card and find_faults(folder) == []
    assert len(list(mlcroissant.Dataset(folder / "croissant.json").records("test"))) == 6
    assert "hold the rights" in resealed(folder, {}, rights="held")


def test_scraped_text_stays_text(folder, tmp_path):
    names = ["no", "1:30", "a: b\n---\n# c", "größe (cm)", "a.b/c"]
    card = resealed(folder, {"license": "`<b>x</b>\\| [a](b) |\n# c", **dict.fromkeys(names, "x")})
    html = MarkdownIt().enable("table").render(card.partition("\n---\n")[2])
    assert "<code>'&lt;b&gt;x&lt;/b&gt;| [a](b) | # c</code></td>" in html
    loaded = datasets.load_dataset(str(folder), split="test", cache_dir=tmp_path / "hub")
    assert loaded.column_names[-len(names) :] == names
    assert len(list(mlcroissant.Dataset(folder / "croissant.json").records("test"))) == 6


def test_row_groups_are_capped_by_the_bytes_written(workspace, monkeypatch):
    monkeypatch.setattr(image_cells, "sanitize", lambda content: (bytes(400_000), "png"))
    monkeypatch.setattr(shards, "GROUP_BYTES", 1_000_000)
    run("crawl", "folder", write_photos("photos", {"cafe/soup": 7}))
    [(_, path)] = curate().photo_files()
    metadata = pq.read_metadata(path)
    assert [metadata.row_group(n).num_rows for n in range(metadata.num_row_groups)] == [2, 2, 2, 1]


@pytest.mark.parametrize("version", [1.1, 2, "v1.0.0", "1.02.0", "1.0.0/x"])
def test_a_version_must_be_semantic(workspace, version):
    set_params(release={"version": version})
    with pytest.raises(UserError, match=r"release\.version.*such as 1\.1\.0"):
        HERE.params("release", ReleaseParams)
