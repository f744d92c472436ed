"""Through the real SigLIP 2."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from recognition.data.embeddings import embed_release
from recognition.encoder.cpu import CpuEncoder
from recognition.encoder.pytorch import TorchEncoder
from tests.helpers import HERE
from tests.recognition.releases import circle, write_release

COLOURS = ("red", "green", "blue")
NAMES = ["Pad Thai", "Crème Brûlée", "宫保鸡丁"]


@pytest.fixture(scope="module")
def encoder():
    return CpuEncoder()


@pytest.fixture(scope="module")
def original():
    return TorchEncoder("cpu", "float32")


def recognize(*arguments):
    """Run the command, and fail it if it imports PyTorch."""
    program = (
        "import sys; from recognition.cli import main\n"
        "try: main()\nfinally: assert 'torch' not in sys.modules"
    )
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)


def test_exported_photo_embeddings_stay_close_to_the_original(encoder, original, shared):
    photos = [path.read_bytes() for path in sorted(shared.glob("photos/*/*/*"))[::500]]
    assert (encoder.embed_photos(photos) * original.embed_photos(photos)).sum(axis=1).mean() > 0.99


def test_each_exported_drawing_is_nearest_to_its_original(encoder, original):
    drawings = list(map(circle, COLOURS))
    cosines = encoder.embed_photos(drawings) @ original.embed_photos(drawings).T
    assert cosines.argmax(axis=1).tolist() == [0, 1, 2]


def test_exported_name_embeddings_stay_close_to_the_original(encoder, original):
    assert (encoder.embed_names(NAMES) * original.embed_names(NAMES)).sum(axis=1).mean() > 0.995


def test_the_cut_down_tokenizer_gives_the_full_one_s_ids(encoder, original):
    rng = np.random.default_rng(0)
    parts = [*"aeinrst  \t'&-1ßİéñ鸡丁ผัด🍜𐍈▁", "chicken", "<eos>", "<b>", "with "]
    for names in (NAMES, ["", "soup " * 900], ["".join(rng.choice(parts, 12)) for _ in range(200)]):
        expected = [original.tokenizer.encode(name.lower()).ids for name in names]
        assert encoder.vocabulary.token_ids(names).tolist() == expected


def test_an_embedding_does_not_depend_on_its_batch(encoder):
    for embed, items in (
        (encoder.embed_photos, list(map(circle, COLOURS[:2]))),
        (encoder.embed_names, NAMES),
    ):
        assert np.array_equal(embed(items)[-1], embed(items[-1:])[0])


def test_a_new_split_embeds_nothing_again_and_predict_ranks_the_release(workspace, encoder, capsys):
    menus = {"Dots": [f"A {colour} circle" for colour in COLOURS]}
    for splits, expected in ((("train", "test"), "2 embedded, 0"), (("reference", "train"), "0 embedded, 2")):
        shutil.rmtree(HERE.release, ignore_errors=True)
        photos = [(s, "Dots", f"A {c} circle", circle(c)) for s, c in zip(splits, COLOURS, strict=False)]
        release = write_release(menus, photos)
        embed_release(HERE, release, encoder)
        assert f"Photos: {expected} from the cache" in (messages := capsys.readouterr().err)
    assert "Dish names: 0 embedded, 3 from the cache" in messages
    assert sorted(pd.read_parquet(HERE.embeddings)["photo_id"]) == sorted(release.photos["photo_id"])

    Path("blue.png").write_bytes(circle("blue"))
    [best] = json.loads(recognize("predict", "blue.png", "--json", "--top", "1").stdout)["ranking"]
    assert (best["restaurant"], best["dish"]) == ("Dots", "A blue circle")


def test_predict_needs_only_a_menu_and_outlives_bad_photos(workspace, encoder):
    assert encoder.folder.exists()
    Path("menu.txt").write_text("".join(f"- a {colour} circle\n" for colour in COLOURS))
    Path("green.png").write_bytes(circle("green"))
    Path("cut.png").write_bytes(circle("red")[:200])
    result = recognize("predict", "cut.png", "gone.png", "green.png", "--menu", "menu.txt", "--json")
    answer = json.loads(result.stdout)
    assert (answer["photo"], answer["ranking"][0]["dish"]) == ("green.png", "a green circle")
    assert len(answer["ranking"]) == 3
    scores = [answer["not_food"], answer["not_on_menu"], *(item["score"] for item in answer["ranking"])]
    assert sum(scores) == pytest.approx(1, abs=1e-4)
    assert re.findall(r"error: (\S+):", result.stderr) == ["cut.png", "gone.png"]
    assert result.returncode == 1
    assert not HERE.datasets.exists()


def test_a_missing_extra_is_one_line():
    program = "import sys; sys.modules['onnx'] = None; from recognition.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", program, "embed"], capture_output=True, text=True)
    [line] = result.stderr.splitlines()
    assert "cpu extra" in line
    assert result.returncode == 1
