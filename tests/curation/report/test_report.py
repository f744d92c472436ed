import base64
import csv
import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from crawler.demo.drawing import resized_copy
from crawler.store.packs import photo_id_of
from curation.report.build import build_report
from curation.report.charts import histogram, place_plot
from curation.report.figures import census
from curation.report.thumbnails import thumbnail
from curation.schemas import REJECTS
from menuset.tables import write_table
from tests.browser import PHONE
from tests.curation.batches import tables_of
from tests.helpers import HERE, curate, picture, rejects, run, write

SCRIPT = "<script>"
MARKUP = '"><img src=x onerror=alert(1)></title>soup'
COPY = resized_copy(picture("soup"))

REPORT = HERE.reports / "index.html"


def import_dishes(dishes):
    """`dishes` maps "restaurant/name" to the contents of its photos."""
    rows = [["restaurant", "dish", "photo", "latitude", "longitude"]]
    for label, photos in dishes.items():
        restaurant, name = label.split("/", 1)
        files = [write(f"photos/{len(rows)}-{n}.jpg", content) for n, content in enumerate(photos)]
        rows += [[restaurant, name, file, 37 + len(restaurant) / 10, -122] for file in files or [""]]
    lines = io.StringIO()
    csv.writer(lines).writerows(rows)
    run("crawl", "table", write("menu.csv", lines.getvalue()))


def report():
    curate()
    build_report(HERE)
    return REPORT.read_text("utf-8")


def cells(page, selector):
    return [row.locator("th, td").all_inner_texts() for row in page.locator(f"{selector} tbody tr").all()]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        huge = io.BytesIO()
        Image.new("1", (9_000, 9_000)).save(huge, "PNG")
        unusable = [picture("cut")[:2000], huge.getvalue()]
        import_dishes(
            {
                "cafe/soup": [*(picture("soup", n) for n in range(6)), COPY, *unusable],
                "cafe/CrÃ¨me brÃ»lÃ©e": [picture("creme"), picture("both")],
                "tavern/stew": [picture("stew"), picture("both")],
                f"tavern/{SCRIPT}": [],
                f"tavern/{MARKUP}": [picture("markup")],
            }
        )
        report()
    return folder


@pytest.fixture
def curated(built, workspace):
    shutil.copytree(built, workspace, dirs_exist_ok=True)


def test_figures_and_pairs(curated, open_page):
    page = open_page(REPORT)
    assert "demo" not in page.inner_text("#summary")
    assert cells(page, "#size")[0] == ["Photos", "12", "9", "6"]
    assert "A copy of a better photo" in page.inner_text("#funnel-photos")
    for reason in {*rejects("photo")["reason"], *rejects("dish")["reason"]}:
        assert page.locator(f"section#{reason} article").count()
    pair = [image.get_attribute("src") for image in page.locator("#duplicate img").all()]
    assert pair == [thumbnail(picture("soup")).uri, thumbnail(COPY).uri]
    assert page.inner_text("#too_large .id") == rejects().set_index("reason")["id"]["too_large"]
    assert ["CrÃ¨me brÃ»lÃ©e", "Crème brûlée"] in cells(page, "#names")
    assert page.locator("#restaurants circle").count() == 2
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_markup_in_names_is_text_and_fits_a_phone(curated, open_page):
    page = open_page(REPORT, PHONE)
    names = page.locator("bdi").all_inner_texts()
    assert SCRIPT in names and MARKUP in names
    assert page.locator("script, [onerror]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_page_forbids_scripts_and_requests(curated, open_page):
    intruder = '<script>document.title = "ran"</script><img src="neighbour.png"></main>'
    page = open_page(write("edited.html", REPORT.read_text("utf-8").replace("</main>", intruder)))
    assert page.title() != "ran"
    assert sum("Content Security Policy" in problem for problem in open_page.problems) == 2
    open_page.problems.clear()


def test_same_bytes_every_time(curated):
    first = REPORT.read_bytes()
    run("curate", "report")
    assert REPORT.read_bytes() == first


def test_a_pasted_line_keeps_the_photo(curated, open_page):
    write(HERE.overrides, "id,action,note\n" + open_page(REPORT).inner_text("#duplicate .id"))
    assert photo_id_of(COPY) in set(curate().photos["photo_id"])


@pytest.mark.parametrize("kind", ["photo", "dish", "restaurant"])
def test_what_was_taken_down_is_not_shown(curated, kind):
    row = pd.read_parquet(HERE.stages / "text/photos.parquet").set_index("photo_id", drop=False)
    row = row.loc[photo_id_of(picture("stew"))]
    assert thumbnail(picture("stew")).uri in REPORT.read_text("utf-8")
    write(HERE.overrides, f"id,action,note\n{row[f'{kind}_id']},takedown,")
    html = report()
    assert row[f"{kind}_id"] in html
    assert thumbnail(picture("stew")).uri not in html and row["source"] not in html


def test_no_photos(workspace, open_page):
    run("crawl", "table", write("menu.csv", "restaurant,dish\ncafe,soup\n"))
    report()
    page = open_page(REPORT)
    assert "The splits are empty" in page.inner_text("#summary")
    assert "No restaurant has coordinates" in page.inner_text("#restaurants")
    assert not re.search(r"\b(nan|None)\b", page.inner_text("body"))


def test_no_usable_photo(workspace, open_page):
    import_dishes({"cafe/soup": [picture("soup")[:2000]]})
    report()
    page = open_page(REPORT)
    assert "soup" in page.inner_text("#truncated") and page.locator("img").count() == 0


def test_many_rejects_make_a_small_page(curated):
    many = pd.DataFrame({"id": [f"x{n:015x}" for n in range(50_000)], "source": "long " * 200})
    many = many.assign(kind="dish", stage="text", reason="broken_name", detail="")
    before = REPORT.stat().st_size
    write_table(many, REJECTS, HERE.stages / "text/rejects.parquet")
    build_report(HERE)
    assert "50,000 dishes" in REPORT.read_text("utf-8") and REPORT.stat().st_size < before + 10_000


def test_thumbnails_are_small_and_carry_no_metadata():
    exif, buffer = Image.Exif(), io.BytesIO()
    exif[0x010F] = "secret maker"
    Image.new("RGB", (1200, 600), "red").save(buffer, "JPEG", exif=exif, comment="secret remark")
    small = thumbnail(buffer.getvalue())
    assert (small.width, small.height) == (280, 140)
    assert b"secret" not in base64.b64decode(small.uri.partition(",")[2])
    assert thumbnail(b"not a photo") is None


def test_web_photos_add_to_no_dish():
    dishes = {"cafe/Mac & Cheese": "ab", "bar/mac salad": "c", "bar/पनीर टिक्का": "d", "web/pie": "ef"}
    found = census(tables_of(dishes)["photos"])
    assert (found.totals["Photos"], found.totals["Web photos among them"]) == (6, 2)
    assert sorted(found.photos_a_dish) == [1, 1, 2] and sorted(found.dishes_a_restaurant) == [1, 2]
    assert found.dishes_a_word.to_dict() == {"mac": 2, "cheese": 1, "salad": 1, "पनीर": 1, "टिक्का": 1}


@given(st.lists(st.integers(1, 30) | st.integers(1, 10**6), min_size=1))
def test_each_value_is_in_the_bin_that_names_it(values):
    chart = histogram({"all": pd.Series(values), "none": pd.Series([], dtype=int)})
    assert len(chart.labels) <= 11 and sum(chart.series["all"]) == len(values)
    for label, count in zip(chart.labels, chart.series["all"], strict=True):
        low, *_, high = [float(end) for end in label.replace("+", "–inf").split("–")] * 2
        assert count == sum(low <= value <= high for value in values) <= chart.ticks[-1]


@given(st.lists(st.tuples(st.floats(-90, 90), st.floats(-180, 180)), min_size=1))
def test_every_place_is_inside_the_plot(points):
    places = pd.DataFrame([*points, (np.nan, 0)], columns=["latitude", "longitude"])
    plot = place_plot(places.assign(name="cafe", has_photos=True))
    assert sum(dot.places for dot in plot.dots) == len(points)
    assert all(0 < dot.x < plot.width and 0 < dot.y < plot.height for dot in plot.dots)
