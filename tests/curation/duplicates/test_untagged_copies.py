"""Photos without a dish may be of two dishes, so only what another shows unchanged is a copy."""

import pandas as pd
import pytest
from PIL import Image, ImageOps

from crawler.fetching.options import FetchOptions
from crawler.imports.table import import_table, read_dish_rows
from crawler.snapshot.collect import collect
from crawler.store.writer import open_crawl
from curation.stages.runner import run_stage, stage_tables
from tests.curation.duplicates.test_duplicates import drawn, jpeg
from tests.curation.duplicates.test_look_alikes import cup, topped
from tests.helpers import HERE, write

pytestmark = pytest.mark.usefixtures("workspace")


def copies(images, dishes=()):
    """Each rejected file of a restaurant, and the one that stays for it. All must have matched."""
    for name, image in images.items():
        write(name, jpeg(image))
    rows = [f"cafe,{name if name in dishes else ''},{name}" for name in images]
    path = write("gallery.csv", "\n".join(["restaurant,dish,photo", *rows]))
    with open_crawl(HERE, "gallery", "table") as crawl:
        import_table(crawl, path, read_dish_rows(path, []), FetchOptions())
    collect(HERE, pytest.fail)
    for stage in ("text", "images", "dedupe"):
        run_stage(HERE, stage)
    kept = stage_tables(HERE, "dedupe")["photos"].set_index("photo_id")
    assert kept["picture_group"].nunique() == 1
    rejects = pd.read_parquet(HERE.stages / "dedupe" / "rejects.parquet")
    return dict(zip(rejects["source"], kept["source"][rejects["detail"]], strict=True))


def plates(*numbers):
    """Round plates, side by side on white."""
    image = Image.new("RGB", (240 * len(numbers), 240), "white")
    mask = Image.radial_gradient("L").resize((200, 200)).point(lambda level: 255 * (level < 180))
    for place, number in enumerate(numbers):
        image.paste(ImageOps.fit(drawn(number), mask.size), (20 + 240 * place, 20), mask)
    return image


@pytest.mark.parametrize("dishes", [(), ["black"]])
def test_two_teas_in_one_cup_stay_and_their_small_copies_go(dishes):
    teas = {"black": cup((200, 110, 60)), "green": cup((230, 200, 40))}
    small = {f"small-{name}": ImageOps.scale(image, 0.6) for name, image in teas.items()}
    assert copies(teas | small, dishes) == {"small-black": "black", "small-green": "green"}


@pytest.mark.parametrize("margin", [0, 20])
def test_a_dish_stays_beside_the_meal_that_it_is_pasted_into(margin):
    alone = ImageOps.scale(ImageOps.crop(plates(0), 20 - margin), 0.8)
    assert copies({"alone": alone, "meal": plates(0, 1)}) == {}


def test_thumbnails_go_for_their_original():
    sizes = {"square": (150, 150), "wide": (200, 110), "small": (160, 120)}
    images = {name: ImageOps.fit(drawn(0), size) for name, size in sizes.items()}
    assert copies(images | {"original": drawn(0)}) == dict.fromkeys(sizes, "original")


def test_a_crop_stands_for_neither_of_two_dishes_whose_difference_it_hides():
    images = {"plain": drawn(0), "topped": topped(drawn(0)), "soup": drawn(0).crop((0, 0, 145, 240))}
    assert copies(images, ["soup"]) == {}
