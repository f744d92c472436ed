from concurrent.futures import ProcessPoolExecutor

import pytest

from curation.decisions.overrides import Decision, add_decisions, read_decisions
from curation.release.verification import find_faults
from menuset.errors import UserError
from tests.curation.decisions.tables import built, dish_id, menu, photo, published
from tests.helpers import HERE, curate, picture, run, set_params, write
from tests.stand_ins.restaurant import json_ld, menu_page

pytestmark = pytest.mark.usefixtures("workspace")


def test_a_moved_photo_leaves_no_copy_behind_and_follows_renames():
    dishes = {"cafe/soup": "a b b.copy", "cafe/pie": "c"}
    assert menu(built(dishes, ("b", "move", "Pie"))) == {"soup": "a", "pie": "b c"}
    assert menu(built({"bar/broth": "a b b.copy", "bar/tart": "c"})) == {"broth": "a", "tart": "b c"}


def test_a_move_whose_target_is_gone_stops_publishing():
    built({"cafe/soup": "a b", "cafe/pie": "c"}, ("b", "move", "pie"))
    built({"cafe/soup": "a b"})
    with pytest.raises(UserError, match="`b,move`: no dish has the id or the name pie"):
        published()


def test_a_move_holds_in_every_branch_of_a_chain():
    dishes = {
        f"{branch}/{dish}": files for branch in "xyz" for dish, files in {"soup": "a b", "pie": "c"}.items()
    }
    release = built(dishes, ("b", "move", "pie"))
    assert dict(release.photos[["source", "dish_name"]].to_numpy()) == {"a": "soup", "b": "pie", "c": "pie"}
    assert release.dishes["chain_dish_id"].nunique() == 2


def test_rename_keeps_the_id_mends_a_broken_name_and_joins_a_namesake():
    dishes = {"cafe/soup": "a", "cafe/jalape_o/7": "b", "cafe/pie": "c", "cafe/tart": "d"}
    before = built(dishes)
    soup, cafe = dish_id(before, "soup"), before.restaurants["restaurant_id"][0]
    renames = {soup: "=Broth", "7": "Jalapeño", dish_id(before, "tart"): "Pie", cafe: "The Café"}
    after = built(None, *((key, "rename", name) for key, name in renames.items()))
    assert menu(after) == {"=Broth": "a", "Jalapeño": "b", "pie": "c d"} and dish_id(after, "=Broth") == soup
    assert set(after.photos["restaurant_name"]) == {"The Café"} and ",'=Broth," in HERE.overrides.read_text()


def test_merged_restaurants_have_one_menu_and_keep_their_former_ids():
    before = built({"cafe/soup": "a", "cafe/pie": "b", "kaffee/soup": "c", "kaffee/Kuchen": "d"})
    cafe, kaffee = before.restaurants.set_index("name")["restaurant_id"][["cafe", "kaffee"]]
    cake = dish_id(before, "Kuchen")
    after = built(None, (kaffee, "merge", cafe), (cake, "merge", dish_id(before, "pie")))
    assert menu(after) == {"soup": "a c", "pie": "b d"} and find_faults(after.folder) == []
    assert kaffee in after.restaurants["known_as"].item() and after.menus["menu_id"].nunique() == 1
    assert len(after.menus) == 2 and cake in after.dishes.set_index("name").at["pie", "known_as"]


def test_merges_in_a_circle_are_refused():
    with pytest.raises(UserError, match="merges 1 into 2 and back"):
        built({"cafe/soup/1": "a", "cafe/pie/2": "b"}, ("1", "merge", "2"), ("2", "merge", "1"))


@pytest.mark.parametrize(
    ("decision", "expected"),
    [
        (("x@1", "drop"), {"soup": "a", "pie": "b x"}),
        ((f"{photo('x')}@2", "keep"), {"soup": "a", "pie": "b x"}),
        (("x", "move", "1"), {"soup": "a x", "pie": "b"}),
        (("dish:1", "drop"), {"pie": "b"}),
        ((photo("x"), "keep"), {"soup": "a x", "pie": "b x"}),
    ],
)
def test_a_photo_under_two_dishes(decision, expected):
    assert menu(built({"cafe/soup/1": "a x", "cafe/pie/2": "b x"}, decision)) == expected
    assert menu(built({"bar/soup/2": "a x", "bar/pie/1": "b x"})) == expected


def test_a_dropped_dish_that_leaves_the_data_takes_no_rival_with_it():
    built({"cafe/soup/1": "x", "cafe/pie/2": "x"}, ("1", "drop"))
    assert menu(built({"cafe/pie/1": "x"})) == {"pie": "x"}


def test_twenty_corrections_survive_a_refresh_and_a_renamed_restaurant(serve):
    names = [f"Dish {letter * 3}" for letter in "ABCDEFGHIJKLMNOPQRSTUV"]
    right = {name: [f"/{number}.jpg"] for number, name in enumerate(names)}
    wrong = right | {name: right[names[(number + 1) % 20]] for number, name in enumerate(names[:20])}

    def routes(restaurant):
        home = json_ld({"@type": "Restaurant", "name": restaurant}) + '<a href="/menu">Menu</a>'
        return {"/": home, "/menu": menu_page(wrong), **{url: picture(url) for (url,) in right.values()}}

    def labels(release):
        return {row.dish_name: ["/" + row.source.rpartition("/")[2]] for row in release.photos.itertuples()}

    site = serve(routes("Olive"))
    run("crawl", "site", site.url, "--delay", 0, "--name", "old")
    before = curate()
    assert labels(before) == wrong and len(before.dishes) == 22
    rows = [f"{site.url}{right[name][0]};Move;{dish_id(before, name)}" for name in names[:20]]
    write(HERE.overrides, "\n".join(["id;action;to", *rows]))
    assert labels(curate()) == right

    site.routes |= routes("Olive & Fig")
    run("crawl", "site", site.url, "--delay", 0, "--name", "old", "--refresh")
    assert labels(curate()) == right

    # At another address, every id and every URL is new.
    run("crawl", "site", serve(routes("Fig")).url, "--delay", 0, "--name", "new")
    set_params(collect={"exclude": ["old"]})
    after = curate()
    assert labels(after) == right and not set(after.dishes["dish_id"]) & set(before.dishes["dish_id"])


def test_programs_add_rows_side_by_side_and_keep_the_users_own():
    write(HERE.overrides, "ID;Action;Who\r\nmine;Keep;Zoë\r\nother;keep;\r\n".encode("utf-16"))
    with ProcessPoolExecutor(3) as pool:
        list(pool.map(add_decisions, [[Decision(f"-{number}", "drop")] for number in range(30)]))
    run("curate", "decide", "drop", "other")
    found = {decision.id: decision.action for decision in read_decisions(HERE)}
    assert found == {"mine": "keep", "other": "drop"} | {f"-{number}": "drop" for number in range(30)}
    before = HERE.overrides.read_text()
    with pytest.raises(UserError, match="move needs where it goes"):
        add_decisions([Decision("a", "drop"), Decision("b", "move")])
    assert HERE.overrides.read_text() == before and "Zoë" in before
