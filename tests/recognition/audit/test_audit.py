import csv
import hashlib

import numpy as np
import pandas as pd
import pytest

from curation.decisions.overrides import Decision, read_decisions
from curation.release.reader import Release
from recognition import food
from recognition.audit import finding as audit
from recognition.audit.sparse_menu import SparseMenu
from recognition.audit.vectors_on_disk import VectorsOnDisk
from recognition.data.dataset import Dataset
from tests.helpers import HERE
from tests.recognition.releases import write_dataset

AXES = np.eye(768)
NAMES = ["soup", "=pie", "taco", "house special"]
SOUP, PIE, TACO, ROOM = 0, 1, 2, 10


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prompts = np.array([AXES[20]] * len(food.FOOD) + [AXES[ROOM]] * len(food.NOT_FOOD))
    monkeypatch.setattr(food, "prompt_vectors", lambda _: prompts)


def run(photos, menus=None, chain=()):
    """A photo is (split, restaurant, name, what it shows). Its cosines are about those of real ones."""
    rng, rows = np.random.default_rng(0), []
    for *label, shows in photos:
        noise = np.r_[np.zeros(200), rng.normal(0, 0.015, 568)]
        subject = 0.15 * AXES[shows] + 0.45 * AXES[100 + shows] + 0.05 * AXES[20]
        rows.append((*label, subject + 0.8 * AXES[30] + noise))
    dataset = write_dataset(menus or {"Cafe": NAMES}, dict(zip(NAMES, AXES, strict=False)), rows, chain=chain)
    audit.audit_dataset(dataset, HERE.reports)
    finds = pd.read_parquet(HERE.reports / "audit.parquet")
    numbers = {hashlib.sha256(str(number).encode()).hexdigest(): number for number in range(len(photos))}
    return finds.set_index(finds["photo_id"].map(numbers).to_numpy()).sort_index()


def clean(split="train", place="Cafe"):
    return [(split, place, NAMES[dish], dish) for dish in (SOUP, PIE) for _ in range(6)]


@pytest.mark.parametrize("split", ["train", "validation", "test", "reference"])
@pytest.mark.parametrize("place", ["Cafe", None])
def test_finds_both_faults(split, place):
    faults = [(split, place, "soup", shows) for shows in (PIE, TACO, ROOM)]
    finds = run(faults + clean(split, place))
    assert finds["finding"].to_dict() == {0: "wrong_dish", 1: "wrong_dish", 2: "not_food"}
    assert finds["probable_dish"].fillna("").tolist() == ["=pie", "taco", ""]
    assert set(finds["split"]) == {split}
    assert finds["dish_id"].isna().all() == (place is None)


@pytest.mark.parametrize("count", [1, 2, 6])
def test_a_consistent_dish_is_not_flagged_for_its_name(count):
    assert run([("train", "Cafe", "house special", TACO)] * count + clean()).empty


def test_a_stray_photo_under_an_opaque_name_is_found():
    special = [("train", "Cafe", "house special", shows) for shows in [SOUP] + [TACO] * 6]
    assert run(special + clean())["probable_dish"].to_dict() == {0: "soup"}


def test_one_photo_a_dish():
    finds = run([("reference", "Cafe", NAMES[dish], shows) for dish, shows in enumerate([PIE, SOUP, TACO])])
    assert finds["probable_dish"].to_dict() == {0: "=pie", 1: "soup"}


def test_a_photo_moved_to_a_pictured_dish_is_found_and_that_dishs_own_is_not():
    photos = [("soup", SOUP), ("soup", PIE), ("taco", TACO)]
    finds = run([("few train", "Cafe", name, shows) for name, shows in photos])
    assert finds["probable_dish"].to_dict() == {1: "=pie"}
    assert finds["few_photos_split"].tolist() == ["train"]


def test_a_name_that_suits_every_photo_is_no_rival():
    cosines = np.array([[0.12, 0.05, 0.05, 0.2], [0.05, 0.12, 0.05, 0.2], [0.05, 0.05, 0.12, 0.2]])
    menu = SparseMenu(np.eye(4), np.vstack([cosines, np.zeros(4)]), np.array([1, 1, 1, 0]))
    assert (menu.judge(cosines, np.arange(3))[0] < 0).all()


def test_few_photos_train_is_judged_without_its_test_split(capsys):
    photos = [("few train", "Cafe", "soup", PIE), ("few train", "Cafe", "=pie", SOUP)]
    finds = run(photos + [("few test", "Cafe", "soup", PIE)] * 6)
    assert finds["probable_dish"].to_dict() == {0: "=pie", 1: "soup"}
    assert capsys.readouterr().out.splitlines()[1].split() == ["few_photos", "train", "2", "0", "2"]


@pytest.mark.parametrize("other_menu", [NAMES, NAMES[:2]])
def test_a_swap_is_found_when_its_photos_are_stored_under_two_branches(other_menu):
    photos = [("few train", "Cafe", "soup", PIE), ("few train", "Branch", "=pie", SOUP)]
    finds = run(photos, {"Cafe": NAMES, "Branch": other_menu}, chain=["Cafe", "Branch"])
    assert finds["probable_dish"].to_dict() == {0: "=pie", 1: "soup"}


def test_train_finds_depend_on_train_photos_alone(tmp_path, monkeypatch):
    train = [("train", "Cafe", "soup", TACO), ("train", None, "taco", PIE), ("train", None, "=pie", TACO)]
    alone = run(train + clean())
    assert len(alone) == 3
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    others = [
        (split, place, "soup", TACO)
        for split in ("validation", "test", "reference")
        for place in ("Cafe", None)
    ]
    together = run(train + clean() + others * 10)
    pd.testing.assert_frame_equal(alone, together[together["split"] == "train"])


def test_small_chunks_give_the_same_finds(monkeypatch):
    monkeypatch.setattr(audit, "CHUNK", 2)
    monkeypatch.setattr(audit, "WEB_MENU", 2)
    assert run([*clean(), ("train", "Cafe", "soup", PIE), *clean(place=None)]).index.tolist() == [12]


def test_no_photos():
    assert list(run([])) == audit.SCHEMA.names


def test_the_csv_is_inert_and_pastes_into_overrides():
    finds = run([("train", "Cafe", "=pie", SOUP), *clean()])
    header, line = (HERE.reports / "audit.csv").read_text("utf-8-sig").splitlines()
    assert header == "id,action,to,note"
    assert next(csv.reader([line]))[3].startswith("'=pie")
    HERE.overrides.write_text(f"{header}\n{line}\n")
    assert read_decisions(HERE) == [Decision(finds["photo_id"][0], "move", "Cafe/soup")]


def test_keep_clears_a_find():
    photo_id = run([("train", "Cafe", "=pie", SOUP), *clean()])["photo_id"][0]
    HERE.overrides.write_text(f"id,action\n{photo_id},keep\n")
    audit.audit_dataset(Dataset(HERE, Release(HERE.release)), HERE.reports)
    assert pd.read_parquet(HERE.reports / "audit.parquet").empty


def test_vectors_are_read_by_the_menu_and_give_the_finds_of_those_in_memory(monkeypatch):
    places = ["Cafe", "Bar", "Inn"]
    photos = [each for place in places for each in [("train", place, "soup", PIE), *clean("train", place)]]
    read, counts = VectorsOnDisk.__getitem__, []
    monkeypatch.setattr(VectorsOnDisk, "__getitem__", lambda *at: counts.append(len(at[1])) or read(*at))
    monkeypatch.setattr(audit, "CHUNK", 4)
    monkeypatch.setattr(audit, "FOOD_CHUNK", 4)
    finds = run(photos, dict.fromkeys(places, NAMES))
    assert finds.index.tolist() == [0, 13, 26] and max(counts) == 13
    dataset = Dataset(HERE, Release(HERE.release))
    rows = dataset.release.photos.sort_values("photo_id")
    whole = audit.flag_photos(dataset, rows, dataset.photos(rows).embeddings)
    assert dict(whole[["photo_id", "confidence"]].to_numpy()) == dict(
        finds[["photo_id", "confidence"]].to_numpy()
    )
