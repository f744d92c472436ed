import io
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import datasets
import pandas as pd
import pyarrow.parquet as pq
import pytest
from PIL import ExifTags, Image

from crawler.demo.catalog import drawn_catalog
from crawler.fetching.options import FetchOptions
from crawler.records import Dish, Photo, Restaurant
from crawler.store.writer import open_crawl
from crawler.tasks import Task
from curation.decisions.pins import read_pins
from curation.publishing.privacy import scrubbed
from curation.publishing.publish import publish
from curation.publishing.rebuild import rebuild
from curation.publishing.rights import is_open
from curation.release.reader import Release
from curation.release.verification import find_faults
from menuset.errors import UserError
from tests.helpers import HERE, curate, files_of, picture, refusal, run, write, write_photos
from tests.servers import Reply
from tests.stand_ins.hub import hub_for

pytestmark = pytest.mark.usefixtures("workspace")


def published(folder="out", holds_rights=False, dry_run=False):
    publish(HERE, folder, holds_rights, public=False, dry_run=dry_run)
    return None if dry_run else Release(Path(folder))


def images(release):
    rows = [row for _, path in release.photo_files() for row in pq.read_table(path).to_pylist()]
    return {row["photo_id"]: row["image"] and row["image"]["bytes"] for row in rows}


def everything_in(folder):
    """All of a release's text, with the Parquet files unpacked."""
    return "".join(
        str(pq.read_table(io.BytesIO(content)).to_pylist()) if path.suffix == ".parquet" else content.decode()
        for path, content in files_of(folder).items()
    )


def add_crawl(source, restaurant, *photos):
    """Each photo is (its URL, licence, attribution)."""
    with open_crawl(HERE, source, source) as crawl:
        records = [restaurant, Dish(restaurant.key, "soup")]
        for url, licence, credit in photos:
            crawl.finish_photo(task := Task("photo", url), picture("soup", url))
            records.append(Photo(restaurant.key, "soup", task.key, url, license=licence, attribution=credit))
        crawl.finish(Task("menu", ""), records)


@pytest.mark.parametrize(
    ("licence", "credit", "expected"),
    [
        ("CC-BY-SA-4.0", "An Author", True),
        ("cc by 2.0", "An Author", True),
        ("https://creativecommons.org/licenses/by/4.0/", "An Author", True),
        ("CC0-1.0", None, True),
        ("Public Domain", None, True),
        ("CC BY 4.0", None, False),
        ("CC-BY-NC-4.0", "An Author", False),
        ("CC BY 4.0 ND", "An Author", False),
        ("not public domain", "An Author", False),
        (None, "An Author", False),
    ],
)
def test_which_licences_are_open(licence, credit, expected):
    assert is_open(licence, credit) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://a.example/p.jpg?w=9&X-Amz-Signature=s&api_key=k", "https://a.example/p.jpg?w=9"),
        ("see ftp://me:secret@a.example/x now", "see ftp://a.example/x now"),
        ("/home/me/p.jpg", None),
        ("C:\\Users\\me\\p.jpg", None),
        ("cafe/soup/1.jpg", "cafe/soup/1.jpg"),
    ],
)
def test_credentials_and_local_paths_go(text, expected):
    assert scrubbed(text) == expected


def test_only_open_photos_go_as_bytes_unless_the_user_holds_the_rights():
    photos = [
        ("https://a.example/1", "CC-BY-4.0", "An Author"),
        ("https://a.example/2#token=hush", None, None),
    ]
    add_crawl("table", Restaurant.named("cafe"), *photos)
    curate()
    published(dry_run=True)
    assert not Path("out").exists() and read_pins(HERE).empty
    links = published().photos.set_index("source")["is_link"]
    assert dict(links) == {"https://a.example/1": False, "https://a.example/2": True}
    assert "hush" not in everything_in("out") and find_faults(Path("out")) == []
    assert not published("all", holds_rights=True).photos["is_link"].any()
    with pytest.raises(UserError, match=r"release\.version"):
        published(holds_rights=True)


def test_local_photos_need_the_flag_and_publishing_pins_the_splits(workspace):
    run("crawl", "folder", write_photos(workspace / "my-secret-folder", {f"cafe/{n}": 6 for n in "abc"}))
    release = curate()
    assert "--i-hold-the-rights" in refusal("curate", "publish", "out") and not Path("out").exists()
    write("splits.csv", "id;split;why\nother;test;mine\n")
    run("curate", "publish", "out", "--i-hold-the-rights")
    assert read_pins(HERE).to_dict() == {
        "other": "test",
        **release.dishes.set_index("dish_id")["split"],
        **release.photos.set_index("photo_id")["split"],
    }
    assert "mine" in Path("splits.csv").read_text() and "secret" not in everything_in("out")
    assert "sound" in run("curate", "verify", "out").stdout


def test_yelps_terms():
    listed = Restaurant("yelp:a", "Listed Name", 12.345, 6.5, "Listed Street", yelp_id="Y1", restricted=True)
    add_crawl("yelp-api", listed, ("https://a.example/1", None, None))
    curate()
    assert published().restaurants["yelp_id"].item() == "Y1"
    assert "Listed" not in everything_in("out") and "12.345" not in everything_in("out")
    add_crawl("yelp-dataset", Restaurant("yelp-id:b", "B"))
    curate()
    with pytest.raises(UserError, match=r"forbid redistribution.*collect\.exclude"):
        published("other", holds_rights=True)


def test_a_release_from_before_a_takedown_is_refused():
    add_crawl("site", Restaurant.named("cafe"), *((f"https://a.example/{n}", None, None) for n in (1, 2)))
    curate()
    write("overrides.csv", "id,action\nhttps://a.example/1,takedown\n")
    with pytest.raises(UserError, match="older than the decisions"):
        published()
    curate()
    assert list(published().photos["source"]) == ["https://a.example/2"]


def test_links_are_rebuilt_from_the_demo_site(serve):
    original = images(curate())
    links = published()
    assert set(images(links).values()) == {None}
    run("curate", "rebuild", "out")
    assert images(Release(HERE.rebuilt)) == original and find_faults(HERE.rebuilt) == []

    shutil.rmtree(HERE.rebuilds)
    catalog = drawn_catalog()
    gone, changed = links.photos["source"][:2]
    site = serve({"/robots.txt": b"", "*": lambda request: catalog.photo(request.path.split("/")[2])})
    site.routes |= {urlsplit(gone).path: Reply(status=404), urlsplit(changed).path: picture("other")}
    rebuild(HERE, links.folder, HERE.rebuilt, FetchOptions(delay=0), site.url)
    missing = pd.read_csv(HERE.rebuilt / "missing.csv")
    assert dict(zip(missing["source"], missing["status"], strict=True)) == {gone: "gone", changed: "changed"}
    assert images(Release(HERE.rebuilt)) == original | dict.fromkeys(missing["photo_id"])

    del site.routes[urlsplit(changed).path]
    site.requests.clear()
    rebuild(HERE, links.folder, HERE.rebuilt, FetchOptions(delay=0), site.url)
    assert len(site.paths) == 3 and list(pd.read_csv(HERE.rebuilt / "missing.csv")["source"]) == [gone]


def test_a_release_cannot_send_the_crawler_to_a_private_host_or_replace_a_folder(serve):
    site = serve({"*": picture("soup")})
    add_crawl("site", Restaurant.named("cafe"), (site.url + "/1.jpg", None, None))
    curate()
    folder = published().folder
    with pytest.raises(UserError, match="no linked photo"):
        rebuild(HERE, folder, HERE.rebuilt, FetchOptions(), None)
    assert site.requests == []
    with pytest.raises(UserError, match="holds other files"):
        rebuild(HERE, folder, write("mine/notes.txt", "mine").parent, FetchOptions(), None)


def test_no_location_or_device_of_real_photos_is_in_a_release(shared):
    sources = [*(shared / "images/gps").glob("DSCN*"), shared / "images/formats/iphone_13_pro_max.HEIC"]
    secrets = {b"NIKON", b"COOLPIX", b"iPhone", b"WGS-84"}
    for number, path in enumerate(sources):
        write(f"photos/cafe/dish {number}/{path.name}", path.read_bytes())
        for value in Image.open(path).getexif().get_ifd(ExifTags.IFD.GPSInfo).values():
            if isinstance(value, tuple):
                for order in ("big", "little"):
                    parts = (part for ratio in value for part in (ratio.numerator, ratio.denominator))
                    secrets.add(b"".join(part.to_bytes(4, order) for part in parts))
    assert sum(any(secret in path.read_bytes() for path in sources) for secret in secrets) > 20
    run("crawl", "folder", "photos")
    curate()
    contents = images(published(holds_rights=True)).values()
    assert len(contents) == len(sources)
    assert not [secret for secret in secrets for content in contents if secret in content]


def test_s3_and_the_hub_get_what_a_folder_gets(s3, serve, monkeypatch, tmp_path):
    add_crawl("table", Restaurant.named("cafe"), *((f"https://a.example/{n}", "CC0", None) for n in range(6)))
    curate()
    expected = {path.as_posix(): content for path, content in files_of(published().folder).items()}
    assert datasets.load_dataset("out", cache_dir="cache")["train"][0]["image"].size == (320, 240)

    run("curate", "publish", f"s3://{s3.name}/food")
    keys = [found["Key"] for found in s3.client.list_objects_v2(Bucket=s3.name)["Contents"]]
    stored = {key: s3.client.get_object(Bucket=s3.name, Key=key)["Body"].read() for key in keys}
    assert stored == {f"food/{name}": content for name, content in expected.items()}

    hub = hub_for(serve, monkeypatch, tmp_path / "hub-home")
    run("curate", "publish", "hf://user/food")
    assert (
        hub.repos["user/food"].private and hub.repos["user/food"].files("1.0.0").items() >= expected.items()
    )
