import shutil

import pytest

from crawler.snapshot.schemas import read_tables
from tests.helpers import HERE, crawled, files_of, refusal, run, set_params, write, write_photos


def restaurants():
    run("crawl", "collect")
    return set(read_tables(HERE.snapshot)["restaurants"]["name"])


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
    before = files_of(HERE.snapshot)
    shutil.rmtree(HERE.crawls)
    run("crawl", "collect")
    assert files_of(HERE.snapshot) == before and not HERE.crawls.exists()


def test_a_crawl_that_the_snapshot_lists_is_not_lost_silently(two_crawls):
    shutil.rmtree(HERE.crawls / "folder-one")
    assert "folder-one" in refusal("crawl", "collect")
    set_params(collect={"exclude": ["folder-one"]})
    assert restaurants() == restaurants() == {"two"}


def test_the_spider_and_the_folder_give_the_same_pictures_under_the_same_dishes(workspace):
    photos = write_photos("photos", {"café/lunch/phở": 31, "café/dinner/a & <b>": 2, "bar/apple_pie": 1})
    found = []
    for source in (["demo", "--folder"], ["folder"]):
        shutil.rmtree(HERE.crawls, ignore_errors=True)
        run("crawl", *source, photos)
        tables = crawled()
        rows = tables["photos"].merge(tables["restaurants"], on="restaurant_id")
        found.append(sorted(zip(rows["name"], rows["raw_name"], rows["photo_id"], strict=True)))
    assert found[0] == found[1] and len(found[0]) == 34


def test_bad_parameters_are_named(workspace):
    set_params(collect={"exlude": []})
    assert "collect.exlude" in refusal("crawl", "collect")
    HERE.params_file.write_text("sources: [")
    assert "not valid YAML" in refusal("crawl", "collect")


@pytest.mark.parametrize(
    ("text", "hint"),
    [("filtre: {min_photos: 1}", "nearest is `filter`"), ("min_photos: 1", "under `filter:`")],
)
def test_an_unknown_section_is_refused(workspace, text, hint):
    HERE.params_file.write_text(text)
    assert hint in refusal("crawl", "collect")


@pytest.mark.parametrize(
    ("file", "stage"),
    [
        ("dvc.yaml", "{cmd: x, params: [mine.rate]}"),
        ("dvc.yaml", "{cmd: 'x ${mine.rate}'}"),
        ("dvc.yaml", "{foreach: [1], do: {cmd: x, params: [{params.yaml: [mine]}]}}"),
        ("dvc.yaml", "{cmd: x, params: [{params.yaml: null}]}"),
        ("own/dvc.yaml", "{cmd: x, params: [{../params.yaml: [mine]}]}"),
    ],
)
def test_a_section_that_a_stage_of_ones_own_reads_is_allowed(workspace, file, stage):
    run("crawl", "folder", write_photos("photos", {"cafe/soup": 1}))
    HERE.params_file.write_text("mine: {rate: 1}")
    write(file, "stages: {own: {cmd: x, params: [{other.yaml: [mine]}]}}")
    assert "unknown section `mine`" in refusal("crawl", "collect")
    write(file, f"stages: {{own: {stage}}}")
    assert restaurants() == {"cafe"}


def test_the_demo_does_not_stand_in_for_a_failed_crawl(workspace, serve):
    refusal("crawl", "site", serve({}).url, "--name", "mine", "--delay", 0)
    assert "mine (not_found)" in refusal("crawl", "collect")
    assert not HERE.snapshot.exists() and not (HERE.crawls / "demo").exists()
    run("crawl", "folder", write_photos("photos", {"cafe/soup": 1}))
    assert restaurants() == {"cafe"}
