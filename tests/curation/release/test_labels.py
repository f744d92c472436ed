"""A class for each pool, and its name."""

from pathlib import Path

import datasets
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.cli import app as crawl
from crawler.records import Dish, Photo, Restaurant
from crawler.store.writer import open_crawl
from crawler.tasks import Task
from curation.decisions.overrides import Decision, add_decisions
from curation.publishing.columns import choose_columns
from curation.release import card
from curation.release.checksums import write_manifest_and_sums
from curation.release.labels import class_names, number_classes
from curation.release.reader import Release
from curation.release.verification import find_faults
from tests.curation.publishing.test_publishing import published
from tests.helpers import HERE, curate, picture, set_params, write, write_photos

NAMES = st.sampled_from(["Soup", "soup", "Soup (a)", "Soup #1", "Soup (a) #0", "a\nb", "a b", " ", None])


def photos_of(rows):
    photos = pd.DataFrame(rows, columns=["pool_id", "dish_name", "restaurant_name"], dtype="str")
    return photos.assign(label=number_classes(photos.assign(split="train", label_source="menu")))


def loaded(folder, config=None, **options):
    return datasets.load_dataset(str(folder), config, cache_dir="hub", **options)


def rewrite_labels(release, change, **manifest):
    for _, path in release.photo_files():
        table = pq.read_table(path)
        labels = pa.array(map(change, table["label"].to_pylist()))
        pq.write_table(table.set_column(table.column_names.index("label"), "label", labels), path)
    write_manifest_and_sums(release.folder, release.manifest | manifest)
    return Release(release.folder)


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from("pqrstu"), NAMES, st.sampled_from(["a", "b", None])), min_size=1))
def test_each_pool_has_one_label_and_a_name_of_its_own_in_any_order(rows):
    photos = photos_of(rows)
    names = class_names(photos)
    assert len({name.casefold() for name in names}) == len(names) == photos["pool_id"].nunique()
    assert len(photos.drop_duplicates(["pool_id", "label"])) == photos["label"].nunique() == len(names)
    assert all(name.splitlines() == [name.strip()] for name in names)
    assert class_names(photos_of(rows[::-1])) == names


def test_names_are_told_apart_by_restaurant_and_then_by_label():
    rows = [("p", "Soup", "Cafe"), ("q", "Soup", "Bar"), ("r", "Soup", "Bar"), ("s", "pie", "Bar")]
    rows += [("s", "Pye", "Cafe"), ("s", "pie", "Inn")]
    assert class_names(photos_of(rows)) == ["pie", "Soup (Cafe)", "Soup (Bar) #2", "Soup (Bar) #3"]


def test_datasets_names_the_classes_up_to_the_limit(workspace, monkeypatch):
    counts = {"cafe/no": 2, "cafe/Борщ": 2, "bar/Борщ": 2, "cafe/tea": 1, "bar/ale": 1}
    set_params(filter={"min_photos": 2})
    crawl(["folder", str(write_photos("photos", counts))], standalone_mode=False)
    folder = curate().folder
    for streaming in (False, True):
        rows = [
            (split.features["label"].int2str(row["label"]), row["dish_name"], row["restaurant_name"])
            for split in loaded(folder, streaming=streaming).values()
            for row in split
        ]
        assert set(rows) == {("no", "no", "cafe"), *((f"Борщ ({r})", "Борщ", r) for r in ("bar", "cafe"))}
    monkeypatch.setattr(card, "MOST_NAMED_CLASSES", 2)
    write_manifest_and_sums(folder, Release(folder).manifest)
    assert loaded(folder, streaming=True)["train"].features["label"] == datasets.Value("int64")
    for config, split in (("few_photos", "train"), ("reference", "reference")):
        assert loaded(folder, config, split=split).features["label"].names == ["ale", "tea"]


def test_a_public_copy_keeps_the_labels_and_names_only_what_it_shows(workspace):
    urls = {"Aspic": "a.jpg?token=k", "Broth": "b.jpg", "Curry": "c.jpg", "Dal": "d.jpg"}
    with open_crawl(HERE, "site", "site") as writer:
        records = [Restaurant("cafe", "Cafe")]
        for dish, path in urls.items():
            writer.finish_photo(task := Task("photo", url := f"https://cafe.example/{path}"), picture(dish))
            records += [Dish("cafe", dish), Photo("cafe", dish, task.key, url)]
        writer.finish(Task("menu", ""), records)
    add_decisions([Decision(curate().dishes.set_index("name").at["Curry", "dish_id"], "takedown")])
    curate()
    copy = published()
    rows = loaded(copy.folder, "reference", split="reference")
    assert rows.features["label"].names == ["held back", "Broth", "Dal"] and find_faults(copy.folder) == []
    assert dict(zip(rows["dish_name"], rows["label"], strict=True)) == {"Broth": 1, "Dal": 2}


@pytest.fixture
def with_own_label(workspace):
    write_photos(".", {"a": 2})
    write("menu.csv", "restaurant,dish,photo,label\nCafe,Soup,a/0.jpg,hot\nCafe,Tea,a/1.jpg,hot\n")
    crawl(["table", "menu.csv"], standalone_mode=False)
    return curate()


def test_the_users_own_label_is_kept_and_not_published_unasked(with_own_label):
    rows = pd.read_parquet(HERE.release / "reference")
    assert set(zip(rows["label"], rows["extra_label"], strict=True)) == {(0, "hot"), (1, "hot")}
    old = rewrite_labels(with_own_label, lambda _: "hot", format_version=2)
    assert find_faults(old.folder) == [] and sorted(old.labels) == [0, 1]
    assert "class_label" not in Path(old.folder, "README.md").read_text()
    assert "label" in choose_columns(HERE, old, []).left_out["photos"]


def test_verify_finds_wrong_labels(with_own_label):
    [fault] = find_faults(rewrite_labels(with_own_label, lambda label: label + 1).folder)
    assert "do not count its 2 pools from 0" in fault
    [fault] = find_faults(rewrite_labels(with_own_label, lambda _: 0).folder)
    assert "one label of its own" in fault
