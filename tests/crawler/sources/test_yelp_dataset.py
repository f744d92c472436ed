import io
import json
import tarfile
import zipfile

import pytest

from crawler.commands.yelp import yelp
from crawler.sources.yelp.dataset import BUSINESSES, PHOTOS
from crawler.store.crawl import all_crawls
from menuset.errors import UserError
from tests.helpers import HERE, crawled, outcomes, picture, write

pytestmark = pytest.mark.usefixtures("workspace")

PLACES = [
    ("thai", "Thai, Restaurants", "CA"),
    ("bare", "Restaurants", "CA"),
    ("reno", "Restaurants", "NV"),
    ("shop", "Restaurant Supplies", "CA"),
    ("none", None, "CA"),
]
SHOTS = [
    ("a", "thai", "Pad Thai", "food"),
    ("b", "thai", "Delicious pad thai!", "food"),
    ("c", "thai", "Yum!", "food"),
    ("d", "thai", "Pizza oven", "inside"),
    ("e", "reno", "Tacos", "food"),
    ("f", "shop", "Pizza", "food"),
]


def lines(fields, rows):
    return "".join(json.dumps(dict(zip(fields.split(), row, strict=True))) + "\n" for row in rows).encode()


def files(shots=SHOTS):
    places = [(key, key.title(), *rest, 34.4, -119.7) for key, *rest in PLACES]
    tables = {BUSINESSES: lines("business_id name categories state latitude longitude", places)}
    photos = {f"photos/{shot[0]}.jpg": picture(shot[0]) for shot in shots}
    return tables, photos | {PHOTOS: lines("photo_id business_id caption label", shots)}


def tar(contents):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in contents.items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def download(folder, form, shots=SHOTS):
    tables, photos = files(shots)
    if form == "one tar":
        return [write(folder / "all.tar", tar(photos | tables))]
    if form == "tars":
        return [write(folder / "b.tar", tar(photos)), write(folder / "a.tar", tar(tables))]
    for name, contents in (("JSON", tables), ("Photos", photos)):
        if form == "zips":
            with zipfile.ZipFile(folder / f"Yelp-{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(f"__MACOSX/Yelp {name}/._yelp.tar", b"resource fork")
                archive.writestr(f"Yelp {name}/yelp.tar", tar(contents))
        else:
            for path, content in contents.items():
                write(folder / name / path, content)
    return [folder]


@pytest.mark.parametrize("form", ["zips", "tars", "one tar", "unpacked"])
def test_every_form_of_the_download_gives_the_same_dishes(tmp_path, form):
    yelp(region="california", dataset=download(tmp_path, form))
    tables = crawled()
    assert sorted(tables["restaurants"]["yelp_id"]) == ["bare", "thai"]
    assert list(tables["dishes"]["raw_name"]) == ["Pad Thai"]
    assert len(tables["photos"]) == len(list(all_crawls(HERE)[0].places())) == 3
    assert sorted(tables["photos"]["label_source"].fillna("")) == ["", "caption", "caption"]


def test_importing_again_supersedes_and_resumes(tmp_path):
    paths = download(tmp_path, "unpacked")
    (tmp_path / "Photos/photos/b.jpg").unlink()
    yelp(dataset=paths)
    assert len(crawled()["photos"]) == 3 and outcomes() == {"unreadable_file": 1}

    paths = download(tmp_path, "tars", SHOTS[:2])
    yelp(dataset=paths)
    assert list(crawled()["photos"]["raw_name"]) == ["Pad Thai"] * 2 and not outcomes()


def test_a_trial_takes_restaurants_with_dishes_and_undoes_no_import(tmp_path):
    paths = download(tmp_path, "tars")
    for limit, count in ((1, 1), (None, 3), (1, 3)):
        yelp(dataset=paths, limit=limit)
        assert len(crawled()["restaurants"]) == count and len(crawled()["photos"])


def test_a_wrong_download_is_named_and_makes_no_crawl(tmp_path):
    photos, tables = download(tmp_path, "tars")
    for paths, region, message in [
        ([tables], None, "Yelp-Photos.zip"),
        ([tmp_path / "absent"], None, "does not exist"),
        ([write(tmp_path / "cut.tar", photos.read_bytes()[:3000]), tables], None, "download it again"),
        ([write(tmp_path / "page.zip", "<html>")], None, "download it again"),
        ([write(tmp_path / PHOTOS, "[]")], None, "line 1 of photos.json"),
        ([photos, tables], "texas", "no restaurant in"),
    ]:
        with pytest.raises(UserError, match=message):
            yelp(dataset=paths, region=region)
    assert not all_crawls(HERE)
