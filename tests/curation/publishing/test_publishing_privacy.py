import asyncio
import csv
import json
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl, unquote

import datasets
import pandas as pd
import pytest
from aiohttp.resolver import ThreadedResolver
from yarl import URL

from crawler.cli import app as crawl_app
from crawler.errors import TaskError
from crawler.fetching.addresses import PublicResolver
from crawler.fetching.options import FetchOptions
from crawler.imports import linked_photos
from crawler.records import Restaurant
from crawler.store.writer import open_crawl
from crawler.urls import host_of
from curation.cli import app
from curation.publishing.scratch import remove_abandoned_copies, scratch_folder
from curation.release.build import build_release
from curation.release.reader import Release
from curation.release.verification import find_faults
from curation.stages import STAGES
from curation.stages.runner import run_stage
from menuset.errors import UserError
from tests.curation.publishing.test_public_links import SECRET, SECRET_SHAPES
from tests.curation.publishing.test_publishing import add_crawl, everything_in, published
from tests.helpers import HERE, curate, files_of, picture, run, set_params, write, write_photos
from tests.servers import Reply

pytestmark = pytest.mark.usefixtures("workspace")


def write_table(path, rows):
    rows = [{"restaurant": "cafe", "dish": "soup"} | row for row in rows]
    pd.DataFrame(rows).to_csv(write(path, ""), index=False, quoting=csv.QUOTE_ALL)
    return path


def test_no_secret_is_published_and_every_link_can_be_fetched(serve, capsys):
    def answer(request):
        """Serves a photo only for the whole URL that the table gave."""
        asked = unquote(request.path), request.query, "Authorization" in request.headers
        return next((content for whole, content in served if whole == asked), Reply(status=403))

    site = serve({"/robots.txt": b"", "*": answer})
    shapes = [*SECRET_SHAPES, "/image?key=1.jpg", "/a.jpg?w=600&v=3"]
    urls = [f"{site.url}/{number}{shape.format(SECRET)}" for number, shape in enumerate(shapes)]
    urls.append(site.url.replace("//", f"//me:{SECRET}@") + "/login.jpg")
    served = [
        (
            (unquote(url.raw_path), dict(parse_qsl(url.raw_query_string)), bool(url.user)),
            picture("soup", number),
        )
        for number, url in enumerate(map(URL, urls))
    ]
    extras = {"email": f"{SECRET}@mail.example", "address": f"1 {SECRET} Street", "spicy": "very"}
    texts = dict.fromkeys(("attribution", "description", "order_id"), f"See https://a.example/?k={SECRET}")
    run("crawl", "table", write_table("t.csv", [{"photo": u} | extras | texts for u in urls]), "--delay", 0)
    set_params(publish={"columns": ["spicy", "order_id"]})
    assert len(curate().photos) == len(urls) and SECRET in everything_in(HERE.release)

    links = published().photos
    said = capsys.readouterr().err
    assert f"{len(urls) - 3} photos are held back" in said and "t: 1 held back (a login" in said
    assert "photos: address, email" in said and "label_source, order_id, spicy" in said
    assert len(links) == 3 and find_faults(Path("out")) == []
    assert datasets.load_dataset("out", cache_dir="cache")["train"]["spicy"] == ["very"] * 3
    run("curate", "rebuild", "out", "--allow-host", "127.0.0.1", "--delay", 0)
    assert not Release(HERE.rebuilt).photos["is_link"].any()

    assert len(published("all", holds_rights=True).photos) == len(urls)
    for folder in ("out", "all"):
        assert SECRET not in everything_in(folder)
        assert not any(SECRET.encode() in content for content in files_of(folder).values())

    set_params(publish={"columns": ["address"]})
    assert SECRET in published("addresses").restaurants["address"].item()
    set_params(publish={"columns": ["spice"]})
    with pytest.raises(UserError, match=r"no column 'spice'.*spicy"):
        published(dry_run=True)


def test_a_copy_whose_photos_are_all_held_back_is_sound():
    add_crawl("site", Restaurant.named("cafe"), (f"https://a.example/1?k={SECRET}", None, None))
    curate()
    assert published().photos.empty and find_faults(Path("out")) == []


def test_rights_can_be_stated_for_some_crawls():
    add_crawl("site", Restaurant.named("bar"), ("https://a.example/1", None, None))
    crawl_app(["folder", str(write_photos("mine", {"cafe/tea": 1})), "--name", "mine"], standalone_mode=False)
    curate()
    flag = "--i-hold-the-rights"
    commands = {
        f"{flag} a": "held",
        f"b {flag}": "held",
        f"c {flag} mine": "partly-held",
        f"{flag} mine d": "partly-held",
        f"{flag}=mine e": "partly-held",
        f"{flag} mine,site --public f": "held",
    }
    for (command, rights), folder in zip(commands.items(), "abcdef", strict=True):
        app(["publish", *command.split()], standalone_mode=False)
        copy = Release(Path(folder))
        assert (copy.manifest["rights"], copy.photos["is_link"].sum()) == (rights, rights != "held")
    for names, message in ((["site"], f"{flag}=mine"), (["other"], "no crawl 'other'")):
        with pytest.raises(UserError, match=message):
            published(holds_rights=names)


@pytest.mark.parametrize("way", ["climbing", "absolute", "symlink", "format 1"])
def test_a_tables_licence_does_not_cover_a_file_outside_its_folder(way):
    private = write("private/a.jpg", picture("soup", 1)).resolve()
    write("table/own.jpg", picture("soup", 2))
    Path("table/link.jpg").symlink_to(private)
    cell = {"absolute": private, "symlink": "link.jpg"}.get(way, "../private/a.jpg")
    table = write_table("table/t.csv", [{"photo": photo, "license": "CC0"} for photo in (cell, "own.jpg")])
    crawl_app(["table", table, "--name", "t"], standalone_mode=False)
    if way == "format 1":
        with open_crawl(HERE, "t", "table") as crawl, crawl.db:
            crawl.db.execute("UPDATE records SET data = json_remove(data, '$.is_outside')")
    curate()
    with pytest.raises(UserError, match=r"^1 photos.*outside its folder"):
        published()
    assert len(published(holds_rights=["t"]).photos) == 2


def test_a_tables_licence_does_not_cover_a_private_address():
    hosts = ("127.0.0.1", "nas.local", "photos.a.example", "a.example")
    add_crawl("table", Restaurant.named("cafe"), *((f"http://{host}/1", "CC0", None) for host in hosts))
    with open_crawl(HERE, "table", "table") as crawl:
        crawl.set_info("private_hosts", ["photos.a.example"])
    curate()
    photos = published().photos
    assert list(photos["source"][~photos["is_link"]]) == ["http://a.example/1"]


def test_a_table_cannot_name_a_link_local_address(monkeypatch):
    """Only the decisions are made: the spider never runs, and nothing is looked up."""
    spiders = []
    monkeypatch.setattr(linked_photos.SourceSpider, "run", lambda spider: spiders.append(spider))
    urls = [
        f"http://{host}/a.jpg" for host in ("169.254.7.7", "[fe80::7]", "[::ffff:169.254.7.7]", "10.0.0.7")
    ]
    with open_crawl(HERE, "t", "table") as crawl:
        for allowed in (None, ["169.254.7.7"]):
            linked_photos.fetch_linked(crawl, FetchOptions(allowed_hosts=allowed), map(host_of, urls))
    assert [spider.named_hosts - {""} for spider in spiders] == [{"10.0.0.7"}, {"10.0.0.7", "169.254.7.7"}]

    async def changed_answer(*_):
        return [{"host": "169.254.7.7", "family": socket.AF_INET}]

    async def resolve(table_hosts):
        return await PublicResolver({"nas"}, table_hosts).resolve("nas")

    monkeypatch.setattr(ThreadedResolver, "resolve", changed_answer)
    assert asyncio.run(resolve(()))
    with pytest.raises(TaskError):
        asyncio.run(resolve({"nas"}))


def test_restricted_fields_stay_in_their_crawl():
    def holders():
        tables = HERE.datasets.rglob("*.parquet")
        return {path.parent for path in tables if "Listed" in pd.read_parquet(path).to_csv()}

    listed = Restaurant("yelp:a", "Listed", 12.345, 6.5, "Listed Street", yelp_id="Y1", restricted=True)
    add_crawl("yelp-api", listed, ("https://a.example/1", None, None))
    assert curate().restaurants["latitude"].isna().all() and not holders()

    stored = HERE.snapshot / "restaurants.parquet"
    pd.read_parquet(stored).assign(name="Listed", latitude=12.345).to_parquet(stored)  # As in format 1.
    for stage in STAGES:
        run_stage(HERE, stage)
    build_release(HERE)
    assert Release(HERE.release).restaurants["latitude"].isna().all() and holders() == {HERE.snapshot}


def test_clutter_is_no_damage_and_croissant_has_its_required_fields():
    add_crawl("site", Restaurant.named("cafe"), ("https://a.example/1", None, None))
    curate()
    for name in (".DS_Store", "reference/._reference-0.parquet", "reference/Thumbs.db", "Desktop.ini"):
        write(HERE.release / name, "clutter")
    write("out/.DS_Store", "clutter")
    set_params(publish={"creator": "Ann", "url": "https://a.example/data"})
    published()
    assert b"clutter" not in files_of("out").values()
    found = json.loads(Path("out/croissant.json").read_bytes())
    assert (found["creator"]["name"], found["url"]) == ("Ann", "https://a.example/data")
    assert found["license"].startswith("https://")


def test_a_killed_copy_is_removed_and_a_running_one_is_not():
    HERE.datasets.mkdir()
    killed = "import os, curation.publishing.scratch as s\nwith s.scratch_folder(s.Workspace()): os._exit(0)"
    subprocess.run([sys.executable, "-c", killed], check=True)
    with scratch_folder(HERE) as running:
        assert len(list(HERE.datasets.glob("*/"))) == 2
        remove_abandoned_copies(HERE)
        assert list(HERE.datasets.glob("*/")) == [running]
    assert not list(HERE.datasets.iterdir())
