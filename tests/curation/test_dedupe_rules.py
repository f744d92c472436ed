from functools import partial

from curation.duplicates.pictures import Pictures
from curation.stages.dedupe import resolve
from tests.curation.batches import photos, tables_of, through


def dedupe(dishes, matches=(), keep=()):
    quality = {photo: len(photo) for pair in matches for photo in pair}
    return through(tables_of(dishes), partial(resolve, pictures=Pictures(matches, quality)), keep=keep)


def test_the_best_copy_stays():
    _, reasons = dedupe({"a/soup": ["s", "large", "other"]}, [("large", "s")])
    assert reasons == {"a/soup/s": "duplicate"}


def test_only_a_direct_match_is_dropped_but_the_group_holds_the_chain():
    tables, reasons = dedupe({"a/soup": ["aaa", "bb", "c"]}, [("aaa", "bb"), ("bb", "c")])
    assert reasons == {"a/soup/bb": "duplicate"}
    assert list(tables["photos"]["picture_group"]) == ["aaa", "aaa"]


def test_variants_that_share_pictures_merge():
    tables, reasons = dedupe({"a/corn fusilli": ["1", "2"], "a/corn fusilli gluten free pasta": ["2", "3"]})
    assert reasons["corn fusilli gluten free pasta"] == "variant"
    assert sorted(tables["photos"]["photo_id"]) == ["1", "2", "3"]
    assert {*tables["photos"]["dish_id"], *tables["menus"]["dish_id"]} == {"a/corn fusilli"}
    assert set(tables["photos"]["dish_name"]) == {"corn fusilli"}


def test_one_misfiled_photo_does_not_merge_two_large_dishes():
    _, reasons = dedupe({"a/naan": [*photos("n", 30), "x"], "a/butter naan": [*photos("b", 30), "x"]})
    assert reasons == {"a/naan/x": "ambiguous", "a/butter naan/x": "ambiguous"}


def test_a_picture_under_unrelated_names_is_ambiguous():
    _, reasons = dedupe({"a/soup": ["1", "2"], "b/pie": ["3", "4"]}, [("1", "3")])
    assert reasons == {"a/soup/1": "ambiguous", "b/pie/3": "ambiguous"}


def test_branches_of_a_chain_both_keep_their_picture():
    assert dedupe({"a/soup": ["1"], "b/Soup": ["1"]})[1] == {}


def test_a_picture_under_many_names_is_a_placeholder():
    _, reasons = dedupe({f"a/pizza {'x' * n}": ["logo", str(n)] for n in range(5)})
    assert list(reasons.values()) == ["placeholder"] * 5
