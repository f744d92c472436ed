"""A workspace, its model and its published release, as commit 488879d stored them.

The archive holds 28 of the demo's drawings, imported from a folder and from a table with own ids. Its
overrides.csv takes a photo down, drops another and keeps a small dish, and publishing filled splits.csv.
"""

import json
import tarfile
from pathlib import Path

import datasets
import pandas as pd
import pytest

from crawler.snapshot.schemas import read_tables
from curation.decisions.overrides import Decision, add_decisions
from curation.exporting.export import export
from curation.release.reader import Release
from curation.release.verification import find_faults
from curation.schemas import SPLITS
from menuset.errors import UserError
from recognition import Recognizer
from tests.helpers import HERE, crawled, curate, files_of, run

PUBLISHED = Path("../published")


@pytest.fixture(autouse=True)
def stored(workspace):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(workspace.parent, filter="data")


def rows(table, *columns):
    return set(map(tuple, table[list(columns)].astype("str").fillna("").to_numpy()))


def test_its_crawls_and_snapshot_say_how_photos_got_their_dishes():
    for tables in (crawled(), read_tables(HERE.snapshot)):
        assert tables["photos"]["label_source"].tolist() == ["user"] * 28


def test_the_published_release_opens_whole():
    before = files_of(PUBLISHED)
    release = Release(PUBLISHED)
    assert release.manifest["format_version"] == 1 and find_faults(PUBLISHED) == []
    counts = {"train": 12, "validation": 3, "test": 6, "reference": 5}
    assert release.photos["split"].value_counts().to_dict() == counts
    assert (len(release.restaurants), len(release.dishes), len(release.menus)) == (3, 8, 9)
    assert datasets.load_dataset(str(PUBLISHED), cache_dir="hub")["test"][0]["image"].size == (160, 120)
    assert "Photos: 26 -> 26" in run("curate", "diff", PUBLISHED, HERE.release).stdout
    assert files_of(PUBLISHED) == before


@pytest.mark.parametrize("source", [PUBLISHED, HERE.release])
def test_it_exports_until_something_more_is_taken_down(source):
    export(HERE, "imagefolder", Path("out"), source, None)
    counts = {split: len(list(Path("out", split).glob("*/*.jpg"))) for split in SPLITS}
    assert counts == {"train": 12, "validation": 3, "test": 6}
    add_decisions([Decision("cafe/soup/1.jpg", "takedown")])
    with pytest.raises(UserError, match="no build has applied the takedown"):
        export(HERE, "imagefolder", Path("out"), source, None)


@pytest.mark.parametrize("from_crawls", [True, False])
def test_building_again_keeps_every_id_photo_and_split(from_crawls, monkeypatch):
    if not from_crawls:
        monkeypatch.setattr("tests.helpers.collect", lambda *_: None)
    run("curate", "init", ".")
    old, new = Release(PUBLISHED), curate()
    for table, columns in {
        "restaurants": ["restaurant_id", "name"],
        "dishes": ["dish_id", "restaurant_id", "name", "split"],
        "menus": ["menu_id", "dish_id", "section", "price"],
        "photos": ["photo_id", "dish_id", "source", "split"],
    }.items():
        assert rows(getattr(new, table), *columns) == rows(getattr(old, table), *columns)
    assert new.dishes.set_index("dish_id").at["7", "spice"] == "hot" and find_faults(new.folder) == []
    snapshot = json.loads((HERE.snapshot / "snapshot.json").read_text())
    assert (snapshot["format_version"] > 1) == from_crawls


def test_importing_the_table_again_tells_its_two_chickens_apart():
    run("crawl", "table", "menu.csv")
    release = curate()
    chickens = release.photos[release.photos["dish_name"] == "Chicken"].merge(release.dishes, on="dish_id")
    assert rows(chickens, "source", "section") == {("menu/t.jpg", "Tacos"), ("menu/b.jpg", "Burritos")}


def test_the_model_predicts_from_its_release():
    recognizer = Recognizer()
    assert recognizer.caveat is None
    photos = recognizer.dataset.release.photos.merge(pd.read_parquet(HERE.embeddings), on="photo_id")
    for photo in photos[photos["dish_name"] == "Ramen"].itertuples():
        answer = recognizer.predict_embedded(None, photo.embedding, restaurant="r7")
        assert answer.ranking[0].dish == "Ramen"


def test_its_takedown_and_pins_outlive_ids_that_change_with_the_upgrade():
    old = Release(PUBLISHED).photos.query("split != 'reference'")
    Path("menu.csv").write_text(Path("menu.csv").read_text().replace(",7,Ramen,", ",70,Shoyu Ramen,"))
    run("crawl", "table", "menu.csv")
    HERE.params_file.write_text(HERE.params_file.read_text().replace("seed: 0", "seed: 4", 1))
    run("curate", "init", ".")
    assert HERE.overrides.read_text().startswith("id,action,to,note\ncafe/soup/6.jpg,takedown,,asked for\n")
    new = curate().photos
    assert rows(new.query("split != 'reference'"), "photo_id", "split") == rows(old, "photo_id", "split")
    assert not {"cafe/soup/6.jpg", "bar/stew/6.jpg"} & set(new["source"])
