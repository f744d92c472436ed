import pytest

from curation.stages import text
from tests.curation.batches import tables_of, through


def dishes(names):
    tables, _ = through(tables_of({f"a/{name}": [name] for name in names}), text.run)
    return dict(zip(tables["photos"]["photo_id"], tables["photos"]["dish_id"], strict=True))


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["Latte 🔥", "Latte 🧊"], 2),
        (["Taco 🐔", "🐄 Taco", "taco🐔"], 2),
        (["Taco", "Taco 🐔", "Taco 🐄"], 3),
        (["Taco 🐔", "Taco 🐔🌶", "Taco 🐄🌶"], 2),
        (["Taco 🌶", "Taco 🐔🌶", "Taco 🐄🌶"], 3),
        (["Beer 🇮🇸", "Beer 🇸🇮"], 2),
    ],
)
def test_emoji_that_disagree_make_different_dishes(names, count):
    assert len(set(dishes(names).values())) == count


@pytest.mark.parametrize(
    "decorated", [["Pho 🌶"], ["Pho", "Pho 🌶"], ["Pho 🌶️", "Pho 🌶🌶"], ["⭐ Pho", "Pho 🌶", "Pho 🆕"]]
)
def test_a_decoration_changes_no_id(decorated):
    assert set(dishes(decorated).values()) == set(dishes(["Pho"]).values())


def test_a_new_decoration_keeps_the_id_of_a_dish_told_by_its_emoji():
    before, after = dishes(["Taco 🐔", "Taco 🐄"]), dishes(["Taco 🐔", "Taco 🐔🌶", "Taco 🐄"])
    assert after["Taco 🐔🌶"] == after["Taco 🐔"] == before["Taco 🐔"]
