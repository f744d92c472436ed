from functools import partial

import pytest

from curation.duplicates.likeness import Likeness
from curation.duplicates.pictures import Pictures
from curation.stages.dedupe import resolve
from tests.curation.batches import photos, tables_of, through


def dedupe(dishes, matches=(), keep=(), whole=(), change=lambda tables: None):
    found = dict.fromkeys(matches, Likeness.EDITED) | dict.fromkeys(whole, Likeness.WHOLE)
    pictures = Pictures(found, {photo: len(photo) for pair in found for photo in pair})
    tables = tables_of(dishes)
    change(tables)
    return through(tables, partial(resolve, pictures=pictures), keep=keep)


def merged(dishes, **options):
    return {name for name, reason in dedupe(dishes, **options)[1].items() if reason == "variant"}


def test_the_best_copy_stays():
    _, reasons = dedupe({"a/soup": ["s", "large", "other"]}, [("large", "s")])
    assert reasons == {"a/soup/s": "duplicate"}


def test_only_a_direct_match_is_dropped_but_the_group_holds_the_chain():
    tables, reasons = dedupe({"a/soup": ["aaa", "bb", "c"]}, [("aaa", "bb"), ("bb", "c")])
    assert reasons == {"a/soup/bb": "duplicate"}
    assert list(tables["photos"]["picture_group"]) == ["aaa", "aaa"]


def test_variants_that_share_pictures_merge():
    tables, reasons = dedupe({"a/corn fusilli": [*"124"], "a/corn fusilli gluten free pasta": [*"234"]})
    assert reasons["corn fusilli gluten free pasta"] == "variant"
    assert sorted(tables["photos"]["photo_id"]) == [*"1234"]
    assert {*tables["photos"]["dish_id"], *tables["menus"]["dish_id"]} == {"a/corn fusilli"}
    assert set(tables["photos"]["dish_name"]) == {"corn fusilli"}


@pytest.mark.parametrize("count", [1, 9, 30])
def test_one_misfiled_photo_does_not_merge_two_dishes(count):
    _, reasons = dedupe({"a/naan": [*photos("n", count), "x"], "a/butter naan": [*photos("b", count), "x"]})
    assert reasons == {"a/naan/x": "ambiguous", "a/butter naan/x": "ambiguous"}


def test_a_picture_under_unrelated_names_is_ambiguous():
    _, reasons = dedupe({"a/soup": ["1", "2"], "b/pie": ["3", "4"]}, whole=[("1", "3")])
    assert reasons == {"a/soup/1": "ambiguous", "b/pie/3": "ambiguous"}


def test_branches_of_a_chain_both_keep_their_picture():
    assert dedupe({"a/soup": ["1"], "b/Soup": ["1"]})[1] == {}


def test_a_picture_under_many_names_is_a_placeholder():
    _, reasons = dedupe({f"a/pizza {'x' * n}": ["logo", str(n)] for n in range(5)})
    assert list(reasons.values()) == ["placeholder"] * 5


def test_look_alikes_under_different_dishes_all_stay_in_one_group():
    names = ["tea", "green tea", "black tea", "mango smoothie", "latte", "mocha"]
    dishes = {f"a/{name}": [f"{n}a", f"{n}b"] for n, name in enumerate(names)}
    tables, reasons = dedupe(dishes, [(f"0{side}", f"{n}{side}") for n in range(1, 6) for side in "ab"])
    assert reasons == {}
    assert tables["photos"]["picture_id"].equals(tables["photos"]["photo_id"])
    assert set(tables["photos"]["picture_group"]) == {"0a", "0b"}


def test_a_chain_s_files_of_one_picture_have_one_picture_id():
    dishes = {f"branch {n}/soup": [f"p{n:03}"] for n in range(300)} | {"branch 0/stew": ["alike"]}
    whole = [(f"p{n:03}", f"p{n + 1:03}") for n in range(299)]
    tables, reasons = dedupe(dishes, [("alike", "p007")], whole=whole)
    assert reasons == {}
    assert tables["photos"]["picture_id"].value_counts().to_dict() == {"p000": 300, "alike": 1}
    assert set(tables["photos"]["picture_group"]) == {"alike"}


def test_a_dish_keeps_one_file_of_a_picture_though_they_were_not_compared():
    _, reasons = dedupe({"a/soup": ["aaa", "c"], "b/soup": ["bb"]}, whole=[("aaa", "bb"), ("bb", "c")])
    assert reasons == {"a/soup/c": "duplicate"}


def test_one_stock_photo_merges_nothing():
    tables, reasons = dedupe({f"a/{name}": ["1"] for name in ("Burger", "Veggie Burger", "Bacon Burger")})
    assert len(tables["dishes"]) == 3
    assert list(reasons.values()) == ["ambiguous"] * 3


def test_a_menu_may_show_a_dish_and_its_variant_by_one_photo():
    assert dedupe({"a/Ramen": ["1"], "a/Large Ramen": ["1"]})[1] == {}
    assert set(dedupe({"a/Ramen": ["1"], "a/Pie": ["1"]})[1].values()) == {"ambiguous"}


def test_two_shared_pictures_among_many_merge_nothing():
    assert not merged({"a/naan": [*photos("n", 8), *"xy"], "a/butter naan": [*photos("b", 8), *"xy"]})


def test_variants_merge_only_directly_with_the_plainest():
    dishes = {"a/naan": [*"12"], "a/garlic naan": [*"1234"], "a/cheese garlic naan": [*"34"]}
    assert merged(dishes) == {"garlic naan"}
    dishes = {"a/soup": [*"12"], "a/noodle": [*"34"], "a/noodle soup": [*"1234"]}
    assert merged(dishes) == {"noodle soup"}


def test_dishes_with_own_ids_do_not_merge():
    def identify(tables):
        tables["dishes"]["own_id"] = ["1", "2"]

    dishes = {"a/naan": [*"12"], "a/butter naan": [*"12"]}
    assert merged(dishes)
    assert not merged(dishes, change=identify)


def test_two_dishes_of_one_name_do_not_merge():
    def rename(tables):
        tables["dishes"]["name"] = tables["photos"]["dish_name"] = "Chicken"

    assert dedupe({"a/Chicken tacos": [*"12"], "a/Chicken burritos": [*"12"]}, change=rename)[1] == {}
