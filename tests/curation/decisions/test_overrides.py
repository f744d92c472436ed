import pandas as pd
import pytest

from crawler.demo.drawing import resized_copy
from crawler.store.packs import photo_id_of
from curation.decisions.overrides import read_decisions
from curation.release.build import build_release
from menuset.errors import UserError
from tests.helpers import HERE, curate, picture, rejects, run, write, write_photos


@pytest.fixture
def photos(workspace):
    write_photos("photos", {"cafe/soup": 7, "cafe/pie": 5, "cafe/jalape_o": 6, "bar/stew": 6})
    write("photos/cafe/soup/small.jpg", resized_copy(picture("cafe/soup")))
    run("crawl", "folder", "photos")


def test_keep_and_drop(photos):
    before = curate()
    ids = dict(zip(rejects()["source"], rejects()["id"], strict=True))
    bar = before.restaurants.set_index("name")["restaurant_id"]["bar"]
    kept = [f"{ids[source].upper()}; Keep" for source in ("pie", "jalape_o", "cafe/soup/small.jpg")]
    lines = ["My decisions", "ID;Action", "", *kept, f"{bar};drop", "cafe/soup/3.jpg;DROP"]
    write("overrides.csv", "\r\n".join(lines).encode("utf-8-sig"))
    after = curate()
    assert after.photos["dish_name"].value_counts().to_dict() == {"soup": 7, "jalape_o": 6, "pie": 5}
    assert "reference" not in set(after.photos["split"]) and list(after.restaurants["name"]) == ["cafe"]
    assert set(rejects()["reason"]) == {"dropped", "restaurant_rejected"}


def test_a_takedown_takes_the_copies_too(photos):
    taken = photo_id_of(picture("cafe/soup"))
    write("overrides.csv", f"id,action\n{taken},takedown\n{taken},keep\n")
    curate()
    assert set(rejects().query("reason == 'takedown'")["source"]) == {
        "cafe/soup/0.jpg",
        "cafe/soup/small.jpg",
    }


@pytest.mark.parametrize(
    ("rows", "message"), [("a,remove", "line 2.*'remove'"), ("a,keep\na,drop", "line 3.*both")]
)
def test_a_bad_row_is_named(workspace, rows, message):
    write("overrides.csv", f"id,action\n{rows}\n")
    with pytest.raises(UserError, match=message):
        read_decisions(HERE)


def test_release_fails_on_a_leak(photos):
    curate()
    path = HERE.stages / "split" / "photos.parquet"
    pd.read_parquet(path).assign(picture_group="one").to_parquet(path)
    with pytest.raises(UserError, match="the splits leak"):
        build_release(HERE)
