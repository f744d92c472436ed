import shutil

import pytest

from crawler import paths
from crawler.tables import read_tables
from tests.helpers import crawled, files_of, refusal, run, set_params, write_photos


def restaurants():
    run("crawl", "collect")
    return set(read_tables(paths.SNAPSHOT)["restaurants"]["name"])


@pytest.fixture
def two_crawls(workspace):
    set_params(sources=[f"folder {write_photos(name, {f'{name}/soup': 1})}" for name in ("one", "two")])
    assert restaurants() == {"one", "two"}


def test_the_demo_is_the_default_until_any_other_crawl_exists(workspace):
    assert "built-in demo" in run("crawl", "collect").output
    run("crawl", "folder", write_photos("photos", {"cafe/soup": 1}))
    assert restaurants() == {"cafe"}


def test_exclusion(two_crawls):
    set_params(collect={"exclude": ["folder-one"]})
    assert restaurants() == {"two"}
    set_params(collect={"exclude": ["folder-on"]})
    assert "names no crawl: folder-on" in refusal("crawl", "collect")


def test_a_snapshot_without_its_crawls_is_kept_and_nothing_is_crawled(two_crawls):
    before = files_of(paths.SNAPSHOT)
    shutil.rmtree(paths.CRAWLS)
    run("crawl", "collect")
    assert files_of(paths.SNAPSHOT) == before and not paths.CRAWLS.exists()


def test_a_crawl_that_the_snapshot_lists_is_not_lost_silently(two_crawls):
    shutil.rmtree(paths.CRAWLS / "folder-one")
    assert "folder-one" in refusal("crawl", "collect")
    set_params(collect={"exclude": ["folder-one"]})
    assert restaurants() == restaurants() == {"two"}


def test_the_spider_and_the_folder_give_the_same_pictures_under_the_same_dishes(workspace):
    photos = write_photos("photos", {"café/lunch/phở": 31, "café/dinner/a & <b>": 2, "bar/apple_pie": 1})
    found = []
    for source in (["demo", "--folder"], ["folder"]):
        shutil.rmtree(paths.CRAWLS, ignore_errors=True)
        run("crawl", *source, photos)
        tables = crawled()
        rows = tables["photos"].merge(tables["restaurants"], on="restaurant_id")
        found.append(sorted(zip(rows["name"], rows["raw_name"], rows["photo_id"], strict=True)))
    assert found[0] == found[1] and len(found[0]) == 34


def test_bad_parameters_are_named(workspace):
    set_params(collect={"exlude": []})
    assert "collect.exlude" in refusal("crawl", "collect")
    paths.PARAMS.write_text("sources: [")
    assert "not valid YAML" in refusal("crawl", "collect")
