import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.names import MAX_LENGTH, are_variants, clean_name, is_broken, mend, name_key, name_words
from curation.schemas import STAGE_SCHEMAS
from curation.stages import text
from curation.stages.batch import Batch
from menuset.tables import to_arrow
from tests.helpers import HERE


def cases(purpose):
    return json.loads((Path(__file__).parent / f"{purpose}.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("raw", "name"), cases("must_fix") + [[name, name] for name in cases("must_not_change")]
)
def test_names_come_out_right(raw, name):
    assert clean_name(raw) == name
    assert not is_broken(name)


@pytest.mark.parametrize("raw", cases("cannot_fix"))
def test_what_cannot_be_recovered_is_broken(raw):
    assert is_broken(clean_name(raw))


@pytest.mark.parametrize("name", ["JOSÉ’S", "“café…”", "Salade d’été", "Eau d’évian", "“romã”"])
def test_sound_text_shaped_like_mojibake_keeps_its_letters(name):
    cleaned = clean_name(name)
    assert not is_broken(cleaned)
    assert list(filter(str.isalpha, cleaned)) == list(filter(str.isalpha, name))


@pytest.mark.parametrize("codec", ["latin-1", "sloppy-windows-1252", "mac_roman", "cp437"])
def test_a_wrong_decoding_is_undone_in_any_script(codec):
    names = cases("must_not_change")
    assert [clean_name(name.encode().decode(codec)) for name in names] == names


PIECES = [*"aZ1 .#$*_?<>()-&;éÃ©Â€™\xa0\u200d\x9d√麻", "<b>", "amp;", "&lt;", "No. ", "2.50", "Soup"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text())
def test_cleaning_is_idempotent(raw):
    name = clean_name(raw)
    assert clean_name(name) == name
    assert are_variants(name, name)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Cup Cakes", "cupcakes"),
        ("Phở", "PHO"),
        ("Chef’s Bœuf", "chefs boeuf"),
        ("Mac & Cheese", "mac 'n' cheese"),
        ("Mac&Cheese", "Mac and Cheese"),
        ("1½ lb", "1 1/2 lb"),
        ("ｶﾞｽ", "ガス"),
        ("Soße", "SOSSE"),
    ],
)
def test_spellings_share_a_key(first, second):
    assert name_key(first) == name_key(second)


@pytest.mark.parametrize(
    "pair",
    ["ข้าว|ขาว", "दाल|दल", "かき|かぎ", "밥|바", "мой|мои", "1/2 Duck|12 Duck", "2.5 lb|25 lb", "🍕|🍔"],
)
def test_meaningful_marks_keep_keys_apart(pair):
    assert len(set(map(name_key, pair.split("|")))) == 2


def test_words():
    assert name_words("Joe's Café-Bar & Grill") == ["joes", "cafe", "bar", "and", "grill"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Taco", "Tacos (Fish)", True),
        ("Curry", "Thai curries", True),
        ("Cupcake", "Mini cup cakes", True),
        ("Cup cakes", "Mini cupcake", True),
        ("麻婆豆腐", "四川麻婆豆腐", True),
        ("麻婆豆腐", "宫保鸡丁", False),
        ("套餐1", "套餐12", False),
        ("Ham", "Hamburger", False),
        ("Combo #1", "Combo #2", False),
        ("Bánh mì bò", "Bánh mì bơ", False),
    ],
)
def test_variants(first, second, expected):
    assert are_variants(first, second) == are_variants(second, first) == expected


def test_mending_alone_leaves_tags_and_numbers():
    assert mend("1. <b>CafÃ©</b> $5") == "1. <b>Café</b> $5"


def curated(*items):
    """One restaurant's dishes after the text stage. An item is a name, or (name, description, menu)."""
    dishes, menus = [], []
    for number, item in enumerate(items):
        name, description, menu = (item, None, "Menu") if isinstance(item, str) else item
        ids = {"dish_id": str(number), "restaurant_id": "r"}
        dishes.append({**ids, "raw_name": name, "description": description})
        menus.append({**ids, "name": menu})
    rows = {"restaurants": [{"restaurant_id": "r"}], "dishes": dishes, "menus": menus, "photos": []}
    batch = Batch(
        HERE, "text", {t: to_arrow(pd.DataFrame(rows[t]), STAGE_SCHEMAS[t]).to_pandas() for t in rows}
    )
    text.run(batch)
    batch.account()
    return batch


@pytest.mark.parametrize(
    ("items", "names"),
    [
        (["32. Bulgogi", "Bulgogi", "BULGOGI $9"], ["Bulgogi"]),
        (["Combo #1", "Combo #2"], ["Combo #1", "Combo #2"]),
        (["#1 Combo", "#2 Combo", "1. Combo"], ["Combo #1", "Combo #2"]),
        ([("1. Special", "Pork", "A"), ("2. Special", "Tofu", "B")], ["Special #1", "Special #2"]),
        ([("Special $8", "Pork", "A"), ("Special $9", "Tofu", "A")], ["Special $8", "Special $9"]),
        ([("L3. Bulgogi", None, "Lunch"), ("32. Bulgogi", "Beef", "Dinner")], ["Bulgogi"]),
        (["Pho Bo", "Phở Bò", "Phở Bo"], ["Phở Bo"]),
        (["Bánh mì bò", "Bánh mì bơ"], ["Bánh mì bò", "Bánh mì bơ"]),
        (["Crème", "Créme"], ["Crème"]),
    ],
)
def test_only_one_dishs_spellings_merge(items, names):
    assert sorted(curated(*items).dishes["name"]) == names


def test_unusable_names_are_rejected_under_their_raw_names():
    reasons = {
        "<script>": "empty_name",
        "<script>alert(1)</script>": "empty_name",
        "jalape_o": "broken_name",
        "a *" * MAX_LENGTH: "broken_name",
    }
    batch = curated(*reasons, ("Soup", "<p>Hot &amp; sour</p>", "Menu"))
    rejects = batch.rejects.query("kind == 'dish'")
    assert dict(zip(rejects["source"], rejects["reason"], strict=True)) == reasons
    assert list(batch.dishes["description"]) == ["Hot & sour"]
