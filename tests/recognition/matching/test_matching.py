"""The whole loop, with an encoder that knows each of the test's pictures by its colour."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

from crawler.cli import app as crawl
from crawler.store.purged import Purged
from curation.decisions.overrides import Decision, add_decisions, read_decisions
from curation.purging.results import Results
from menuset.errors import UserError
from recognition import food
from recognition.cli import app as recognize
from recognition.data.dataset import Dataset
from recognition.matching import proposing
from tests.helpers import HERE, curate, set_params, write

DISHES = ["soup", "pie", "taco", "curry"]
ENCODER = f"""
import numpy as np

AXES, DISHES = np.eye(16), {DISHES}

class Colours:
    def embed_images(self, images):
        shown = [round(np.asarray(image)[..., 0].mean() / 30) - 1 for image in images]
        return [0.18 * AXES[each] + 0.03 * AXES[10] + AXES[15] for each in shown]

    def embed_texts(self, texts):
        return [AXES[DISHES.index(text) if text in DISHES else 12] for text in texts]
"""
SOUP, PIE, TACO, CURRY, OTHER_FOOD, ROOM = range(6)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("colours.py", ENCODER)
    set_params(embed={"encoder": "colours:Colours"}, split={"by": "photo"})
    prompts = np.eye(16)[[10] * len(food.FOOD) + [ROOM] * len(food.NOT_FOOD)]
    monkeypatch.setattr(food, "prompt_vectors", lambda _: prompts)


def command(app, *arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def build(menus, photos):
    """A photo is (restaurant, its dish or None, what it shows), and its file is named by its position."""
    rows = [(place, dish, None) for place, dishes in menus.items() for dish in dishes]
    for number, (place, dish, shows) in enumerate(photos):
        pixels = np.random.default_rng(number).integers(0, 256, (30, 30, 3), np.uint8)
        pixels[..., 0] = 30 * (shows + 1)
        Image.fromarray(pixels).resize((300, 300), Image.Resampling.NEAREST).save(file := io.BytesIO(), "PNG")
        rows.append((place, dish, write(f"{number}.png", file.getvalue())))
    pd.DataFrame(rows, columns=["restaurant", "dish", "photo"]).to_csv("menu.csv", index=False)
    command(crawl, "table", "menu.csv")
    return rebuild()


def rebuild():
    release = curate()
    command(recognize, "embed")
    return release


def match(*options):
    command(recognize, "match", *options)
    matches = pd.read_parquet(HERE.reports / "matches.parquet")
    return matches.set_index(
        matches["source"].str.extract(r"(\d+)\.png")[0].astype(int).to_numpy()
    ).sort_index()


def test_sure_matches_reach_train_and_a_person_has_the_last_word(monkeypatch):
    menus = {"Cafe": DISHES, "Stall": ["taco"]}
    untagged = [("Cafe", shows) for shows in (SOUP, PIE, TACO, OTHER_FOOD, ROOM)]
    build(menus, [(place, None, shows) for place, shows in (*untagged, ("Stall", TACO), ("Bar", PIE))])
    matches = match()
    assert not HERE.overrides.exists()
    assert matches["dish_name"][matches["sure"]].to_dict() == {0: "soup", 1: "pie", 2: "taco", 5: "taco"}
    assert matches["off_menu"][3] > 0.5 and matches["not_food"][4] > 0.5
    assert pd.isna(matches["dish_id"][6]) and pd.isna(matches["runner_up_id"][5])
    monkeypatch.setattr(proposing, "BATCH", 1)
    pd.testing.assert_frame_equal(match(), matches)

    ids = matches["photo_id"]
    add_decisions([Decision(ids[1], "move", matches["dish_id"][0]), Decision(matches["source"][2], "drop")])
    assert match("--accept")["sure"].tolist() == [True, False, False, False, False, True, False]
    written = HERE.overrides.read_bytes()
    assert {each.id for each in read_decisions(HERE) if each.is_match} == {ids[0], ids[5]}
    match("--accept")
    assert HERE.overrides.read_bytes() == written

    photos = rebuild().photos.set_index("photo_id")
    assert photos["label_source"].to_dict() == {ids[0]: "model", ids[1]: "user", ids[5]: "model"}
    assert set(photos["few_photos_split"][[ids[0], ids[5]]]) == {"train"}
    assert match("--accept").index.tolist() == [3, 4, 6]
    assert HERE.overrides.read_bytes() == written


def test_only_train_photos_are_examples_and_accepted_matches_change_no_score(monkeypatch):
    untagged = [("Cafe", None, shows) for shows in (PIE, TACO, OTHER_FOOD)]
    release = build({"Cafe": DISHES}, untagged + [("Cafe", "soup", SOUP)] * 10)
    assert set(release.photos["split"]) == {"train", "validation", "test"}
    read, photos = set(), Dataset.photos
    monkeypatch.setattr(
        Dataset, "photos", lambda self, rows: read.update(rows["photo_id"]) or photos(self, rows)
    )
    before = match("--accept")
    assert read - set(before["photo_id"]) == set(release.photos.query("split == 'train'")["photo_id"])
    assert before["sure"].tolist() == [True, True, False]
    rebuild()
    pd.testing.assert_frame_equal(match(), before.loc[[2]])


def test_a_branch_matches_to_its_own_dish_and_a_shared_photo_is_listed_once():
    menus = {"North": DISHES, "South": DISHES}
    build(menus, [("North", "soup", SOUP), ("South", None, PIE), ("North", None, TACO)])
    with (HERE.root / "menu.csv").open("a") as table:
        table.write("South,soup,0.png\nSouth,,2.png\n")
    command(crawl, "table", "menu.csv")
    dishes = rebuild().dishes.set_index("dish_id")
    assert dishes["chain_dish_id"].count() >= 2
    matches = match("--accept")
    assert matches["dish_name"][matches["sure"]].tolist() == ["pie", "taco"]
    assert dishes["restaurant_id"][matches["dish_id"]].tolist() == matches["restaurant_id"].tolist()
    assert rebuild().photos.query("label_source == 'model'")["photo_id"].nunique() == 2


def test_a_purge_finds_the_table_by_any_id_in_it():
    build({"Cafe": DISHES}, [("Cafe", None, PIE)])
    table = HERE.reports / "matches.parquet"
    for named in match().loc[0, ["photo_id", "dish_id", "runner_up_id"]]:
        assert table in Results(HERE, Purged(ids={named})).outdated_outputs()
    assert table not in Results(HERE, Purged(ids={"another"})).outdated_outputs()


def test_nothing_to_match_and_stale_embeddings():
    build({"Cafe": DISHES}, [("Cafe", "soup", SOUP)])
    assert match("--accept").columns[:5].tolist() == ["photo_id", "dish_id", "dish_name", "score", "sure"]
    assert not HERE.overrides.exists()
    embedded = HERE.embeddings.rename("earlier")
    build({"Cafe": DISHES}, [("Cafe", "soup", SOUP), ("Cafe", None, PIE)])
    assert match()["dish_name"].tolist() == ["pie"]
    (embedded / "photos.parquet").replace(HERE.embeddings / "photos.parquet")
    with pytest.raises(UserError, match="recognize embed"):
        match()
