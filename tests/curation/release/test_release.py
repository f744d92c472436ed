"""The rules of the data, from folders of photos to the release."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from unittest.mock import patch

import datasets
import pandas as pd

from crawler.demo.drawing import resized_copy
from menuset.compute import cached_map
from tests.helpers import HERE, curate, files_of, picture, rejects, run, set_params, write, write_photos


def test_five_photos_drop_six_stay_and_six_with_a_copy_drop(workspace):
    write_photos("photos", {"cafe/five": 5, "cafe/six": 6, "cafe/copied": 5, "cafe/damaged": 5})
    write("photos/cafe/copied/small.jpg", resized_copy(picture("cafe/copied")))
    write("photos/cafe/damaged/cut.jpg", picture("cut")[:3000])
    run("crawl", "folder", "photos")
    release = curate()
    assert dict(release.photos.groupby("split")["dish_name"].agg(set)) == {
        "train": {"six"},
        "reference": {"five", "copied", "damaged"},
    }
    assert dict(zip(rejects()["source"], rejects()["reason"], strict=True)) == {
        "cafe/copied/small.jpg": "duplicate",
        "cafe/damaged/cut.jpg": "truncated",
        **dict.fromkeys(["five", "copied", "damaged"], "too_few_photos"),
    }
    assert len(release.dishes) == 4 and release.dishes["split"].count() == 1


def test_lunch_and_dinner_are_one_dish(workspace):
    run("crawl", "folder", write_photos("photos", {"cafe/lunch/Soup": 3, "cafe/dinner/soup": 3}))
    release = curate()
    assert list(release.dishes["name"]) == ["Soup"] and set(release.menus["name"]) == {"lunch", "dinner"}
    assert list(release.photos["split"]) == ["train"] * 6
    assert set(release.menus["dish_id"]) == set(release.photos["dish_id"]) == set(release.dishes["dish_id"])


def test_each_stage_catches_the_demos_faults_and_datasets_opens_the_rest(workspace):
    release = curate()
    assert set(zip(rejects()["stage"], rejects()["reason"], strict=True)) >= {
        ("text", "broken_name"),
        ("images", "truncated"),
        ("dedupe", "exact_duplicate"),
        ("dedupe", "duplicate"),
        ("dedupe", "ambiguous"),
        ("filter", "too_few_photos"),
    }
    assert "Crème Brûlée" in set(release.dishes["name"]) and release.restaurants["latitude"].notna().all()
    snapshot = pd.read_parquet(HERE.snapshot / "photos.parquet")
    assert len(snapshot) == len(release.photos) + len(rejects("photo"))
    loaded = datasets.load_dataset(str(HERE.release), cache_dir="hub")
    assert set(loaded) == {"train", "validation", "test"}
    assert loaded["test"][0]["image"].size == (320, 240)


def test_the_release_does_not_depend_on_fetch_order_or_workers(workspace, monkeypatch):
    monkeypatch.setattr(cached_map, "SMALL_JOB_BYTES", 0)
    releases = []
    for workers in ("1", "3"):
        shutil.rmtree(HERE.datasets, ignore_errors=True)
        monkeypatch.setenv("MENUSET_WORKERS", workers)
        run("crawl", "demo", "--concurrency", workers)
        with patch.object(
            ProcessPoolExecutor, "submit", autospec=True, side_effect=ProcessPoolExecutor.submit
        ) as submit:
            releases.append(files_of(curate().folder))
        assert submit.called == (workers == "3")
    assert releases[0] == releases[1]


def test_one_photo_a_dish_explains_why_data_is_empty(workspace):
    run("crawl", "folder", write_photos("photos", {f"cafe/dish {n}": 1 for n in range(4)}))
    release = curate()
    assert list(release.photos["split"]) == ["reference"] * 4 and len(release.menus) == 4
    assert "`filter.min_photos: 1` would keep 4 dishes" in release.manifest["empty_splits"]
    set_params(filter={"min_photos": 1})
    assert curate().manifest["empty_splits"] is None


def test_nothing_usable_still_gives_a_release(workspace):
    write("photos/cafe/soup/0.jpg", b"\0not a photo")
    run("crawl", "folder", "photos")
    release = curate()
    assert release.photos.empty and list(release.dishes["name"]) == ["soup"]
    assert "no dish has a usable photo" in release.manifest["empty_splits"]
