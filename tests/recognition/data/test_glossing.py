import re

import pandas as pd
import pytest

from recognition.data import glossing
from recognition.data.item_texts import item_texts


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Салат с курицей", ["salad", "chicken"]),
        ("ZUPA GRZYBOWA", ["soup", "mushroom"]),
        ("TAVUK ŞİŞ", ["chicken", "skewer"]),
        ("tavuk sis", ["chicken", "skewer"]),
        ("Hähnchensuppe", ["chicken", "soup"]),
        ("새우 버거", ["shrimp", "burger"]),
        ("牛油果沙拉", ["avocado", "salad"]),
        ("ｻｰﾓﾝ丼", ["salmon", "bowl"]),
    ],
)
def test_a_name_gets_its_english_words(name, words):
    assert all(word in glossing.gloss(name) for word in words)


@pytest.mark.parametrize(
    "name", ["", "12", "A1", "Ham", "Burger Steak", "The Big Breakfast", "x" * 100_000, "(*[\\"]
)
def test_english_and_nonsense_get_none(name):
    assert glossing.gloss(name) is None


def test_every_line_of_the_glossary_is_a_gloss_and_its_terms():
    lines = [line for path in glossing.FOLDER.glob("*.txt") for line in path.read_text("utf-8").splitlines()]
    assert len(lines) > 10_000
    assert [line for line in lines if not re.fullmatch(r"[^:,]+: [^:*\s][^:]*", line)] == []


def test_an_item_has_only_the_texts_that_add_something():
    dishes = pd.DataFrame(
        {"name": ["Pie", "Pie", "суп"], "section": [" ", "Mains", None], "description": [None, "hot", None]}
    )
    texts = item_texts(dishes).fillna("")
    assert texts["entry"].tolist() == ["", "Pie, Mains. hot", ""]
    assert texts["glossed"].tolist() == ["", "", "суп soup"]
