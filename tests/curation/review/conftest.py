"""One built workspace with a case for each queue, and a review of a copy of it."""

import contextlib
import io
import shutil
import threading

import pandas as pd
import pytest
import requests
from PIL import Image

from curation.project.init import init_workspace
from curation.review.app import review_app
from curation.review.workbench import Workbench
from menuset.web.serving import LOOPBACK, listen, server_for, url_of
from tests import drawn_menus
from tests.helpers import HERE, curate, picture, run, write, write_photos
from tests.servers import Reply, Site

MARKUP = "<img src=x onerror=alert(1)> & Co"
PAGE = """<html><head><title>Olive</title><link rel="stylesheet" href="{0}/style.css">
<meta http-equiv="refresh" content="600;url={0}/away"></head><body onload="alert(1)"><h1>Menu</h1>
<script>alert(2); fetch("{0}/script")</script><p style="background: url({0}/ground)">1 &lt; 2 &lt;b&gt;</p>
{1}<a href="/dinner-menu.pdf">Dinner menu</a></body></html>"""


@pytest.fixture(scope="session")
def reviewed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviewed")
    with contextlib.chdir(folder), Site() as site:
        init_workspace(HERE)
        write_photos(
            "photos", {"cafe/Soup": 6, "cafe/Greek Salad": 5, "cafe/Crème brûlée": 1, "寿司屋/寿司": 2}
        )
        write_photos("photos", {"cafe/Cr\ufffd\ufffdpe": 1, "cafe/JalapeÃ±o Dip": 1})
        for dish in ("Soup", "Crème brûlée"):
            write(f"photos/cafe/{dish}/both.jpg", picture("both"))
        Image.open(io.BytesIO(picture("cafe/Soup"))).save("photos/cafe/Soup/copy.jpg", quality=50)
        write("gallery.jpg", picture("gallery"))
        write("more.csv", f"restaurant,dish,photo\n{MARKUP},Toast,\n{MARKUP},,gallery.jpg\n")
        dishes = ["Lamb Kebab", "Falafel Wrap", "Lentil Soup", "Baklava", "Hummus Plate", "Chicken Shawarma"]
        rows = "".join(f"<div><h3>{name}</h3><p>£{9 + n}.50</p></div>" for n, name in enumerate(dishes))
        rows = rows.replace("<div>", '<div><img src="/kebab.jpg">', 1)
        site.routes["/kebab.jpg"] = Reply(picture("kebab"), headers={"Content-Type": "image/jpeg"})
        pdf = Reply(drawn_menus.pdf(drawn_menus.menu_page()), headers={"Content-Type": "application/pdf"})
        site.routes.update({"/": PAGE.format(site.url, rows), "/dinner-menu.pdf": pdf})
        run("crawl", "folder", "photos")
        run("crawl", "table", "more.csv")
        run("crawl", "site", site.url, "--delay", 0)
        release = curate()
        photos, ids = release.all_photos.set_index("source"), release.dishes.set_index("name")["dish_id"]
        finds = photos.loc[["cafe/Soup/1.jpg", "cafe/Soup/2.jpg"], ["photo_id", "dish_id"]]
        finds = finds.assign(finding=["not_food", "wrong_dish"], confidence=[0.6, 0.9])
        finds.assign(probable_dish_id=[None, ids["Greek Salad"]]).to_parquet(HERE.reports / "audit.parquet")
        matches = pd.DataFrame(release.untagged[["photo_id", "restaurant_id"]])
        matches.assign(dish_id=ids["Toast"], score=0.8).to_parquet(HERE.reports / "matches.parquet")
    return folder


@pytest.fixture
def copied(reviewed, workspace):
    shutil.copytree(reviewed, workspace, dirs_exist_ok=True)


class Review:
    def __init__(self, url, bench):
        self.url, self.bench = url, bench

    def get(self, path, **values):
        return requests.get(f"{self.url}api/{path}", values)

    def post(self, path, body=None):
        return requests.post(f"{self.url}api/{path}", json=body)

    def cards(self, table, **values):
        return self.get(f"lists/{table}", **values).json()["cards"]

    def names(self, table, **values):
        return [card.get("name") for card in self.cards(table, **values)]

    def decide(self, card, action, to=""):
        answer = self.post("decisions", [{"id": card["ref"], "action": action, "to": to}])
        assert answer.ok, answer.text
        return answer.json()

    def rebuild(self):
        curate()
        self.bench.reload()


@pytest.fixture
def start_review(workspace, monkeypatch):
    """As on the base install."""
    monkeypatch.setattr("recognition.requirements.CPU_EXTRA", ["a_package_that_is_not_installed"])
    with contextlib.ExitStack() as stack:

        def start():
            listener, bench = stack.enter_context(listen(LOOPBACK, 0)), Workbench(HERE)
            server = server_for(review_app(bench))
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return Review(url_of(listener), bench)

        yield start


@pytest.fixture
def review(copied, start_review):
    return start_review()
