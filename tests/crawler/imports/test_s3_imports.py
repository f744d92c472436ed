import sys

import pytest

from crawler.commands.imports import folder, table
from crawler.store.packs import photo_id_of
from menuset.errors import UserError
from tests.helpers import crawled, outcomes, picture, write

pytestmark = pytest.mark.usefixtures("workspace")


def photos():
    found = crawled()["photos"]
    return dict(zip(found["source"], found["photo_id"], strict=True))


def test_a_folder_is_read_and_superseded(s3):
    for marker in ("set/", "set/cafe/", "set/cafe/soup/", "set/cafe/soup/empty"):
        s3.put(marker, b"")
    s3.put("set/cafe/soup/notes.txt", b"words " * 200)
    s3.put("set-old/cafe/pie/0.jpg", picture("pie"))
    s3.put("set/cafe/soup/no-suffix", picture("soup"))
    for number in (1, 2):
        s3.put("set/cafe/soup/a #1?.jpg", picture("soup", number))
        folder(f"{s3.url}/set/")
        assert photos() == {
            "cafe/soup/a #1?.jpg": photo_id_of(picture("soup", number)),
            "cafe/soup/no-suffix": photo_id_of(picture("soup")),
        }


def test_a_whole_bucket_is_a_folder(s3):
    s3.put("cafe/soup/0.jpg", picture("soup"))
    folder(s3.url)
    assert list(photos()) == ["cafe/soup/0.jpg"]


def test_a_table_names_photos_in_its_bucket(s3):
    s3.put("menus/img/0.jpg", picture("soup"))
    other = s3.put("other/1.jpg", picture("soup", 1))
    table(s3.put("menus/t.csv", f"restaurant,dish,photo\nA,b,img\\0.jpg\nA,b,{other}\nA,b,gone.jpg"))
    assert set(photos()) == {"img/0.jpg", "1.jpg"}
    assert outcomes() == {"unreadable_file": 1}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("s3://elsewhere/0.jpg", "outside"),
        ("../elsewhere/0.jpg", "outside"),
        ("{bucket}/../elsewhere/0.jpg", "outside"),
        ("{local}", "local file"),
        ("file://{local}", "local file"),
        ("0.jpg", "missing"),
    ],
)
def test_a_table_on_s3_reads_nothing_else(s3, workspace, cell, cause):
    cell = cell.format(bucket=s3.url, local=write(workspace / "0.jpg", picture("soup")))
    with pytest.raises(UserError, match=cause):
        table(s3.put("t.csv", f"restaurant,dish,photo\nA,b,{cell}"))
    assert not (workspace / "datasets").exists()


def test_mistakes_are_named(s3, monkeypatch):
    with pytest.raises(UserError, match="did not name"):
        table(str(write("t.csv", f"restaurant,dish,photo\nA,b,{s3.url}/0.jpg")))
    with pytest.raises(UserError, match="not a file"):
        table(f"{s3.url}/t.csv")
    with pytest.raises(UserError, match="not a folder"):
        folder("s3://no-such-bucket/photos")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(UserError, match="set AWS_ACCESS_KEY_ID"):
        folder(f"{s3.url}/photos")
    monkeypatch.setitem(sys.modules, "s3fs", None)
    with pytest.raises(UserError, match="needs the s3 extra"):
        folder(s3.url)


def test_a_bucket_names_its_restaurant(s3):
    s3.put("photos/soup/0.jpg", picture("soup"))
    folder(f"{s3.url}/photos")
    assert list(crawled()["restaurants"]["name"]) == [s3.url.removeprefix("s3://")]


def test_two_colons_never_lead_to_another_folder(s3):
    s3.put("cafe/soup/0.jpg", picture("soup"))
    s3.put("cafe/Today: pie/12:30.jpg", picture("pie"))
    folder(s3.url)
    assert set(photos()) == {"cafe/soup/0.jpg", "cafe/Today: pie/12:30.jpg"}
    with pytest.raises(UserError, match="without the `::`"):
        table(s3.put("t.csv", "restaurant,dish,photo\nA,b,cafe/soup/0.jpg::b.jpg"))
    s3.put("cafe/soup::hot/0.jpg", picture("soup", 2))
    with pytest.raises(UserError, match="without the `::`"):
        folder(s3.url)


def test_a_table_without_credentials_says_so(s3, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(UserError, match="set AWS_ACCESS_KEY_ID"):
        table(f"{s3.url}/t.csv")
