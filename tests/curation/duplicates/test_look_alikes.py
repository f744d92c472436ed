"""Different dishes shot in one cup or on one template, and what tells them from copies."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw, ImageOps

from crawler.store.packs import photo_id_of
from curation.duplicates.likeness import Likeness
from curation.duplicates.verified_pairs import match
from tests.curation.duplicates.test_duplicates import EDITS, deduped, described, drawn, jpeg, with_disc
from tests.helpers import HERE, write

WHOLE = ["half size", "enlarged", "border", "mirror", "turn", "stretch"]


def likeness(first, second, quality=85):
    found = match(described(jpeg(first)), described(jpeg(second, quality)), closely=True)
    return found and found.likeness


def cup(colour):
    """One shot of a cup on white, with the drink in it tinted."""
    shading = np.asarray(drawn(0).convert("L").resize((160, 240)))[..., None] / 255
    image = Image.new("RGB", (320, 320), "white")
    image.paste(Image.fromarray(((0.5 + shading / 2) * colour).astype(np.uint8)), (80, 40))
    ImageDraw.Draw(image).text((120, 140), "TEA", "black", font_size=40)
    return image


def topped(image):
    return with_disc(image, Image.new("RGB", (50, 50), (20, 60, 200)), 0.07)


@pytest.mark.parametrize("edit", EDITS)
def test_only_some_edits_leave_the_whole_picture(edit):
    expected = Likeness.WHOLE if edit in WHOLE else Likeness.EDITED
    assert [likeness(drawn(n), EDITS[edit](drawn(n))) for n in range(5)] == [expected] * 5


def test_coarse_compression_leaves_the_whole_picture():
    assert {likeness(image, image, 25) for image in (drawn(1), cup((200, 90, 30)))} == {Likeness.WHOLE}


@pytest.mark.parametrize("colour", [(240, 210, 40), (215, 160, 110)])
def test_another_drink_in_one_cup_is_another_picture(colour):
    assert likeness(cup((200, 150, 90)), cup(colour)) in (Likeness.EDITED, Likeness.LOOK_ALIKE)


def test_one_more_topping_makes_a_look_alike():
    assert {likeness(drawn(n), topped(drawn(n))) for n in range(5)} - {None} == {Likeness.LOOK_ALIKE}


def test_each_of_many_look_alikes_has_one_picture_id_in_all_branches(workspace):
    for number, name in enumerate(["black", "green", "mango", "peach", "taro", "rose"]):
        for branch, quality in enumerate((90, 70, 50)):
            content = jpeg(cup((240, 60 + 30 * number, 90)), quality)
            write(f"photos/branch {branch}/{name} tea/{quality}.jpg", content)
    photos = deduped()
    assert len(photos) == 18
    assert photos["picture_group"].nunique() == 1
    assert photos["picture_id"].equals(photos.groupby("dish_name")["photo_id"].transform("min"))


def test_a_takedown_takes_edited_copies_and_spares_another_dish_s_look_alike(workspace):
    files = {
        "cafe/soup/taken": drawn(0),
        "cafe/soup/sticker": topped(ImageOps.mirror(drawn(0))),
        "cafe/pie/crop": EDITS["crop"](drawn(0)),
        "cafe/stew/caption": EDITS["caption"](drawn(0)),
        "cafe/tart/filter": EDITS["filter"](drawn(0)),
        "bar/cake/sticker": with_disc(drawn(0), Image.new("RGB", (50, 50), (200, 0, 200)), 0.07),
        "cafe/berry soup/own": with_disc(drawn(0), Image.new("RGB", (50, 50), (0, 200, 200)), 0.07),
    }
    for name, image in files.items():
        write(f"photos/{name}.jpg", jpeg(image))
    write("overrides.csv", f"id,action\n{photo_id_of(jpeg(drawn(0)))},takedown\n")
    assert list(deduped()["source"]) == ["cafe/berry soup/own.jpg"]
    assert set(pd.read_parquet(HERE.stages / "dedupe" / "rejects.parquet")["reason"]) == {"takedown"}
