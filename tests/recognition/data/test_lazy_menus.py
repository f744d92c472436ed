"""Menus without photos are embedded when a photo meets them, and no answer depends on when that was."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from recognition import Recognizer, cli
from recognition.data.embeddings import name_embeddings, names_folder, to_matrix
from recognition.data.pictured import pictured_dishes
from recognition.data.text_cache import TextCache
from recognition.encoder.own import OwnEncoder
from recognition.serving.bundle import read_bundle, write_bundle
from recognition.serving.parts import workspace_parts
from tests.helpers import HERE, files_of, set_params
from tests.recognition.releases import MadeUpEncoder, write_release
from tests.recognition.served import ask, plain, serving

pytestmark = pytest.mark.usefixtures("workspace", "few_general_names")

MENUS = {
    "Olive": ["Red soup", "Green salad", "Bread"],
    "Harbour": ["RED SOUP", "Blue cheese", "Борщ"],
    "Hill": ["Green tea", "Blue pie", "Toast"],
}
PHOTOS = [
    ("train", "Olive", "Red soup", plain("#e01010")),
    ("test", "Olive", "Green salad", plain("#10e010")),
    ("train", None, "Toast", plain("#c08020")),
]
UNMET = {"Blue cheese", "Борщ", "Green tea", "Blue pie"}
QUESTIONS = [{}, {"restaurant": "Harbour"}, {"restaurant": "Hill"}, {"restaurant": "Olive"}]


@pytest.fixture
def embedded(monkeypatch, tmp_path):
    """The texts that reach the encoder. Two menus without photos count as a city."""
    texts, embed_names = [], OwnEncoder.embed_names
    monkeypatch.setattr(
        OwnEncoder, "embed_names", lambda self, new: texts.extend(new) or embed_names(self, new)
    )
    monkeypatch.setattr("recognition.data.pictured.MAX_UNPICTURED_DISHES", 5)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("MENUSET_CACHE", raising=False)
    shutil.copy(Path(__file__).parents[1] / "toy_encoder.py", "toy.py")
    set_params(embed={"encoder": "toy:Toy"})
    return texts


def build(photos=PHOTOS, stages=("embed",)):
    write_release(MENUS, photos)
    for stage in stages:
        getattr(cli, stage)()


def answers():
    recognizer = Recognizer()
    return [{"photo": "lunch.png", **asdict(recognizer.predict(plain("red"), **each))} for each in QUESTIONS]


def test_which_menus_have_photos():
    menus = MENUS | {"Branch": ["Red soup"], "Gallery": ["Stew"], "Cafe": ["Toast", "Jam"]}
    photos = [*PHOTOS, ("untagged", "Gallery", "Stew", plain("black"))]
    release = write_release(menus, photos, chain=("Olive", "Branch"))
    assert set(pictured_dishes(release)["restaurant_id"]) == {"Olive", "Branch", "Gallery", "Cafe"}


def test_no_stage_embeds_a_menu_without_photos_and_the_cache_changes_no_result(embedded):
    build(stages=("embed", "audit", "train", "evaluate", "match"))
    assert {"Bread", "Toast"} <= set(embedded) and not any(n in text for n in UNMET for text in embedded)
    metrics, lazily = (HERE.reports / "metrics.json").read_text(), answers()
    shutil.rmtree(HERE.cache)
    cli.embed(all_menus=True)
    cli.evaluate()
    embedded.clear()
    assert (answers(), (HERE.reports / "metrics.json").read_text(), embedded) == (lazily, metrics, [])


def test_a_menu_is_embedded_once_when_it_is_met(embedded):
    build()
    for _ in range(2):
        assert Recognizer().predict(plain("blue"), restaurant="Hill").ranking[0].dish == "Blue pie"
    assert sorted(text for text in embedded if text in UNMET) == ["Blue pie", "Green tea"]


def test_a_photo_from_nowhere_meets_the_menus_with_photos_unless_the_others_are_few(embedded, monkeypatch):
    build()
    found = Recognizer().predict(plain("red"), top=None)
    assert {guess.restaurant for guess in found.ranking} == {"Olive"} and UNMET.isdisjoint(embedded)
    assert found.general and "only the menus that have photos" in found.note
    monkeypatch.setattr("recognition.data.pictured.MAX_UNPICTURED_DISHES", 6)
    assert len(Recognizer().predict(plain("red"), top=None).ranking) == 9


@pytest.mark.parametrize("stages", [(), ("embed",)])
def test_a_city_without_photos_gives_general_names(embedded, stages):
    build([], stages)
    with serving(workspace_parts(Recognizer())) as client:
        assert ask(client).json()["scope"] == "general" and UNMET.isdisjoint(embedded)
        assert [ask(client, **each).json() for each in QUESTIONS] == answers()


@pytest.mark.parametrize("all_menus", [False, True])
def test_a_server_and_a_bundle_embed_a_menu_in_memory_and_answer_as_predict_does(embedded, all_menus):
    build(stages=())
    cli.embed(all_menus=all_menus)
    embedded.clear()
    write_bundle(Recognizer(), Path("bundle"))
    served, before = [], files_of(HERE.datasets)
    for parts in (workspace_parts(Recognizer()), read_bundle(Path("bundle"))):
        with serving(parts) as client:
            assert UNMET.isdisjoint(embedded)
            served.append([ask(client, **each).json() for each in QUESTIONS * 2])
        assert sorted(text for text in embedded if text in UNMET) == ([] if all_menus else sorted(UNMET))
        embedded.clear()
    assert files_of(HERE.datasets) == before
    assert served == [answers() * 2] * 2


def test_a_bundle_of_format_1_opens(embedded):
    build(
        [
            *PHOTOS,
            *(
                ("train", place, MENUS[place][1], plain(c))
                for place, c in [("Harbour", "blue"), ("Hill", "navy")]
            ),
        ]
    )
    write_bundle(Recognizer(), bundle := Path("bundle"))
    dishes, manifest = bundle / "catalog/dishes.parquet", json.loads((bundle / "bundle.json").read_text())
    pd.read_parquet(dishes).drop(columns=["spelling", "is_default"]).to_parquet(dishes)
    (bundle / "bundle.json").write_text(json.dumps(manifest | {"format_version": 1, "files": {}}))
    with serving(read_bundle(bundle)) as client:
        assert [ask(client, **each).json() for each in QUESTIONS] == answers()


def test_a_lookup_opens_only_the_files_that_hold_its_texts_and_survives_damage(monkeypatch):
    encoder = MadeUpEncoder(names=lambda texts: [np.full(768, int(text)) for text in texts])
    for number in range(5):
        name_embeddings(HERE.cache, [str(number)], encoder)
    cache, opened, open_file = TextCache(HERE.cache, encoder), [], pq.ParquetFile
    assert list(cache.known(["0", "7"])) == ["0"]
    monkeypatch.setattr(pq, "ParquetFile", lambda path, **how: opened.append(path) or open_file(path, **how))
    assert cache.vectors(["3", "7", "3"])[:, 0].tolist() == [3, 7, 3] and len(opened) == 1
    table, computed = name_embeddings(HERE.cache, ["7"], encoder)
    assert (to_matrix(table)[0, 0], computed) == (7, 0)
    for path in names_folder(HERE.cache, encoder).iterdir():
        path.write_bytes(b"cut")
    assert cache.vectors(["3", "7"])[:, 0].tolist() == [3, 7]
