import numpy as np
import pandas as pd
import pytest

from recognition.audit import finding as audit
from recognition.evaluation.scoring import EvaluateParams, evaluate_model
from recognition.models.zero_shot import ZeroShot
from recognition.report import cases
from recognition.report.build import write_model_report
from tests.browser import PHONE
from tests.helpers import HERE
from tests.recognition.releases import write_dataset

AXES = np.eye(768)
MARKUP = '"><img src=x onerror=alert(1)>'


@pytest.fixture
def report(tmp_path, monkeypatch, open_page):
    monkeypatch.chdir(tmp_path)

    def build(names, photos, places=("Cafe",), finds=None, **manifest):
        """A photo is (restaurant, the position of its name, the position of what it shows)."""
        rows = [("test", place, names[filed], AXES[shows]) for place, filed, shows in photos]
        vectors = dict(zip(names, AXES, strict=False))
        dataset = write_dataset(dict.fromkeys(places, names), vectors, rows, **manifest)
        evaluate_model(ZeroShot(), dataset, EvaluateParams(seed=0), HERE.reports)
        if finds:
            flagged = dataset.rows("test").head(1).assign(**finds)
            pd.DataFrame(flagged[audit.SCHEMA.names]).to_parquet(HERE.reports / "audit.parquet")
        write_model_report(ZeroShot(), dataset, HERE.reports)
        return open_page(HERE.reports / "model.html", PHONE)

    return build


@pytest.mark.parametrize("place", ["Cafe", None])
def test_cases_confusions_and_finds(report, place):
    finds = {"finding": "wrong_dish", "probable_dish": MARKUP, "probable_dish_id": "x7", "confidence": 0.9}
    page = report(["soup", MARKUP], [(place, 0, 0)] * 2 + [(place, 0, 1), (place, 1, 1)], finds=finds)
    assert "75.0%" in page.inner_text("#scores")
    assert page.locator("#bad td:nth-child(2)").all_inner_texts() == [MARKUP, "soup ✓"]
    assert page.locator("#good .case").count() == 3
    assert page.locator(".matrix tbody td").all_inner_texts() == ["2", "1", "", "1"]
    assert f"Probably {MARKUP}" in page.inner_text("#wrong_dish")
    assert ",move,x7" in page.inner_text("#wrong_dish")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_large_test_split_gives_a_bounded_page(report):
    names, places = [f"dish {n}" for n in range(40)], [f"place {n}" for n in range(15)]
    page = report(names, [(place, n, n + 20) for place in places for n in range(20)], places)
    assert page.locator(".matrix").count() == cases.MAX_RESTAURANTS
    assert page.locator("#bad .case").count() == cases.CASES
    rows = page.locator(".matrix").first.locator("tbody tr")
    assert rows.count() == cases.MAX_ROWS
    assert {"".join(row.locator("td").all_inner_texts()) for row in rows.all()} == {"1"}
    assert "240 of the 300 test photos" in page.inner_text("#confusions")


def test_the_demo_with_empty_splits(report):
    text = report(["soup"], [], demo=True, empty_splits="No dish has six photos.").inner_text("main")
    assert "the demo's pictures are drawings" in text
    assert "No dish has six photos." in text
    assert "There is no audit yet" in text
