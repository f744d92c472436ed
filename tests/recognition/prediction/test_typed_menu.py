import json

import pandas as pd
import pytest

from menuset.errors import UserError
from recognition import Dish
from recognition.prediction.menu_file import read_menu
from recognition.prediction.typed_menu import dishes_of

MENU = (
    Dish("Chicken", "Grilled, in a tortilla", "Tacos", "007"),
    Dish("Chicken", None, "Soups", "8"),
    Dish("Crème brûlée", "Custard", None, None),
)
FIELDS = ["name", "description", "section", "dish_id"]


def table(titles=FIELDS):
    return pd.DataFrame([vars(dish) for dish in MENU]).set_axis(titles, axis=1)


SAVERS = {
    "menu.csv": lambda rows, path: rows.to_csv(path),
    "menu.txt": lambda rows, path: rows.to_csv(path, sep=";", index=False, encoding="cp1252"),
    "menu.tsv": lambda rows, path: rows.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "titled.csv": lambda rows, path: path.write_text(
        "Our menu,,,\n\n" + rows.to_csv(index=False), "utf-8-sig"
    ),
    "menu.xlsx": lambda rows, path: rows.to_excel(path, index=False, startrow=2),
    "menu.json": lambda rows, path: rows.to_json(path, orient="records"),
    "menu.jsonl": lambda rows, path: rows.to_json(path, orient="records", lines=True),
    "menu.parquet": lambda rows, path: rows.to_parquet(path),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    "titles", [FIELDS, ["Item Name", "Details", "Category", "SKU"], ["Plato", "Descripción", "Sección", "ID"]]
)
def test_a_table_as_people_save_it(tmp_path, name, titles):
    SAVERS[name](table(titles), tmp_path / name)
    assert read_menu(tmp_path / name) == MENU


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rice, fried\nBeans, rice, egg\nMeal\nPie", ["Rice, fried", "Beans, rice, egg", "Meal", "Pie"]),
        ("Meal, large\nMeal, small", ["Meal, large", "Meal, small"]),
        ('Dish\nRice, fried\n12" pizza', ["Rice, fried", '12" pizza']),
        ('"Big" burger\nPie', ['"Big" burger', "Pie"]),
        ("dish,notes\nSoup,hot", ["Soup"]),
        ("Item,Name,Price (USD)\n1,Soup,4", ["Soup"]),
        ("name,meal\nSoup,lunch\nPie,lunch", ["Soup", "Pie"]),
        ('["Soup", {"name": "Pie"}]', ["Soup", "Pie"]),
        ('{"menu": ["Soup", "Pie"]}', ["Soup", "Pie"]),
    ],
)
@pytest.mark.parametrize("name", ["menu.txt", "menu.csv"])
def test_a_list_is_told_from_a_table(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    assert [dish.name for dish in read_menu(tmp_path / name)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "section,dish,id\nSoups,,\n,Pho,1\nPies,,\n,Apple,2",
        json.dumps(
            {
                "sections": [
                    {"name": "Soups", "items": [{"id": 1, "name": "Pho", "price": 4}]},
                    {"name": "Pies", "items": [{"id": 2, "name": "Apple", "price": 4}]},
                ]
            }
        ),
        '{"Soups": [{"id": 1, "name": "Pho"}], "Pies": [{"id": 2, "name": "Apple"}]}',
    ],
)
def test_sections_above_their_dishes(tmp_path, text):
    (tmp_path / "menu").write_text(text)
    assert read_menu(tmp_path / "menu") == (Dish("Pho", None, "Soups", "1"), Dish("Apple", None, "Pies", "2"))


def test_a_workbook_with_no_header(tmp_path):
    pd.DataFrame([["Soup", 4], ["Pie", 5]]).to_excel(tmp_path / "menu.xlsx", header=False, index=False)
    assert read_menu(tmp_path / "menu.xlsx") == (Dish("Soup"), Dish("Pie"))


def test_a_table_without_names_is_refused(tmp_path):
    (tmp_path / "menu.csv").write_text("what,section,price\nSoup,Starters,4")
    with pytest.raises(UserError, match=r"no column 'dish'.*what, section"):
        read_menu(tmp_path / "menu.csv")


def test_a_page_gives_descriptions_and_sections(tmp_path):
    item = {"@type": "MenuItem", "name": "Pho", "description": "Beef and noodles"}
    menu = {"@type": "Menu", "hasMenuSection": {"@type": "MenuSection", "name": "Soups", "hasMenuItem": item}}
    (tmp_path / "menu.html").write_text(f'<script type="application/ld+json">{json.dumps(menu)}</script>')
    assert read_menu(tmp_path / "menu.html") == (Dish("Pho", "Beef and noodles", "Soups"),)


@pytest.mark.parametrize(
    "menu", [MENU, MENU * 2, table(), table().set_index("dish_id"), table().to_dict("records")]
)
def test_from_python(menu):
    assert dishes_of(menu) == MENU


def test_ids_keep_their_kind_and_tell_namesakes_apart():
    dishes = dishes_of(pd.DataFrame({"dish": ["Pie", "Pie", "Pie", "pie"], "id": [0, 7, None, None]}))
    assert [repr(dish.dish_id) for dish in dishes] == ["0", "7", "None"]


@pytest.mark.parametrize("menu", [[3], [{"price": 3}], {"Soup": "hot"}, 3, pd.DataFrame(), [("Soup", "hot")]])
def test_a_wrong_shape_gets_one_line(menu):
    with pytest.raises(UserError):
        dishes_of(menu)
