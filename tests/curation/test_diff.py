import shutil
from pathlib import Path

from crawler import paths
from curation.difference import describe_difference
from curation.release_reader import Release
from tests.helpers import curate, run, set_params, write_photos


def test_what_was_added_removed_and_moved_is_counted_and_named(workspace):
    run("crawl", "folder", write_photos("photos", {"cafe/soup": 6, "cafe/pie": 2, "bar/nuts": 1}))
    old = Release(Path(shutil.copytree(curate().folder, "old")))
    assert describe_difference(old, old).count("none added, removed or moved") == 3

    shutil.rmtree(paths.DATASETS)
    shutil.rmtree("photos/bar")
    Path("photos/cafe/soup/5.jpg").rename("photos/cafe/pie/5.jpg")
    set_params(release={"version": "1.1.0"})
    run("crawl", "folder", write_photos("photos", {"inn/stew": 7}))
    text = describe_difference(old, curate())

    assert text.startswith("Version 1.0.0 -> 1.1.0\n")
    assert "Restaurants: 2 -> 2\n  1 added\n    inn\n  1 removed\n    bar\n" in text
    assert "  1 added\n    stew at inn\n  1 removed\n    nuts at bar\n" in text
    assert "  1 moved between splits\n    soup at cafe: train -> no split\n" in text
    assert "Photos: 9 -> 15\n  7 added\n" in text and "and 2 more\n  1 removed\n" in text
    assert "  6 moved between splits\n" in text and "train -> reference" in text
    assert "  1 moved between dishes\n" in text and text.endswith("soup at cafe -> pie at cafe")
