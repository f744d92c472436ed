"""From the sources that need no key, or from a table, to a release."""

import pandas as pd
import pytest

from curation.release.reader import Release
from tests.helpers import HERE, curate, picture, run, write
from tests.stand_ins.commons import Commons
from tests.stand_ins.openverse import Openverse
from tests.stand_ins.overpass import Overpass, place
from tests.stand_ins.restaurant import restaurant_site


def test_osm_and_web_photos_give_a_release_with_credit(workspace, serve):
    site = serve(restaurant_site("Olive", {"Soup": 1, "Pie": 0, "Tacos": 1, "Stew": 6}))
    branches = [place(n, 50 + n / 300, 8, name="Olive", website=site.url) for n in (0, 1)]
    overpass = serve(Overpass(branches).routes)
    photos = serve(Commons({"soup": 7, "pie": 4}).routes | Openverse({"pie": 4, "tacos": 6}).routes)
    run("curate", "init", ".")
    run("crawl", "osm", "--near", "50,8", "--radius", 900, "--base-url", overpass.url, "--delay", 0)
    run("crawl", "web-photos", "--base-url", photos.url, "--delay", 0)
    run("dvc", "repro", "release")

    release = Release(HERE.release)
    assert site.paths.count("/menu") == 1 and len(release.restaurants) == 2 and len(release.dishes) == 8
    web = release.photos[release.photos["origin"] == "web"]
    assert (
        dict(web["name_key"].value_counts()) == {"soup": 7, "pie": 8, "tacos": 6}
        and web["photo_id"].is_unique
    )
    assert web["license"].str.startswith("CC-").all() and (web["attribution"].str.len() > 0).all()
    pooled = release.dishes[release.dishes["name"] != "Stew"]
    assert pooled["split"].notna().all() and (pooled.groupby("name")["split"].nunique() == 1).all()
    assert set(pooled["pool_id"]) == set(web["pool_id"])


@pytest.mark.parametrize(("ids", "expected"), [(("007", "8"), ["007", "8"]), (("1", "1"), ["r1/1", "r2/1"])])
def test_a_tables_own_ids_and_columns_reach_the_release(workspace, ids, expected):
    rows = [
        f"r{n},Cafe {n},{ids[n - 1]},Soup,{write(f'{n}.jpg', picture('soup', n))},Thai,mine" for n in (1, 2)
    ]
    write("dishes.csv", "\n".join(["restaurant_id,restaurant,dish_id,dish,photo,cuisine,split", *rows]))
    run("crawl", "table", "dishes.csv")
    release = curate()
    for table in (release.dishes, pd.read_parquet(release.folder / "reference")):
        assert sorted(table["dish_id"]) == expected and set(table["restaurant_id"]) == {"r1", "r2"}
        assert (set(table["cuisine"]), set(table["extra_split"])) == ({"Thai"}, {"mine"})
