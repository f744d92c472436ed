from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation.schemas import SPLITS
from curation.stages import filter as filter_stage
from curation.stages import split as split_stage
from tests.curation.batches import photos, tables_of, through
from tests.helpers import set_params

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


DISHES = st.dictionaries(
    st.sampled_from([f"{restaurant}/{name}" for restaurant in "abcd" for name in "pqrs"]),
    st.lists(st.sampled_from(photos("p", 80)), unique=True, max_size=6),
    min_size=1,
)


@settings(max_examples=30)
@given(DISHES)
def test_no_leak_no_small_dish_and_no_dependence_on_order(dishes):
    set_params(filter={"min_photos": 3})
    tables, reasons = split(dishes)
    rows = tables["photos"]
    assert (rows.groupby("picture_group")["split"].nunique() == 1).all()
    assert (rows.groupby("dish_id")["split"].nunique() == 1).all()
    assert (rows[rows["split"] != "reference"].groupby("dish_id").size() >= 3).all()
    reversed_tables, reversed_reasons = split({dish: dishes[dish][::-1] for dish in reversed(dishes)})
    assert reversed_reasons == reasons
    assert where(reversed_tables) == where(tables)
