"""Restaurant and dish together, from a test photo and a geotag that is off; and --multi, on collages.

Give it embedded workspaces that are split by photo, one for each seed. They are only read.

    python -m benchmarks.location seed0 seed1 seed2 [--multi]
"""

import io
import os
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageOps

from crawler.regions.geo import EARTH_RADIUS_M
from curation.decoding import decode
from curation.release.reader import Release
from menuset.workspace import Workspace
from recognition import Recognizer
from recognition.data.dataset import Dataset, Photos
from recognition.data.embeddings import embed_release
from recognition.encoder.cpu import CpuEncoder
from recognition.models.training import TrainParams, train_model

HERE = Workspace()
SPACING_M, ERROR_M = 30, 25
BINS = 10
COLLAGES = 8
# Plates' centres as shares of the picture, and their width as a share of its height.
LAYOUTS = [
    ([(0.26, 0.45), (0.74, 0.55)], 0.62),
    ([(0.25, 0.27), (0.72, 0.3), (0.48, 0.74)], 0.5),
    ([(0.27, 0.26), (0.75, 0.26), (0.25, 0.74), (0.72, 0.74)], 0.48),
    ([(0.3, 0.33), (0.72, 0.68)], 0.56),
]


def point(east_m: float, north_m: float) -> tuple[float, float]:
    """On the equator, where a degree is as long either way."""
    return float(np.degrees(north_m / EARTH_RADIUS_M)), 10 + float(np.degrees(east_m / EARTH_RADIUS_M))


def build_street(workspace: Path) -> tuple[Photos, dict[str, int]]:
    """A copy here, with the restaurants in a row, and no test photos for `predict` to use as examples."""
    whole = Dataset(Workspace(workspace), Release(Workspace(workspace).release))
    shutil.copytree(whole.release.folder, HERE.release, ignore=shutil.ignore_patterns("test-*"))
    restaurants = whole.release.restaurants.sort_values("name")
    east = {key: number * SPACING_M for number, key in enumerate(restaurants["restaurant_id"])}
    restaurants[["latitude", "longitude"]] = [point(metres, 0) for metres in east.values()]
    restaurants.to_parquet(HERE.release / "restaurants.parquet")
    embed_release(HERE, release := Release(HERE.release), CpuEncoder())
    train_model(Dataset(HERE, release), TrainParams(model="default", seed=0), HERE.model)
    return whole.photos(whole.scored_rows("test")), east


def calibration_error(scores: np.ndarray, right: np.ndarray) -> float:
    bins = np.minimum((scores * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores))


def measure_places(test: Photos, east: dict[str, int], random: np.random.Generator) -> dict[str, float]:
    recognizer = Recognizer()
    figures: dict[str, float] = {}
    turns = random.uniform(0, 2 * np.pi, len(test.rows))
    offsets = {
        "25 m off": ERROR_M * np.stack([np.cos(turns), np.sin(turns)], axis=1),
        "25 m on each axis": random.normal(0, ERROR_M, (len(turns), 2)),
        "no GPS": None,
    }
    for case, offset in offsets.items():
        scores, right = np.empty((2, len(turns)))
        for n, row in enumerate(test.rows.itertuples()):
            at = None if offset is None else point(east[row.restaurant_id] + offset[n, 0], offset[n, 1])
            prediction = recognizer.predict_embedded(None, test.embeddings[n], at=at, top=1)
            scores[n] = prediction.ranking[0].score
            right[n] = prediction.answer == "dish" and prediction.ranking[0].dish_id == row.dish_id
        figures |= {f"{case}: right": right.mean(), f"{case}: calibration": calibration_error(scores, right)}
    return figures | {"photos": len(turns)}


def collage(contents: list[bytes], centres: list[tuple[float, float]], width: float) -> bytes:
    table, file, side = Image.new("RGB", (1200, 900), (150, 111, 76)), io.BytesIO(), int(width * 900)
    disc = Image.new("L", (side, side))
    ImageDraw.Draw(disc).ellipse((0, 0, side, side), 255)
    for content, (x, y) in zip(contents, centres, strict=True):
        corner = (int(x * table.width - side / 2), int(y * table.height - side / 2))
        table.paste(ImageOps.fit(decode(content), disc.size), corner, disc)
    table.save(file, "JPEG", quality=90)
    return file.getvalue()


def measure_plates(test: Photos, recognizer: Recognizer, random: np.random.Generator) -> None:
    shards = test.shards(test.rows["photo_id"].tolist())
    contents = {key: c for shard in shards for key, c in zip(shard.keys, shard.read(), strict=True)}
    menus = [rows for _, rows in test.rows.groupby("restaurant_id")]
    found = extra = plates = single = 0
    for n in range(COLLAGES):
        centres, width = LAYOUTS[n % len(LAYOUTS)]
        rows = menus[n % len(menus)].sample(frac=1, random_state=random).drop_duplicates("dish_id")
        rows, place = rows.head(len(centres)), rows["restaurant_id"].iloc[0]
        photos = [contents[key] for key in rows["photo_id"]]
        centre_of = dict(zip(rows["dish_id"], np.multiply(centres, (1200, 900)), strict=True))
        plates += len(centres)
        for plate in recognizer.plates(collage(photos, centres, width), restaurant=place):
            centre = centre_of.get(plate.prediction.ranking[0].dish_id, np.array([-1, -1]))
            is_right = bool((plate.box[:2] <= centre).all() and (centre <= plate.box[2:]).all())
            found, extra = found + is_right, extra + (not is_right)
        single += len(recognizer.plates(photos[0], restaurant=place)) == 1
    print(f"{COLLAGES} collages: {found} of {plates} plates named in a box over their centre, {extra} wrong.")
    print(f"{single} of {COLLAGES} plain photos stayed one plate.")


def main() -> None:
    figures, cache = [], os.environ.get("MENUSET_CACHE")
    for seed, workspace in enumerate([Path(word).resolve() for word in sys.argv[1:] if word != "--multi"]):
        os.environ["MENUSET_CACHE"] = str(workspace / HERE.own_cache) if cache is None else cache
        with TemporaryDirectory() as scratch, chdir(scratch):
            test, east = build_street(workspace)
            figures.append(measure_places(test, east, np.random.default_rng(seed)))
            if seed == 0 and "--multi" in sys.argv:
                measure_plates(test, Recognizer(), np.random.default_rng(1))
    table = pd.DataFrame(figures).T
    print(table.assign(mean=table.mean(axis=1)).round(3))


if __name__ == "__main__":
    main()
