"""Accepted matches are for training only, and change nothing else."""

import random

import pandas as pd
import pytest

from curation.release.labels import number_classes
from curation.release.leaks import find_leaks
from curation.schemas import HELD_OUT, SPLIT_UNITS
from curation.stages import filter, split
from tests.curation.batches import photos, stored, tables_of, through
from tests.helpers import HERE, set_params, write

pytestmark = pytest.mark.usefixtures("workspace")


def divided(dishes, matches=(), **columns):
    """`matches` are of a photo, its dish and its picture group. Returns the photos by id, and the dishes."""
    tables = tables_of(dishes)
    rows = [
        {"photo_id": photo, "picture_id": photo, "picture_group": group, "matched_dish_id": dish}
        | {"restaurant_id": dish.split("/")[0], "origin": "restaurant", "source": photo, **columns}
        for photo, dish, group in matches
    ]
    tables["photos"] = pd.concat([tables["photos"], pd.DataFrame(rows)])
    tables, _ = through(stored(tables), filter.run, split.run)
    found = tables["photos"]
    found["label"] = number_classes(found[found["split"] != "untagged"]).astype(float)
    found["side"] = found["few_photos_split"].fillna(found["split"])
    return found.set_index("photo_id", drop=False).rename_axis(None), tables["dishes"]


@pytest.mark.parametrize("by", SPLIT_UNITS)
@pytest.mark.parametrize("seed", range(2))
def test_validation_and_test_are_the_same_with_and_without_them(by, seed):
    chance = random.Random(seed)
    set_params(split={"by": by, "seed": seed}, filter={"min_photos": 3})
    dishes = {
        f"{place}/{name}": photos(f"{place}{name}", chance.choice([0, 1, 2, 3, 7]))
        for place in ["web", *"abcdefghij"]
        for name in chance.sample(["soup", "pie", "stew", "nuts", "rice", "taco"], 3)
    }
    tagged = [photo for found in dishes.values() for photo in found]
    matches = [
        (photo, dish, chance.choice(tagged) if chance.random() < 0.2 else photo)
        for dish in dishes
        for photo in photos(f"0{dish}", chance.randrange(4) * (not dish.startswith("web")))
    ]
    (without, dishes_without), (found, dishes_with) = divided(dishes), divided(dishes, matches)
    pd.testing.assert_frame_equal(found.loc[without.index], without, check_dtype=False)
    pd.testing.assert_frame_equal(dishes_with, dishes_without)
    added = found.drop(without.index)
    assert len(added) == len(matches)
    assert set(added["side"]) == ({"untagged"} if by == "origin" else {"train", "untagged"})
    filed, held = added[added["side"] == "train"], without[without["side"].isin(HELD_OUT)]
    assert set(filed["label_source"]) <= {"model"} and filed["dish_id"].equals(filed["matched_dish_id"])
    for column in {"picture_group", SPLIT_UNITS[by]}:
        assert not filed[column].isin(held[column]).any()
    assert not list(find_leaks(found[found["split"] != "untagged"], by))


def test_where_each_goes():
    write(HERE.pinned_splits, "id,split\na/soup,train\na/pie,test\na/nuts,train\nb/rice,validation\n")
    dishes = {"a/soup": photos("s", 6), "a/pie": photos("p", 6), "a/nuts": photos("n", 5), "a/tea": []}
    dishes["b/rice"] = []
    matches = [(dish, dish, dish) for dish in (*dishes, "a/gone")] + [("copy", "a/soup", "p0")]
    found, _ = divided(dishes, matches)
    places = found.loc[[photo for photo, _, _ in matches], ["split", "side"]]
    assert {photo: " ".join(dict.fromkeys(row)) for photo, *row in places.itertuples()} == {
        "a/soup": "train",
        "a/nuts": "reference train",  # Its sixth photo, which does not count.
        "a/tea": "reference train",
        **dict.fromkeys(["a/pie", "b/rice", "a/gone", "copy"], "untagged"),
    }


def test_one_that_was_imported_for_the_test_is_not_trained_on():
    found, _ = divided({"a/soup": ["s"]}, [("m", "a/soup", "m")], given_split="test")
    assert found.at["m", "split"] == "untagged"
