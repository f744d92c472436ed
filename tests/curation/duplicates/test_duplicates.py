import io
import re
import shutil
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from crawler.demo.drawing import resized_copy
from crawler.store import locator
from crawler.store.packs import photo_id_of
from curation.duplicates import matching, partitioned_search
from curation.duplicates.features import KEYPOINT, describe_photos
from curation.duplicates.quality import quality
from curation.duplicates.verified_pairs import DescribedPhoto, match
from curation.stages.runner import run_stage, stage_tables
from menuset.compute import cached_map
from tests.helpers import HERE, picture, run, write


def jpeg(image, quality=85):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def drawn(number):
    return Image.open(io.BytesIO(picture("soup", number)))


def described(content):
    (row,) = describe_photos([content])
    return DescribedPhoto(content, row["phash"], np.frombuffer(row["keypoints"], KEYPOINT))


def matches(images):
    photos = [described(jpeg(image)) for image in images]
    return sum(bool(match(*pair)) for pair in combinations(photos, 2))


def captioned(image):
    image = image.copy()
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, image.height * 0.85, image.width, image.height), fill="black")
    draw.text((10, image.height * 0.87), "open on Sundays", font_size=image.height // 12)
    return image


def with_disc(backdrop, image, share):
    side = round(share * min(backdrop.size))
    mask = Image.new("L", (side, side))
    ImageDraw.Draw(mask).ellipse((0, 0, side, side), fill=255)
    result = backdrop.copy()
    result.paste(
        ImageOps.fit(image, mask.size), ((result.width - side) // 2, (result.height - side) // 2), mask
    )
    return result


WORSE = {
    "half size": lambda image: ImageOps.scale(image, 0.5),
    "enlarged": lambda image: ImageOps.scale(image, 2),
    "border": lambda image: ImageOps.expand(image, 30, "white"),
    "caption": captioned,
    "grey": ImageOps.grayscale,
}
EDITS = {
    **WORSE,
    "crop": lambda image: image.crop((40, 10, 300, 205)),
    "mirror": ImageOps.mirror,
    "turn": lambda image: image.rotate(90, expand=True),
    "stretch": lambda image: image.resize((260, 260)),
    "filter": lambda image: ImageEnhance.Contrast(ImageEnhance.Color(image).enhance(1.4)).enhance(1.3),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_copy_matches(edit):
    assert [matches([drawn(n), EDITS[edit](drawn(n))]) for n in range(5)] == [1] * 5


def test_the_demo_s_copies_match_and_its_drawings_do_not():
    assert matches(map(drawn, range(25))) == 0
    for content in (picture("pie", number) for number in range(25)):
        assert match(described(content), described(resized_copy(content)))


@pytest.mark.parametrize("share", [0.5, 0.9])
def test_dishes_under_one_logo_do_not_match(share):
    assert matches(with_disc(drawn(n), drawn(99), share) for n in range(6)) == 0


@pytest.mark.parametrize("share", [0.25, 0.6])
def test_dishes_on_one_backdrop_do_not_match(share):
    assert matches(with_disc(drawn(99), drawn(n), share) for n in range(6)) == 0


def test_real_dishes_with_one_logo_and_one_backdrop_do_not_match(shared):
    files = Random(0).sample(sorted(shared.glob("photos/*/*/*")), 10)
    logo, backdrop, *dishes = (Image.open(file).convert("RGB") for file in files)
    assert matches(with_disc(with_disc(backdrop, dish, 0.8), logo, 0.45) for dish in dishes) == 0
    assert matches(with_disc(backdrop, dish, 0.2) for dish in dishes) == 0


def test_flat_pictures_do_not_match():
    fade = Image.linear_gradient("L")
    flat = [Image.new("L", size, 200) for size in ((300, 200), (150, 100), (1, 1), (3000, 2))]
    assert matches([*flat, fade, fade.resize((200, 200))]) == 0


@pytest.mark.parametrize("edit", [*WORSE, "recompressed"])
def test_the_original_is_the_best_copy(edit):
    for image in map(drawn, range(5)):
        copy = jpeg(WORSE[edit](image)) if edit in WORSE else jpeg(image, 30)
        assert quality(jpeg(image)) > quality(copy)


def deduped():
    run("crawl", "folder", "photos")
    run("crawl", "collect")
    for stage in ("text", "images", "dedupe"):
        run_stage(HERE, stage)
    return stage_tables(HERE, "dedupe")["photos"]


def test_many_encodings_leave_one_and_a_warm_run_equals_a_cold_one(workspace, monkeypatch):
    # The warm run is done in the pool, and the cold one without it.
    monkeypatch.setattr(cached_map, "SMALL_JOB_BYTES", 0)
    monkeypatch.setattr(locator, "SHARD_PHOTOS", 50)
    best = jpeg(drawn(0), 90)
    for level in range(20, 60):
        write(f"photos/cafe/soup/{level}.jpg", jpeg(drawn(0), level))
        write(f"photos/cafe/dish {'x' * level}/logo.jpg", jpeg(drawn(1), level))
    write("photos/cafe/soup/other.jpg", jpeg(drawn(2)))
    write("photos/bar/pie/mirrored.jpg", jpeg(ImageOps.mirror(drawn(3))))
    assert len(deduped()) == 3

    write("photos/cafe/soup/best.jpg", best)
    write("photos/cafe/soup/misfiled.jpg", jpeg(drawn(3)))
    warm = deduped()
    assert set(warm["photo_id"]) == {photo_id_of(best), photo_id_of(jpeg(drawn(2)))}
    reasons = pd.read_parquet(HERE.stages / "dedupe" / "rejects.parquet")["reason"]
    assert reasons.value_counts().to_dict() == {"placeholder": 40, "duplicate": 40, "ambiguous": 2}

    shutil.rmtree(HERE.own_cache)
    monkeypatch.setenv("MENUSET_WORKERS", "1")
    run_stage(HERE, "dedupe")
    assert stage_tables(HERE, "dedupe")["photos"].equals(warm)


def test_a_search_in_partitions_keeps_the_same_photos(workspace, monkeypatch):
    for number, edit in enumerate(EDITS.values()):
        write(f"photos/cafe/soup/{number}.jpg", jpeg(drawn(number)))
        write(f"photos/cafe/{['soup', 'pie'][number % 2]}/copy {number}.jpg", jpeg(edit(drawn(number))))
    in_memory = deduped()
    assert len(in_memory) < 2 * len(EDITS)
    monkeypatch.setattr(partitioned_search, "MOST_CODES_IN_MEMORY", 0)
    monkeypatch.setattr(matching, "PAIRS_AT_ONCE", 3)
    run_stage(HERE, "dedupe")
    assert stage_tables(HERE, "dedupe")["photos"].equals(in_memory)


def test_only_a_name_whose_photos_changed_is_searched_again(workspace):
    def searches():
        deduped()
        return len(pd.read_parquet(next(HERE.own_cache.glob("candidates-*"))))

    for number in range(6):
        write(f"photos/cafe/{['soup', 'pie', 'stew'][number % 3]}/{number}.jpg", jpeg(drawn(number)))
    assert searches() == 3
    write("photos/cafe/pie/new.jpg", jpeg(drawn(6)))
    assert searches() == 4


def test_a_jpeg_with_an_empty_colour_profile_may_have_a_copy(workspace):
    content = jpeg(drawn(0))
    write("photos/cafe/soup/odd.jpg", content[:2] + b"\xff\xe2\0\x0eICC_PROFILE\0" + content[2:])
    write("photos/cafe/soup/small.jpg", resized_copy(content))
    assert list(deduped()["source"]) == ["cafe/soup/odd.jpg"]


def test_photos_are_opened_in_one_place():
    root = Path(cached_map.__file__).parents[2]
    files = (file for package in ("curation", "recognition") for file in (root / package).rglob("*.py"))
    assert [file.name for file in files if re.search(r"Image\.open|cv2\.imdecode", file.read_text())] == [
        "decoding.py"
    ]
