import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageColor

from curation.decoding import decode
from recognition.encoder import cpu_encoder
from recognition.food import FOOD, prompt_vectors
from recognition.models.zero_shot import ZeroShot
from recognition.prediction.candidates import Candidates, Ranker
from recognition.prediction.plates import find_plates

pytestmark = pytest.mark.usefixtures("few_general_names")

DISHES = {"red": "pizza", "lime": "salad", "blue": "sushi"}


@pytest.mark.parametrize(
    ("colours", "expected"),
    [
        (["red", "blue"], ["pizza", "sushi"]),
        (list(DISHES), list(DISHES.values())),
        (["red", "red"], ["pizza"]),
    ],
)
def test_each_dish_is_named_once_in_a_box_of_its_own(colours, expected):
    """Each colour stands for a dish, so that a window's vector is the mix of what it shows."""
    vectors = prompt_vectors(cpu_encoder())[[FOOD.index(name) for name in DISHES.values()]]
    dishes = pd.DataFrame(
        {"name": DISHES.values(), "restaurant": None, "restaurant_id": None, "dish_id": None, "section": None}
    )
    ranker = Ranker(Candidates(ZeroShot(), dishes, vectors, cpu_encoder()), "menu")
    table, file, step = Image.new("RGB", (120, 60)), io.BytesIO(), 120 // len(colours)
    for number, colour in enumerate(colours):
        table.paste(colour, (number * step, 0, (number + 1) * step, 60))
    table.save(file, "PNG")

    def embed(content):
        mix = np.asarray(decode(content)).mean(axis=(0, 1)) @ vectors
        return mix / np.linalg.norm(mix)

    plates = find_plates(file.getvalue(), embed, ranker, 1)
    found = {plate.prediction.ranking[0].dish: plate.box for plate in plates}
    assert len(plates) == len(expected) and set(found) == set(expected)
    for colour, dish in zip(colours, expected, strict=False):
        assert {rgb for _, rgb in table.crop(found[dish]).getcolors()} == {ImageColor.getrgb(colour)}
