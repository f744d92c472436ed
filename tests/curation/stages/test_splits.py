from collections import Counter

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from curation.release.leaks import find_leaks
from curation.schemas import SPLITS
from curation.stages import filter as filter_stage
from curation.stages import split as split_stage
from menuset.errors import UserError
from tests.curation.batches import photos, tables_of, through
from tests.helpers import set_params, write

pytestmark = pytest.mark.usefixtures("workspace")


def split(dishes):
    return through(tables_of(dishes), filter_stage.run, split_stage.run)


def final_splits(rows):
    return rows["few_photos_split"].fillna(rows["split"])


def where(tables):
    return dict(zip(tables["photos"]["source"], final_splits(tables["photos"]), strict=True))


def test_the_shares_and_the_seed():
    dishes = {f"a/{n}": photos(f"{n}-", 6) for n in range(100)}
    first = split(dishes)[0]["dishes"]["split"]
    assert Counter(first) == {"train": 80, "validation": 8, "test": 12}
    set_params(split={"seed": 1})
    assert list(split(dishes)[0]["dishes"]["split"]) != list(first)


@pytest.mark.parametrize("count", [3, 4, 5, 9])
def test_no_split_is_empty(count):
    tables, _ = split({f"a/{n}": photos(f"{n}-", 6) for n in range(count)})
    assert set(tables["photos"]["split"]) == set(SPLITS)


def test_a_dish_that_a_leak_takes_below_the_minimum_takes_its_split_to_few_photos():
    write("splits.csv", "id,split\na/soup,train\nb/soup,test\n")
    tables, reasons = split({f"{r}/soup": [*photos(r, 5), "shared"] for r in "ab"})
    assert reasons == {"a/soup/shared": "split_leak", "soup": "too_few_photos"}
    assert Counter(tables["photos"]["split"]) == {"test": 6, "reference": 5}
    assert set(tables["photos"]["few_photos_split"].dropna()) == {"train"}


def test_shares_count_pictures_and_not_dishes():
    dishes = {f"a/{n}": photos(f"{n}-", 6) for n in range(50)} | {"a/burger": photos("b", 700)}
    for seed in range(5):
        set_params(split={"seed": seed})
        assert Counter(split(dishes)[0]["photos"]["split"]) == {"train": 802, "validation": 78, "test": 120}


@pytest.mark.parametrize("by", ["dish", "restaurant", "photo"])
@pytest.mark.parametrize("size", [1, 6])
@pytest.mark.slow
def test_a_chain_divides_as_one_branch_does(by, size):
    set_params(split={"by": by})
    ordinary = {f"r{r}/d{d}": photos(f"r{r}d{d}-", size) for r in range(20) for d in range(4)}
    found = []
    for branches in (1, 3, 20):
        chain = {f"c{b}/e{d}": photos(f"e{d}-", size) for b in range(branches) for d in range(10)}
        tables, reasons = split(ordinary | chain)
        rows, dishes = tables["photos"], tables["dishes"]
        assert rows["photo_id"].is_unique and len(rows) == 90 * size
        assert set(reasons.values()) <= {"shared", "too_few_photos"}
        assert dishes["pool_id"].isin(rows["pool_id"]).all()
        assert dishes["chain_dish_id"].nunique() == (10 if branches > 1 else 0)
        found.append(dict(zip(rows["photo_id"], final_splits(rows), strict=True)))
    assert found[0] == found[1] == found[2]


def test_a_chains_pictures_count_once_and_together():
    tables, _ = split(
        {
            "a/soup": photos("s", 4),
            "b/soup": ["s0", "t", "u"],
            "c/pie": photos("p", 3),
            "d/pie": photos("p", 3),
        }
    )
    assert dict(tables["photos"].groupby("dish_name")["split"].agg(list)) == {
        "soup": ["train"] * 6,
        "pie": ["reference"] * 3,
    }


def test_a_branch_may_rename_a_dish_but_one_stock_photo_joins_no_other():
    tables, _ = split({"a/burger": ["1"], "b/classic burger": ["1"], "c/veggie burger": ["1", "2"]})
    assert list(tables["dishes"]["chain_dish_id"].fillna("")) == ["a/burger", "a/burger", ""]


@pytest.mark.parametrize("size", [1, 6])
def test_look_alikes_are_all_kept_in_one_split(size):
    tables = tables_of({f"a/{n}": photos(f"{n}-", size if n % 2 else 6) for n in range(40)})
    is_cup = tables["photos"]["photo_id"].isin([f"{n}-0" for n in range(10)])
    tables["photos"].loc[is_cup, "picture_group"] = "0-0"
    rows = through(tables, filter_stage.run, split_stage.run)[0]["photos"]
    assert len(rows) == len(is_cup) and final_splits(rows)[is_cup].nunique() == 1


@pytest.mark.parametrize(("restaurants", "by"), [(1, "dish_id"), (4, "dish_id"), (25, "restaurant_id")])
def test_few_photos_go_by_restaurant_where_there_are_enough(restaurants, by):
    dishes = {f"r{n % restaurants}/{n}": photos(f"{n}-", 2) for n in range(100)}
    rows = split(dishes)[0]["photos"]
    assert Counter(rows["few_photos_split"]) == {"train": 160, "validation": 16, "test": 24}
    assert set(rows["split"]) == {"reference"} and rows.groupby(by)["few_photos_split"].nunique().max() == 1


def test_few_photos_follow_their_restaurant():
    set_params(split={"by": "restaurant"})
    dishes = {f"{r}/{size}": photos(f"{r}-{size}-", size) for r in range(10) for size in (1, 6)}
    rows = split(dishes | {"web/other": ["w"]})[0]["photos"]
    assert final_splits(rows).groupby(rows["restaurant_id"]).nunique().max() == 1
    assert list(rows["few_photos_split"][rows["origin"] == "web"]) == ["train"]


def test_by_restaurant():
    set_params(split={"by": "restaurant"})
    tables, _ = split({f"{r}/{d}": photos(f"{r}-{d}-", 6) for r in range(25) for d in "pq"})
    splits = tables["photos"].groupby("restaurant_id")["split"].agg(set)
    assert Counter(only for (only,) in splits) == {"train": 20, "validation": 2, "test": 3}
    set_params(split={"by": "restaurant"}, filter={"pool_by_name": True})
    with pytest.raises(UserError, match="cannot go with"):
        split({"a/soup": ["1"]})


def test_by_photo_divides_each_dish():
    set_params(split={"by": "photo"})
    tables, _ = split({"a/soup": photos("s", 50), "a/pie": photos("p", 6)})
    counts = tables["photos"].groupby("dish_name")["split"].agg(Counter)
    assert [[counts[dish][split] for split in SPLITS] for dish in ("soup", "pie")] == [[40, 4, 6], [4, 1, 1]]
    assert set(tables["dishes"]["split"]) == {"several"}


def test_by_origin_tests_only_on_the_restaurants_own():
    set_params(split={"by": "origin"})
    tables, reasons = split(
        {"a/soup": ["own"], "b/soup": photos("b", 6), "web/soup": [*photos("w", 12), "own"]}
    )
    assert reasons == {"web/soup/own": "duplicate"}
    assert Counter(zip(tables["photos"]["origin"], tables["photos"]["split"], strict=True)) == {
        ("restaurant", "test"): 7,
        ("web", "train"): 11,
        ("web", "validation"): 1,
    }


def test_pooled_names_count_and_split_as_one_dish():
    dishes = {f"{r}/soup": [f"s{r}"] for r in range(6)} | {f"{r}/pie": [f"p{r % 5}"] for r in range(6)}
    set_params(filter={"pool_by_name": True})
    rows = split(dishes)[0]["photos"]
    assert Counter(zip(rows["dish_name"], rows["split"], strict=True)) == {
        ("soup", "train"): 6,
        ("pie", "reference"): 5,
    }


def test_pins_hold_as_the_data_grows_and_the_rest_fills_the_shares():
    dishes = {f"a/{n}": photos(f"{n}-", 6) for n in range(100)}
    before = split(dict(list(dishes.items())[:20]))[0]["dishes"].set_index("dish_id")["split"]
    write("splits.csv", "Pins\nDish_ID;Split\n\n" + "".join(f"{d};{s.upper()}\n" for d, s in before.items()))
    set_params(split={"seed": 5})
    after = split(dishes)[0]["dishes"].set_index("dish_id")["split"]
    assert dict(after[before.index]) == dict(before)
    assert Counter(after) == {"train": 80, "validation": 8, "test": 12}


def test_a_newcomer_joins_the_pinned_dish_whose_picture_it_has():
    write("splits.csv", "id,split\nb/soup,train\n")
    tables, reasons = split({"a/soup": [*photos("a", 6), "s0"], "b/soup": photos("s", 6)})
    assert list(reasons.values()) == ["shared"] and set(tables["photos"]["split"]) == {"train"}


def test_where_pinned_splits_must_join_no_picture_moves_and_none_is_trained_on(capsys):
    write("splits.csv", "id,split\na/soup,train\nb/soup,test\n")
    set_params(filter={"pool_by_name": True})
    tables, reasons = split({"a/soup": photos("a", 6), "b/soup": photos("b", 6)})
    assert reasons == {f"a/soup/a{n}": "split_conflict" for n in range(6)}
    assert list(tables["photos"]["split"]) == ["test"] * 6 and "6 pinned photos" in capsys.readouterr().err


DISHES = st.dictionaries(
    st.sampled_from([f"{restaurant}/{name}" for restaurant in ("a", "b", "c", "web") for name in "pqrs"]),
    st.lists(st.sampled_from(photos("p", 80)), unique=True, max_size=6),
    min_size=1,
).map(lambda dishes: {"a/p": ["p0"], **dishes})


@settings(max_examples=50, phases=[Phase.generate])
@given(DISHES, st.sampled_from(["dish", "restaurant", "photo", "origin"]), st.booleans())
@pytest.mark.slow
def test_no_leak_no_small_dish_and_no_dependence_on_order(dishes, by, pool):
    set_params(filter={"min_photos": 3, "pool_by_name": pool and by != "restaurant"}, split={"by": by})
    tables, reasons = split(dishes)
    rows = tables["photos"]
    assert (final_splits(rows).groupby(rows["picture_group"]).nunique() == 1).all()
    assert set(final_splits(rows)) <= set(SPLITS)
    assert not list(find_leaks(rows, by))
    assert (rows[rows["split"] != "reference"].groupby("pool_id").size() >= 3).all()
    reversed_tables, reversed_reasons = split({dish: dishes[dish][::-1] for dish in reversed(dishes)})
    assert reversed_reasons == reasons
    assert where(reversed_tables) == where(tables)
