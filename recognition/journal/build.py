"""`recognize journal`."""

import csv
from pathlib import Path

from crawler.regions.geo import Point
from curation.report.page import write_page
from menuset.console import progress, say
from menuset.files.atomic import atomic_file
from menuset.files.sheets import escape_formula
from menuset.files.text import encodable
from menuset.workspace import Workspace
from recognition.journal.camera_roll import Shot, scan_folder
from recognition.journal.meals import Meal, group_meals, name_meal
from recognition.prediction.answers import GeneralName, Prediction
from recognition.prediction.general_names import general_name
from recognition.prediction.recognizer import Recognizer

COLUMNS = (
    "meal",
    "time",
    "restaurant",
    "dish",
    "confidence",
    "on_menu",
    "time_source",
    "photo",
    "section",
    "dish_id",
)
# Enough guesses to add up a restaurant's share, or a name's across restaurants.
GUESSES = 200
# The newest photos get a picture on the page, which keeps it to about 10 MB.
MAX_PICTURES = 500


def write_journal(
    workspace: Workspace, folder: Path, out: Path, menu: Path | None, release: Path | None
) -> None:
    recognizer = Recognizer(workspace.root, release)
    recognizer.prepare(menu)
    out.mkdir(parents=True, exist_ok=True, mode=0o700)
    scanned = scan_folder(folder, out / "seen.sqlite", recognizer.encoder)

    def predict(shot: Shot, point: Point | None) -> Prediction:
        at = None if menu else point
        return recognizer.predict_embedded(shot.path, shot.embedding, menu=menu, at=at, top=GUESSES)

    def name_generally(shot: Shot) -> GeneralName:
        return general_name(shot.embedding, recognizer.encoder)

    meals = []
    with progress("meals", len(scanned.shots)) as advance:
        for shots in group_meals(scanned.shots):
            meals.append(name_meal(shots, predict, name_generally))
            advance(len(shots))

    names = {shot.photo_id: encodable(str(shot.path.relative_to(folder.resolve()))) for shot in scanned.shots}
    _write_csv(meals, names, out / "journal.csv")
    newest = sorted(scanned.shots, key=lambda shot: shot.time)[-MAX_PICTURES:]
    pictures = {shot.photo_id: scanned.thumbnails[shot.photo_id] for shot in newest}
    context = {"meals": meals, "scanned": scanned, "names": names, "pictures": pictures}
    write_page(out / "journal.html", "recognition.journal", "journal.html", **context)
    say(
        f"Meals: {len(meals):,}. Food photos: {len(scanned.shots):,}. Not food: {scanned.not_food:,}. "
        f"Unreadable: {scanned.unreadable:,}. New files looked at: {scanned.new:,}.\n"
        f"Wrote {out / 'journal.html'} and {out / 'journal.csv'}."
    )


def _write_csv(meals: list[Meal], names: dict[str, str], path: Path) -> None:
    # Spreadsheets need the byte-order mark to read accents.
    with atomic_file(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for number, meal in enumerate(meals, start=1):
            for course in meal.courses:
                shot = course.shot
                found = (meal.restaurant or "", course.dish, f"{course.confidence:.3f}", course.on_menu)
                time = shot.time.date() if shot.time_source == "name_date" else shot.time
                row = (
                    number,
                    time,
                    *found,
                    shot.time_source,
                    names[shot.photo_id],
                    course.section,
                    course.dish_id,
                )
                writer.writerow("" if cell is None else escape_formula(str(cell)) for cell in row)
