"""The review's server, over HTTP."""

import itertools
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import requests
from PIL import Image

from curation.decisions.overrides import read_decisions
from tests.curation.review.conftest import MARKUP
from tests.helpers import HERE, picture, refusal, run, write


def test_lists_filter_and_search(review):
    assert review.names("restaurants", text="寿") == ["寿司屋"]
    assert review.names("dishes", text="CREME") == ["Crème brûlée"]
    assert review.names("photos", text="寿司屋") == ["寿司"] * 2
    assert review.names("photos", split="untagged") == [None]
    assert review.names("photos", reason="duplicate") == ["Soup"]
    assert len(review.cards("photos", reason="(any)")) == 4
    assert review.names("photos", text="'; %") == review.names("photos", page=2) == []
    assert {"value": "ambiguous", "count": 2} in review.get("lists/photos/choices").json()["reason"]
    imported = review.get("restaurant", restaurant=review.cards("restaurants", text="寿")[0]["restaurant_id"])
    assert imported.json()["documents"] == [] and len(imported.json()["cards"]) == 1
    assert "cpu extra" in review.get("lists/photos", text="soup", by="words").json()["detail"]
    assert all(review.get(f"photos/{card['picture']}").ok for card in review.cards("photos"))


def test_every_grid_is_filtered_and_the_likeliest_targets_come_first(review):
    assert review.names("dishes", label_source="menu") == ["Lamb Kebab"]
    assert review.names("restaurants", label_source="menu") == ["Olive"]
    assert review.names("restaurants", split="untagged") == [MARKUP]
    assert review.names("dishes", found_by="table") == ["Toast"]
    assert {"value": "menu", "count": 1} in review.get("lists/dishes/choices").json()["label_source"]
    assert [card["restaurant"] for card in review.cards("menus", read_by="pdf text")] == ["Olive"]
    assert len(review.cards("matches", text="toas")) == 1
    cafe = review.cards("short")[0]["restaurant_id"]
    for near, first in ("Soups", "Soup"), ("greek salat", "Greek Salad"):
        assert review.get("targets/dishes", restaurant=cafe, near=near).json()[0]["name"] == first


def test_an_ambiguous_picture_in_two_files_leaves_the_queue_once_one_is_kept(review):
    write("photos/cafe/Soup/again.jpg", picture("twice"))
    Image.open("photos/cafe/Soup/again.jpg").save("photos/cafe/Greek Salad/again.jpg", quality=70)
    run("crawl", "folder", "photos")
    review.rebuild()
    review.decide(*review.cards("ambiguous", text="Greek"), "keep")
    review.rebuild()
    assert len(review.cards("photos", reason="ambiguous")) == 3
    assert [card["source"].rpartition("/")[2] for card in review.cards("ambiguous")] == ["both.jpg"] * 2


def test_each_queue_empties_once_it_is_decided_and_built(review):
    assert [card["finding"] for card in review.cards("audit")] == ["wrong_dish", "not_food"]
    assert review.names("ambiguous") == ["Crème brûlée", "Soup"]
    assert review.names("names") == ["Cr\ufffd\ufffdpe", "Jalapeño Dip"]
    assert review.names("short") == ["Greek Salad"]
    (wrong, stray), (match,), (copy,) = map(review.cards, ("audit", "matches", "copies"))
    assert copy["original"] != copy["picture"]
    review.decide(wrong, "move", wrong["proposed_id"])
    review.decide(stray, "drop")
    review.decide(match, "move", match["proposed_id"])
    review.decide(copy, "keep")
    review.decide(review.cards("ambiguous")[1], "keep")
    for card, name in zip(review.cards("names"), ("Crêpe", "Dip"), strict=True):
        review.decide(card, "rename", name)
    assert review.cards("audit")[0]["pending"] == [{"action": "move", "to": "Greek Salad"}]
    assert review.get("state").json()["pending"] == 7

    review.rebuild()
    state = review.get("state").json()
    assert (state["pending"], state["needs_build"]) == (0, False)
    assert not any(
        state["sizes"][each] for each in ("audit", "matches", "ambiguous", "copies", "names", "short")
    )
    assert review.cards("photos", text="Toast")[0]["label_source"] == "user"
    assert len(review.cards("photos", text="Crêpe", reason="(none)")) == 1

    # A later decision takes the place of one that is built.
    dropped = review.cards("photos", reason="dropped")
    for card in dropped:
        review.decide(card, "keep")
    assert len(dropped) == review.get("state").json()["pending"] == 1
    assert "drop" not in HERE.overrides.read_text()


def test_what_is_taken_down_is_not_shown_before_or_after_the_build(review):
    sushi, (copy,) = review.cards("photos", text="寿司"), review.cards("copies")
    review.decide(review.cards("restaurants", text="寿")[0], "takedown")
    review.decide({"ref": copy["original"]}, "takedown")
    gone = [copy["original"], copy["picture"], *(card["picture"] for card in sushi)]

    def check():
        assert [review.get(f"photos/{photo}").status_code for photo in gone] == [404] * 4
        assert not any(
            "寿" in review.get(f"lists/{each}").text for each in ("photos", "dishes", "restaurants", "menus")
        )

    check()
    with HERE.overrides.open("a") as file:
        file.write("a slip\n")
    check()
    write(HERE.overrides, HERE.overrides.read_text().replace("a slip\n", ""))
    review.rebuild()
    check()


def test_a_broken_file_is_named_and_left_as_it_is(review):
    content = write(HERE.overrides, "id,action\na,keep\nb,dorp\n").read_bytes()
    assert "line 3" in review.get("state").json()["problem"]
    for answer in review.post("decisions", [{"id": "c", "action": "keep"}]), review.post("build"):
        assert answer.status_code == 409 and "line 3" in answer.json()["detail"]
    assert HERE.overrides.read_bytes() == content and review.cards("photos")


def test_only_its_own_pages_are_answered_and_no_other_file_is_served(review):
    decision = [{"id": "a", "action": "drop"}]
    for headers in {"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}:
        assert requests.post(f"{review.url}api/decisions", json=decision, headers=headers).status_code == 403
    assert not read_decisions(HERE)
    assert not any(
        requests.get(review.url + path).ok for path in ("..%2Fapp.py", "api/photos/..%2F..%2Fdvc.yaml")
    )
    restaurant = review.cards("restaurants", text="Olive")[0]["restaurant_id"]
    assert review.get("document/page", restaurant=restaurant, url="params.yaml").status_code == 404


def test_the_last_build_stays_on_show_while_its_files_are_gone(review):
    before = review.cards("photos")
    shutil.rmtree(HERE.stages)
    review.bench.reload()
    assert review.get("state").json()["is_built"] and review.cards("photos") == before


def test_the_build_button_runs_dvc_once_at_a_time(review):
    review.decide(review.cards("dishes", text="Greek")[0], "rename", "Horiatiki")
    assert review.post("build").ok
    assert "already" in review.post("build").json()["detail"]
    while (state := review.get("state").json())["build"]["status"] == "running":
        time.sleep(0.5)
    build = state["build"]
    assert build["status"] == "done", build["lines"]
    assert (build["stages"][-1], len(build["stages"])) == ("report", build["total"])
    assert state["pending"] == 0 and review.names("dishes", text="horiatiki") == ["Horiatiki"]


def test_a_kill_amid_two_tabs_decisions_loses_none_that_was_answered(copied):
    saved, enough = [], threading.Event()

    def decide(tab):
        for number in itertools.count():
            try:
                answer = requests.post(
                    f"{url}api/decisions", json=[{"id": f"{tab}{number}", "action": "drop"}]
                )
            except requests.RequestException:
                return
            assert answer.ok
            saved.append(f"{tab}{number}")
            if len(saved) >= 60:
                enough.set()

    command = ["curate", "review", "--port"]
    with subprocess.Popen([*command, "0"], stdout=subprocess.PIPE) as server, ThreadPoolExecutor() as pool:
        try:
            url = server.stdout.readline().decode().split()[2]
            assert "in use" in refusal(*command, url.rstrip("/").rpartition(":")[2])
            tabs = pool.map(decide, "ab")
            assert enough.wait(120)
        finally:
            server.kill()
        list(tabs)
    assert {each[0] for each in saved} == {"a", "b"}
    assert set(saved) <= {decision.id for decision in read_decisions(HERE)}
