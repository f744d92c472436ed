"""Answering the photos of one `recognize predict`, as text or as JSON."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from crawler.regions.geo import Point
from curation.decoding import UnreadablePhotoError
from menuset.compute.cached_map import worker_count
from menuset.console import printable, say
from recognition.prediction.answers import Plate, Prediction
from recognition.prediction.candidates import AnyRanker
from recognition.prediction.metadata import PhotoMetadata
from recognition.prediction.photo_input import read_photo
from recognition.prediction.plates import find_plates
from recognition.prediction.recognizer import Recognizer, whereabouts
from recognition.prediction.typed_menu import Dish

Finder = Callable[[PhotoMetadata, bytes, np.ndarray], AnyRanker]
OTHER_ANSWERS = {"not_food": "not food", "not_on_menu": "not on this menu"}
ALTERNATIVES_PER_PLATE = 3


@dataclass(frozen=True)
class Request:
    menu: Sequence[Dish] | None
    restaurant: str | None
    at: Point | None
    top: int | None
    multi: bool


class NoAnswerError(Exception):
    """One photo has no answer, and the others may."""


def predict_photos(
    recognizer: Recognizer, photos: Sequence[Path], request: Request, finder: Finder | None, as_json: bool
) -> bool:
    """Print an answer for each photo, and return whether each had one."""

    def answer(photo: Path) -> str | Exception:
        try:
            content = read_photo(photo)
            where = whereabouts(content, request.at)
            if finder:
                embedding = recognizer.embed(content)
                ranker = finder(where, content, embedding)
            else:
                ranker = recognizer.ranker(where, request.menu, request.restaurant)
                embedding = recognizer.embed(content)
            prediction = ranker.predict(content, embedding, request.top)
            plates = find_plates(content, recognizer.embed, ranker, request.top) if request.multi else None
        except (UnreadablePhotoError, NoAnswerError) as error:
            return error
        return (json_answer if as_json else _as_text)(photo, prediction, plates)

    all_answered = True
    pool = ThreadPoolExecutor(worker_count())
    # Each core has a photo already, and `serve` does its sums in the same way.
    blas = threadpool_limits(1, "blas")
    try:
        # A crawl runs only in the main thread.
        for number, outcome in enumerate(map(answer, photos) if finder else pool.map(answer, photos)):
            # Not before, so that a mistake in the request is the only line.
            if number == 0 and recognizer.caveat:
                say(recognizer.caveat)
            if isinstance(outcome, Exception):
                say(f"error: {photos[number]}: {outcome}")
                all_answered = False
            else:
                print(outcome, flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
        blas.restore_original_limits()
    return all_answered


def json_answer(photo: Path | str, prediction: Prediction, plates: list[Plate] | None) -> str:
    line = {"photo": str(photo), **asdict(prediction)}
    if plates:
        line["plates"] = [{"box": plate.box, **asdict(plate.prediction)} for plate in plates]
    return json.dumps(line)


def _as_text(photo: Path, prediction: Prediction, plates: list[Plate] | None) -> str:
    lines = [str(photo), *([f"  {prediction.note}"] if prediction.note else [])]
    for number, plate in enumerate(plates or [], 1):
        lines.append("  Plate {}, from {},{} to {},{}".format(number, *plate.box))
        lines += _general(plate.prediction) + _scores(plate.prediction)[:ALTERNATIVES_PER_PLATE]
    text = printable("\n".join(lines if plates else lines + _general(prediction) + _scores(prediction)))
    # The terminal's encoding may lack a menu's script, and a file's name may not be valid Unicode.
    return text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)


def _general(prediction: Prediction) -> list[str]:
    if not prediction.general or prediction.scope == "general":
        return []
    return [f"  Looks like: {prediction.general.name} ({prediction.general.score:.0%}, a general name)"]


def _scores(prediction: Prediction) -> list[str]:
    uses = Counter((guess.restaurant_id, guess.dish) for guess in prediction.ranking)
    rows = []
    for guess in prediction.ranking:
        section = guess.section if uses[guess.restaurant_id, guess.dish] > 1 else None
        own_id = f"id {guess.dish_id}" if prediction.scope == "menu" and guess.dish_id is not None else None
        where = ", ".join(filter(None, [section, guess.restaurant, own_id]))
        rows.append((guess.score, guess.dish + (f"  ({where})" if where else "")))
    for field, label in OTHER_ANSWERS.items():
        if (score := getattr(prediction, field)) >= 0.01:
            rows.append((score, f"[{label}]"))
    return [f"  {score:6.1%}  {label}" for score, label in sorted(rows, key=lambda row: -row[0])]
