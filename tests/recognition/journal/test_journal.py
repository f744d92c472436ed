import csv
import io
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from recognition.journal import camera_roll
from recognition.journal.build import write_journal
from recognition.journal.meals import group_meals, name_meal
from recognition.prediction.answers import GeneralName, Guess, Prediction
from tests.helpers import HERE, curate, picture, run, write

pytestmark = pytest.mark.usefixtures("few_general_names")

NOON = datetime(2024, 5, 4, 12)


def shot(minutes, metres=None, time_source="camera"):
    point = None if metres is None else (50 + metres / 111_200, 8.0)
    return camera_roll.Shot(
        Path(f"{minutes}.jpg"), "", NOON + timedelta(minutes=minutes), time_source, point, np.zeros(1)
    )


def stamped(content, time, metres=None):
    exif, file = Image.Exif(), io.BytesIO()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2024:05:04 {time}:00"
    if metres is not None:
        exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (50, 0, metres / 30.9), 3: "E", 4: (8, 0, 0)})
    Image.open(io.BytesIO(content)).save(file, "JPEG", exif=exif, quality=90)
    return file.getvalue()


def diary():
    with (HERE.journal / "journal.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("shots", "sizes"),
    [
        ([shot(0, 0), shot(60), shot(120, 50)], [3]),
        ([shot(0, 0), shot(400, 0)], [1, 1]),
        ([shot(0, 0), shot(10), shot(20, 900)], [2, 1]),
        ([shot(0, time_source="file"), shot(1, time_source="file")], [1, 1]),
        ([shot(0, time_source="name_date"), shot(0, time_source="name_date"), shot(5)], [1, 1, 1]),
    ],
)
def test_meals_by_time_and_place(shots, sizes):
    assert [len(meal) for meal in group_meals(shots[::-1])] == sizes


def test_a_meal_has_one_restaurant_and_lends_its_place():
    rankings = iter([[("a", "soup", 0.9), ("b", "stew", 0.1)], [("b", "tart", 0.55), ("a", "pie", 0.45)]])

    def predict(_, point):
        assert point == (50, 8)
        ranking = [Guess(r, d, s, r) for r, d, s in next(rankings)]
        return Prediction(ranking, 0, 0, "dish", "nearby")

    meal = name_meal([shot(0, 0), shot(5)], predict, None)
    assert (meal.restaurant, [(c.dish, c.confidence) for c in meal.courses]) == (
        "a",
        [("soup", 0.9), ("pie", 0.45)],
    )


def test_bad_files_are_skipped_names_stay_text_and_a_second_run_sees_only_new_files(
    workspace, monkeypatch, capsys, open_page
):
    monkeypatch.setattr(camera_roll, "not_food_probability", lambda *_: [0])  # Drawings stand in for food.
    write("roll/=sum.jpg", stamped(picture("a"), "12:00"))
    write("roll/copy.jpg", stamped(picture("a"), "12:00"))
    for name, content in {"cut.jpg": picture("b")[:900], "empty.heic": b"", "clip.mov": b"\0"}.items():
        write(f"roll/{name}", content)
    menu = write("menu.txt", "<img src=x onerror=alert(1)> pie\n")
    write_journal(HERE, Path("roll"), HERE.journal, menu, None)
    assert "Unreadable: 2. New files looked at: 4." in capsys.readouterr().err
    write("roll/later/IMG_20240504_123000.jpg", picture("c"))
    write_journal(HERE, Path("roll"), HERE.journal, menu, None)
    assert "New files looked at: 1." in capsys.readouterr().err
    assert [(row["meal"], row["time"], row["photo"]) for row in diary()] == [
        ("1", "2024-05-04 12:00:00", "'=sum.jpg"),
        ("1", "2024-05-04 12:30:00", "later/IMG_20240504_123000.jpg"),
    ]
    page = open_page(HERE.journal / "journal.html")
    assert page.locator("img").count() == 2 and "Saturday 4 May 2024" in page.inner_text("main")


def test_a_real_roll(workspace, shared):
    def photo(dish):
        return sorted((shared / "photos" / dish).iterdir())[0].read_bytes()

    rows = ["Diner,waffles,50,8", "Diner,french fries,50,8", "Siam,pad thai,50.0003,8", "Siam,larb,50.0003,8"]
    run("crawl", "table", write("menus.csv", "\n".join(["restaurant,dish,latitude,longitude", *rows])))
    curate()
    write("roll/1.jpg", stamped(photo("american/waffles"), "09:00", 15))
    write("roll/2.jpg", stamped(photo("american/french fries"), "09:20"))
    write("roll/3.jpg", stamped(photo("thai/pad thai"), "19:00", 15))
    write("roll/4.jpg", (shared / "images/gps/DSCN0010.jpg").read_bytes())
    run("recognize", "journal", "roll")
    assert [(row["meal"], row["restaurant"], row["dish"]) for row in diary()] == [
        ("1", "Diner", "waffles"),
        ("1", "Diner", "french fries"),
        ("2", "Siam", "pad thai"),
    ]


@pytest.mark.parametrize(
    ("scope", "score", "off_menu", "general", "expected"),
    [
        ("nearby", 0.9, 0.1, None, ("Tenderloin", 0.9, True)),
        ("nearby", 0.01, 0.99, None, ("asked for", 0.7, False)),
        ("all", 0.3, 0.1, GeneralName("steak", 0.8), ("steak", 0.8, False)),
        ("all", 0.6, 0.1, GeneralName("steak", 0.8), ("Tenderloin", 0.6, True)),
        ("general", 0.8, 0, GeneralName("steak", 0.8), ("steak", 0.8, False)),
    ],
)
def test_a_general_name_stands_in_where_no_menu_fits(scope, score, off_menu, general, expected):
    found = Prediction([Guess("Inn", "Tenderloin", score, "a")], 0, off_menu, "dish", scope, None, general)
    (course,) = name_meal([shot(0, 0)], lambda *_: found, lambda _: GeneralName("asked for", 0.7)).courses
    assert (course.dish, course.confidence, course.on_menu) == expected


def test_with_no_release_and_only_dates(workspace, monkeypatch):
    monkeypatch.setattr(camera_roll, "not_food_probability", lambda *_: [0])
    for number in (1, 2):
        write(f"roll/IMG-20261205-WA000{number}.jpg", picture("a", number))
    write_journal(HERE, Path("roll"), HERE.journal, None, None)
    assert [(row["meal"], row["time"], row["time_source"], row["on_menu"]) for row in diary()] == [
        (meal, "2026-12-05", "name_date", "False") for meal in "12"
    ]
    page = (HERE.journal / "journal.html").read_text(encoding="utf-8")
    assert "Time unknown" in page and "General name" in page and "00:00" not in page
