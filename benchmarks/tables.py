"""Each stage's memory and CPU time on many photos, with the work on each photo already in the cache.

Usage: python benchmarks/tables.py COUNT WORKSPACE [crawl|cache|repro|STAGE]...
The files are tiny JPEGs, and the cache is filled with made-up measures, random keypoints and the planted
copies' matches. So this leaves out decoding, and the reading and writing of real photos' bytes.
"""

import io
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
from more_itertools import chunked
from PIL import Image

from crawler.records import Dish, Photo, Record, Restaurant
from crawler.store.packs import photo_id_of
from crawler.store.writer import open_crawl
from crawler.tasks import Task, photo_task
from curation.duplicates.features import FEATURES, KEYPOINT, KEYPOINTS, SIDE
from curation.duplicates.likeness import Likeness
from curation.duplicates.quality import QUALITY
from curation.duplicates.verified_pairs import PAIR_CHECK
from curation.photos.inspection import INSPECTION
from curation.stages import STAGES
from menuset.compute.cache_files import KEY, write_results
from menuset.compute.cached_map import Computation
from menuset.ids import make_id
from menuset.workspace import Workspace

DISHES, PHOTOS = 11, 165  # Of a restaurant.
COPY_EVERY = 50
CACHE_FILE_ROWS = 100
NAMES = [
    f"{style} {main} {dish}"
    for style in [
        "Grilled",
        "Spicy",
        "Smoked",
        "Crispy",
        "Braised",
        "Garlic",
        "Lemon",
        "Sweet",
        "Roast",
        "Herb",
    ]
    for main in ["Chicken", "Beef", "Tofu", "Salmon", "Pork", "Lamb", "Prawn", "Duck", "Mushroom", "Bean"]
    for dish in ["Soup", "Salad", "Curry", "Tacos", "Noodles", "Pie", "Burger", "Rice", "Wrap", "Stew"]
]


@cache
def _noise(seed: int) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (16, 16, 3), np.uint8)).save(buffer, "JPEG")
    return buffer.getvalue()


def content(photo: int) -> bytes:
    return _noise(photo % 997) + photo.to_bytes(4)


def original_of(photo: int) -> int:
    return photo - 1 if photo % COPY_EVERY == 1 else photo


def link(photo: int) -> Task:
    return photo_task(f"https://photos.example.com/bphoto/{make_id(str(photo))}{photo:08}/original.jpg")


def records(number: int, photos: range) -> Iterator[Record]:
    chance, key = random.Random(number), f"yelp:place-{number}"
    yield Restaurant(key, f"Place {number}", chance.uniform(32, 42), chance.uniform(-124, -114))
    names = chance.sample(NAMES, DISHES)
    for name in names:
        yield Dish(key, name, "Dinner", "Mains", f"{name}, as made at place {number}", chance.randint(5, 30))
    for photo in photos:
        # Some dishes have many photos, and some too few.
        name, task = names[int(DISHES * (original_of(photo) % PHOTOS / PHOTOS) ** 3)], link(photo)
        yield Photo(key, name, task.key, task.url, caption=f"The {name} that we had on visit {photo}")


def crawl(count: int, workspace: Workspace) -> None:
    subprocess.run(["curate", "init", workspace.root], check=True)
    with open_crawl(workspace, "made-up", "yelp") as writer:
        for number, start in enumerate(range(0, count, PHOTOS)):
            photos = range(start, min(start + PHOTOS, count))
            page = Task("menu", f"https://example.com/{number}", {"restaurant": f"yelp:place-{number}"})
            writer.finish(page, records(number, photos))
            writer.finish_photos((link(photo), content(photo)) for photo in photos)


def _features(photo: int) -> dict[str, Any]:
    chance, keypoints = np.random.default_rng(original_of(photo)), np.zeros(KEYPOINTS, KEYPOINT)
    phash, *_ = codes = chance.integers(0, 2**64, KEYPOINTS + 1, np.uint64)
    keypoints["code"] = codes[1:]
    keypoints["x"], keypoints["y"] = chance.integers(0, 4 * SIDE, (2, KEYPOINTS))
    return {"phash": int(phash), "keypoints": keypoints.tobytes()}


def _measures(photo: int) -> dict[str, Any]:
    return {
        "width": 640,
        "height": 480,
        "file_size": 40_000,
        "sharpness": 300 + photo % 97,
        "brightness": 0.5,
    }


def fill_cache(count: int, workspace: Workspace) -> None:
    def fill(work: Computation, photos: Any, key: Callable[[int], str], row: Callable[[int], dict]) -> None:
        if (folder := workspace.cache / work.folder_name).exists():
            return
        schema = work.schema.insert(0, pa.field(KEY, pa.string()))
        for some in chunked(photos, CACHE_FILE_ROWS):
            table = pa.Table.from_pylist([{KEY: key(photo), **row(photo)} for photo in some], schema)
            write_results(table, folder / f"{make_id(*table[KEY].to_pylist())}.parquet")

    def id_of(photo: int) -> str:
        return photo_id_of(content(photo))

    def pair_of(copy: int) -> str:
        return " ".join(sorted([id_of(copy), id_of(original_of(copy))]))

    copies = range(1, count, COPY_EVERY)
    fill(INSPECTION, range(count), id_of, _measures)
    fill(FEATURES, range(count), id_of, _features)
    fill(PAIR_CHECK, copies, pair_of, lambda _: {"likeness": Likeness.WHOLE})
    fill(QUALITY, [*copies, *map(original_of, copies)], id_of, lambda photo: {"quality": 2.0 - photo % 2})


def watch(command: list[str], workspace: Workspace) -> None:
    """Print the peak of all processes together while each stage ran, and the stage's CPU seconds."""
    peaks: defaultdict[str, int] = defaultdict(int)
    seconds: dict[str, float] = {}
    start, before = time.perf_counter(), psutil.Process().cpu_times()
    process = psutil.Popen(command, cwd=workspace.root)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            stages = {
                "".join(each.cmdline()[-1:]): each for each in family if each.name() in ("curate", "crawl")
            }
            stage = next((name for name in stages if name in COMMANDS), "dvc")
            peaks[stage] = max(peaks[stage], sum(each.memory_info().rss for each in family))
            seconds[stage] = sum(stages.get(stage, process).cpu_times()[: 4 if stage in stages else 2])
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{command} failed")
    for stage, peak in peaks.items():
        print(f"| {stage} | {peak / 1e9:.2f} GB | {seconds.get(stage, 0):.1f} CPU s |")
    if len(peaks) > 2:
        cpu = sum(psutil.Process().cpu_times()[2:4]) - sum(before[2:4])
        print(f"In all: {cpu:.0f} CPU s, {time.perf_counter() - start:.0f} s")


COMMANDS = {
    "repro": ["dvc", "repro", "release"],
    "collect": ["crawl", "collect"],
    **{stage: ["curate", stage] for stage in (*STAGES, "release", "report")},
}


def main() -> None:
    count, workspace = int(sys.argv[1]), Workspace(Path(sys.argv[2]).resolve())
    for step in sys.argv[3:] or ("crawl", "cache", "repro", "report"):
        if step in COMMANDS:
            watch(COMMANDS[step], workspace)
        else:
            {"crawl": crawl, "cache": fill_cache}[step](count, workspace)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
