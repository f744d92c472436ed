from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.errors import UserError
from curation.release.leaks import find_leaks
from curation.schemas import SPLITS
from curation.stages import filter as filter_stage
from curation.stages import split as split_stage
from tests.curation.batches import photos, tables_of, through
from tests.helpers import set_params, write

pytestmark = pytest.mark.usefixtures("workspace")


def split(dishes):
    return through(tables_of(dishes), filter_stage.run, split_stage.run)


def where(tables):
    return dict(zip(tables["photos"]["source"], tables["photos"]["split"], strict=True))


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


def test_a_dish_that_a_leak_takes_below_the_minimum_leaves_the_splits():
    tables, reasons = split({f"{n}/soup": [*photos(f"{n}-", 5), "shared"] for n in range(3)})
    assert Counter(reasons.values()) == {"split_leak": 2, "too_few_photos": 1}
    assert Counter(tables["photos"]["split"])["reference"] == 10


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


def test_a_pinned_dish_keeps_its_picture_from_a_newcomer():
    write("splits.csv", "id,split\na/soup,train\n")
    _, reasons = split({"a/soup": photos("s", 6), "b/soup": [*photos("b", 6), "s0"]})
    assert reasons == {"b/soup/s0": "split_leak"}


def test_pins_that_cannot_both_hold_are_named():
    write("splits.csv", "id,split\na/soup,train\nb/soup,test\n")
    set_params(filter={"pool_by_name": True})
    with pytest.raises(UserError, match="b/soup to test and a/soup to train"):
        split({"a/soup": photos("a", 6), "b/soup": photos("b", 6)})


DISHES = st.dictionaries(
    st.sampled_from([f"{restaurant}/{name}" for restaurant in ("a", "b", "c", "web") for name in "pqrs"]),
    st.lists(st.sampled_from(photos("p", 80)), unique=True, max_size=6),
    min_size=1,
).map(lambda dishes: {"a/p": ["p0"], **dishes})


@settings(max_examples=50)
@given(DISHES, st.sampled_from(["dish", "restaurant", "photo", "origin"]), st.booleans())
def test_no_leak_no_small_dish_and_no_dependence_on_order(dishes, by, pool):
    set_params(filter={"min_photos": 3, "pool_by_name": pool and by != "restaurant"}, split={"by": by})
    tables, reasons = split(dishes)
    rows = tables["photos"]
    assert (rows.groupby("picture_group")["split"].nunique() == 1).all()
    assert not list(find_leaks(rows, by))
    assert (rows[rows["split"] != "reference"].groupby("pool_id").size() >= 3).all()
    reversed_tables, reversed_reasons = split({dish: dishes[dish][::-1] for dish in reversed(dishes)})
    assert reversed_reasons == reasons
    assert where(reversed_tables) == where(tables)
