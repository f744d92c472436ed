import json
import os
import re
import sys

import pytest

from recognition import Recognizer
from tests.helpers import picture, refusal, run, write
from tests.recognition.geotags import geotag, tagged
from tests.recognition.releases import circle, write_release
from tests.stand_ins.commons import Commons
from tests.stand_ins.openverse import Openverse
from tests.stand_ins.overpass import Overpass, place
from tests.stand_ins.restaurant import restaurant_site

WATCHED = """
import atexit, sys
seen = set()
sys.addaudithook(lambda event, _: event.startswith(("socket.c", "socket.s", "socket.g")) and seen.add(event))
atexit.register(lambda: print(sorted(seen | {"torch", "scipy", "scrapy"} & set(sys.modules))))
from recognition.cli import main
main()
"""


def lunch():
    return write("lunch.heic", tagged(geotag((50, 8)), content=picture("soup"), kind="HEIF"))


@pytest.mark.parametrize(
    "flags",
    [
        ("--lookup", "--restaurant", "x"),
        ("--menu", "menu.txt", "--at", "1,2"),
        ("--base-url", "http://127.0.0.1"),
    ],
)
def test_contradictory_flags_get_one_line(workspace, flags):
    write("menu.txt", "Soup")
    assert flags[0] in refusal("recognize", "predict", "lunch.jpg", *flags)


def test_without_lookup_nothing_is_sent_and_nothing_heavy_is_imported(workspace):
    write_release({"cafe": ["Soup"]}, [])
    Recognizer().predict(lunch())  # Downloads the encoder, if this is its first use.
    answer, seen = run(sys.executable, "-c", WATCHED, "predict", lunch(), "--json").stdout.splitlines()
    assert json.loads(answer)["ranking"][0]["dish"] == "Soup" and seen == "[]"


def test_lookup_is_bounded_and_leaves_nothing(workspace, tmp_path, serve):
    dishes = ["Soup", "Pizza", "Sushi", "Tacos", "Waffles", "Steak", "Salad", "Ice cream"]
    site = serve(restaurant_site("Olive", {"Soup": 5} | dict.fromkeys(dishes[1:], 0)), "127.0.0.2")
    others = serve({"*": "<p>Closed</p>"}, "127.0.0.2")
    places = [place(n, 50 + n / 9000, 8, website=f"{others.url}/place{n}/") for n in range(8, 0, -1)]
    commons = Commons({"soup": 9})
    overpass = Overpass([*places, place(0, 50, 8, name="Olive", website=site.url)])
    services = serve(overpass.routes | commons.routes | Openverse({}).routes)
    (scratch := tmp_path / "scratch").mkdir()
    flags = ("--lookup", "--base-url", services.url, "--delay", 0, "--allow-host", "127.0.0.2", "--json")
    photos = (lunch(), write("no-gps.png", circle("red")), write("far.jpg", tagged(geotag((10, 10)))))
    result = run(
        "recognize", "predict", *photos, *flags, check=False, env=os.environ | {"TMPDIR": str(scratch)}
    )

    answer = json.loads(result.stdout)
    assert {(g["restaurant"], g["dish"]) for g in answer["ranking"]} == {("Olive", dish) for dish in dishes}
    assert answer["scope"] == "nearby" and re.search("Example photos: [1-6]", answer["note"])
    assert "Sending the position 50.00000,8.00000 to 127.0.0.1" in result.stderr
    assert "no-gps.png: it has no GPS" in result.stderr and "far.jpg: OpenStreetMap lists no" in result.stderr
    assert {path for path in others.paths if "place" in path} == {f"/place{n}/" for n in range(1, 5)}
    assert len(commons.searches) == 6 and services.paths.count("/thumb") == 3
    assert sum(path.endswith(".jpg") for path in site.paths) == 3
    assert not list(scratch.iterdir()) and len(list(workspace.iterdir())) == len(photos)
