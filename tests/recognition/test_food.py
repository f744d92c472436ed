import numpy as np
import pytest

from recognition import food
from recognition.encoder.cpu import CpuEncoder


@pytest.mark.slow
def test_things_that_no_prompt_names_fall_on_the_right_side():
    dishes, others = ["jollof rice", "bubble tea", "tiramisu"], ["a puppy", "an invoice", "a motorway"]
    vectors = CpuEncoder().embed_names([f"a photo of {each}." for each in dishes + others])
    assert (food.not_food_probability(vectors, CpuEncoder()) > 0.5).tolist() == [False] * 3 + [True] * 3


def test_real_photos(shared):
    names = ["formats/Birria06.jpg", "formats/frijolesOlla49.jpg", "gps/DSCN0010.jpg", "formats/hopper.avif"]
    vectors = CpuEncoder().embed_photos([(shared / "images" / name).read_bytes() for name in names])
    assert (food.not_food_probability(vectors, CpuEncoder()) > 0.5).tolist() == [False, False, True, True]


def test_prompts_are_embedded_once_for_each_text(tmp_path, monkeypatch):
    embedded = []
    monkeypatch.setattr("recognition.encoder.kept_texts.user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(CpuEncoder, "embed_names", lambda _, names: embedded.append(names) or np.ones((1, 2)))
    for prompts in (["soup"], ["soup"], ["stew"]):
        monkeypatch.setattr(food, "PROMPTS", prompts)
        assert food.prompt_vectors(CpuEncoder()).tolist() == [[1, 1]]
    assert embedded == [["soup"], ["stew"]]


def test_no_photos():
    assert food.not_food_probability(np.empty((0, 768), np.float16), CpuEncoder()).shape == (0,)
