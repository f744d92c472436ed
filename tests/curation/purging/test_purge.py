"""`curate purge`, and what later crawls and builds make of it."""

import io
import shutil
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from crawler.cli import app
from crawler.records import Restaurant
from crawler.sources.sites.spider import site_task
from crawler.store.locator import crawl_shards
from crawler.store.packs import photo_id_of
from crawler.store.writer import open_crawl
from crawler.tasks import Task
from curation.decisions.overrides import Decision, add_decisions
from curation.decisions.takedowns import taken_down_pictures
from curation.publishing.freshness import require_current
from curation.purging.purge import purge
from curation.release.reader import Release
from menuset.errors import UserError
from recognition.data.embeddings import embed_release
from tests.helpers import HERE, crawled, curate, files_of, picture, run, set_params, write, write_photos
from tests.recognition.releases import MadeUpEncoder
from tests.stand_ins.restaurant import menu_page, restaurant_site

TAKEN = picture("cafe/soup", 0)

REPORT = HERE.reports / "index.html"


def crawl(*arguments):
    app(list(arguments), standalone_mode=False)


def holding(needle, *folders):
    return [path for folder in folders for path, content in files_of(folder).items() if needle in content]


def take_down(*ids):
    add_decisions(Decision(each, "takedown") for each in ids)


@pytest.fixture
def imported(workspace):
    write_photos("photos", {"cafe/soup": 2, "cafe/stew": 1, "diner/pie": 2})
    crawl("folder", "photos")
    return curate()


def test_a_photo_goes_and_neither_it_nor_a_smaller_copy_returns(imported):
    encoder = MadeUpEncoder(*[lambda items: np.ones((len(items), 768))] * 2)
    embed_release(HERE, imported, encoder)
    with open_crawl(HERE, "links", "rebuild", HERE.rebuilds) as rebuild:
        rebuild.finish_photo(Task("photo", "http://cafe.example/soup.jpg"), TAKEN)
    take_down("cafe/soup/0.jpg")
    with pytest.raises(UserError, match="older than the decisions"):
        purge(HERE, yes=True)
    kept = set(curate().photos["photo_id"])
    assert len(kept) == 4 and holding(TAKEN[-300:], HERE.crawls)
    purge(HERE, yes=True)
    assert not holding(TAKEN[-300:], HERE.datasets) and not holding(b"soup/0.jpg", HERE.crawls)
    assert not any(
        pd.read_parquet(path)["photo_id"].str.contains(photo_id_of(TAKEN)).any()
        for path in HERE.own_cache.glob("*/*.parquet")
    )
    assert not (HERE.embeddings / "photos.parquet").exists()
    require_current(HERE, Release(HERE.release))

    write("more/bar/broth/same.jpg", TAKEN)
    image = Image.open(io.BytesIO(TAKEN))
    image.resize((image.width * 2 // 3, image.height * 2 // 3)).save("more/bar/broth/small.jpg")
    crawl("folder", "photos")
    crawl("folder", "more")
    assert not holding(TAKEN[-300:], HERE.crawls) and not holding(b"same.jpg", HERE.crawls)
    assert set(curate().photos["photo_id"]) == kept
    require_current(HERE, Release(HERE.release))


def test_nothing_goes_without_a_yes(imported, monkeypatch, capsys):
    take_down("cafe/soup/0.jpg")
    curate()
    for is_terminal, answer in ((False, "y\n"), (True, "\n"), (True, "y\n")):
        assert holding(TAKEN, HERE.crawls) and not HERE.purged.exists()
        monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
        monkeypatch.setattr(sys.stdin, "isatty", lambda is_terminal=is_terminal: is_terminal)
        if is_terminal and answer == "y\n":
            purge(HERE, yes=False)
        else:
            with pytest.raises(UserError, match="nothing was removed"):
                purge(HERE, yes=False)
        assert photo_id_of(TAKEN) in capsys.readouterr().out
    assert not holding(TAKEN, HERE.crawls)


def test_a_purge_that_stops_after_the_rows_is_finished_by_the_next(imported, monkeypatch):
    dishes = imported.dishes.set_index("name")
    take_down(dishes.at["soup", "dish_id"], dishes.at["pie", "restaurant_id"])
    curate()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("crawler.store.erasing.zero_unused_bytes", lambda *_: 1 / 0)
        purge(HERE, yes=True)
    curate()
    purge(HERE, yes=True)
    new = write("photos/diner/tart/new.jpg", picture("tart")).read_bytes()
    crawl("folder", "photos")
    for needle in (TAKEN[-300:], new[-300:]):
        assert not holding(needle, HERE.crawls)
    release = curate()
    assert list(crawled()["dishes"]["raw_name"]) == list(release.photos["dish_name"]) == ["stew"]
    purge(HERE, yes=True)
    assert not holding(b"diner", HERE.crawls) and not holding(b"soup", HERE.crawls)


def test_an_excluded_crawl_and_an_emptied_one_are_purged_too(imported):
    crawl("folder", str(write_photos("more", {"bar/nuts": 1})), "--name", "more")
    take_down(*curate().restaurants["restaurant_id"])
    curate()
    set_params(collect={"exclude": ["more"]})
    curate()
    purge(HERE, yes=True)
    for needle in (b"nuts", b"soup", picture("bar/nuts")[-300:], TAKEN[-300:]):
        assert not holding(needle, HERE.crawls)
    assert curate().restaurants.empty


def test_a_workspace_of_format_1_loses_only_its_takedown(workspace):
    with tarfile.open(Path(__file__).parents[2] / "stored" / "format-1.tar.xz") as archive:
        archive.extractall(workspace.parent, filter="data")
    before = curate().photos
    [taken] = taken_down_pictures(HERE)
    [[content]] = (shard.read() for shard in crawl_shards(HERE, [taken]))
    purge(HERE, yes=True)
    assert not holding(content[-300:], HERE.datasets)
    columns = ["photo_id", "dish_id", "split"]
    assert curate().photos[columns].equals(before[columns])


def test_no_crawl_asks_for_it_again(workspace, serve):
    olive = serve(restaurant_site("Olive", {"Soup": 2}))
    fig = serve(restaurant_site("Figtree", {"Pie": 1}))
    run("crawl", "site", olive.url, "--delay", 0, "--name", "olive")
    run("crawl", "site", fig.url, "--delay", 0, "--name", "fig")
    take_down(
        f"{olive.url}/Soup-0.jpg", curate().restaurants.set_index("name").at["Figtree", "restaurant_id"]
    )
    curate()
    purge(HERE, yes=True)
    taken = olive.routes["/Soup-0.jpg"]
    olive.routes |= {
        "/menu": menu_page({"Soup": ["/Soup-0.jpg", "/Soup-1.jpg", "/moved.jpg"]}),
        "/moved.jpg": taken,
    }
    olive.requests.clear()
    fig.requests.clear()
    for name in ("olive", "new"):
        run("crawl", "site", olive.url, fig.url, "--delay", 0, "--refresh", "--name", name)
    assert "/menu" in olive.paths and "/Soup-0.jpg" not in olive.paths and not fig.paths
    for needle in (taken[-300:], b"Soup-0", b"Figtree", fig.url.encode()):
        assert not holding(needle, HERE.crawls)
    assert list(curate().photos["source"]) == [f"{olive.url}/Soup-1.jpg"]


def test_a_listing_whose_site_never_answered_goes_with_its_task(workspace):
    with open_crawl(HERE, "map", "osm") as writer:
        writer.add([tile := Task("tile", "tile")])
        results = []
        for number, name in enumerate(("Zanzibar", "Olive")):
            site, url = f"site:{name.lower()}.example", f"https://{name.lower()}.example/"
            results += [Restaurant(f"osm:node/{number}", name, site=site), site_task(url, site, name)]
        writer.finish(tile, results)
    write_photos("photos", {"cafe/soup": 1})
    crawl("folder", "photos")
    curate()
    restaurants = Release(HERE.release).restaurants
    take_down(*restaurants["restaurant_id"][restaurants["name"] == "Zanzibar"])
    curate()
    purge(HERE, yes=True)
    assert not holding(b"anzibar", HERE.crawls)
    assert holding(b"https://olive.example/", HERE.crawls)


def test_dvc_keeps_no_old_release_and_mends_one_edited_in_place(workspace):
    run("curate", "init", ".")
    write_photos("photos", {"cafe/soup": 2})
    crawl("folder", "photos")
    write("mine.bin", photo_id_of(TAKEN))
    run("dvc", "add", "mine.bin")
    run("dvc", "repro", "report")
    cache = Path(".dvc/cache/files")
    old = [REPORT.read_bytes(), (HERE.release / "README.md").read_bytes()]
    old += [path.read_bytes() for _, path in Release(HERE.release).photo_files()]
    old.append((HERE.snapshot / "photos.parquet").read_bytes())
    take_down("cafe/soup/0.jpg")
    run("dvc", "repro", "report")
    assert all(holding(content, cache) for content in old)
    assert "DVC's remotes" in run("curate", "purge", "--yes").output
    assert not any(holding(content, cache) for content in (TAKEN[-300:], *old[:2], old[-1]))
    assert photo_id_of(TAKEN).encode() in files_of(cache).values()

    built = files_of(HERE.release)
    shutil.rmtree(HERE.release)
    run("dvc", "checkout", "release")
    assert files_of(HERE.release) == built
    for path in (HERE.release / "dishes.parquet", HERE.snapshot / "snapshot.json"):
        path.chmod(0o644)
        path.write_bytes(path.read_bytes()[:40])
        path.chmod(0o444)
    assert "`curate repair`, then `dvc repro`" in run("curate", "report", check=False).output
    run("curate", "repair")
    run("dvc", "repro", "release")
    assert files_of(HERE.release) == built
    run("curate", "publish", "../copy", "--i-hold-the-rights")
