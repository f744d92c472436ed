import io
import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from menuset.errors import UserError
from recognition import Dish, Recognizer
from recognition.cli import app
from recognition.encoder import cpu_encoder
from recognition.encoder.checkpoints import CHECKPOINTS
from recognition.food import FOOD, prompt_vectors
from recognition.general import GENERAL_NAMES
from tests.helpers import picture, write

pytestmark = pytest.mark.usefixtures("few_general_names")


def vector(name):
    return prompt_vectors(cpu_encoder())[FOOD.index(name)]


def test_the_names_are_plain_and_distinct():
    assert len(set(GENERAL_NAMES)) == len(GENERAL_NAMES) > 900
    assert all(name.isascii() and name == name.lower().strip() for name in GENERAL_NAMES)


def test_with_no_menu_at_all(workspace):
    found = Recognizer().predict_embedded(None, vector("pizza"), top=None)
    assert (found.scope, found.answer, found.general.name) == ("general", "dish", "pizza")
    assert sum(guess.score for guess in found.ranking) + found.not_food == pytest.approx(1, abs=1e-4)
    with pytest.raises(UserError, match="no release"):
        Recognizer().predict_embedded(None, vector("pizza"), restaurant="Inn")


def test_a_dish_that_the_menu_lacks_is_named_in_text_and_json(workspace, monkeypatch):
    monkeypatch.setattr(Recognizer, "embed", lambda *_: vector("pizza"))
    monkeypatch.setattr("recognition.models.default.Default.off_menu_logit", lambda *_: [1000.0])
    command = ["predict", str(write("a.jpg", picture("a"))), "--menu", str(write("m.csv", "id,dish\nk7,Tea"))]
    text = CliRunner().invoke(app, command).stdout
    assert "Looks like: pizza" in text and "Tea  (id k7)" in text
    found = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    assert (found["general"]["name"], found["ranking"][0]["dish_id"]) == ("pizza", "k7")


def test_descriptions_and_sections_decide_and_ids_come_back(workspace):
    menu = [Dish("Special", "pizza", "Pizza", 1), Dish("Special", "sushi", "Sushi", "b"), "Tea"]
    recognizer = Recognizer()
    found = [recognizer.predict_embedded(None, vector(name), menu=menu) for name in ("pizza", "sushi")]
    assert [(each.ranking[0].dish_id, each.ranking[0].section) for each in found] == [
        (1, "Pizza"),
        ("b", "Sushi"),
    ]
    image = Image.open(io.BytesIO(content := picture("a")))
    assert recognizer.predict(image, menu=menu) == recognizer.predict(content, menu=menu)


def test_the_encoder_can_be_chosen_without_parameters(workspace):
    assert Recognizer(encoder="large").encoder.identity == CHECKPOINTS["large"].identity
