"""Which column is taken for what, and what its cells give. Nothing here opens a crawl or asks for a URL."""

import json
import shlex

import pytest

from crawler.imports.photo_cells import split_photos
from crawler.imports.table import read_dish_rows
from crawler.records import MenuItem
from menuset.errors import UserError
from tests.helpers import write

pytestmark = pytest.mark.usefixtures("workspace")
A, B, C = (f"http://127.0.0.1/{name}.jpg" for name in "abc")


def read(text, *columns, file="luigis.csv", **options):
    return read_dish_rows(write(file, text), list(columns), **options)


def dishes(*arguments, **options):
    """Each row's restaurant, dish, section, price, currency and photos."""
    return [
        (
            *(e.restaurant.name, e.dish.name, e.dish.section, e.dish.price, e.dish.currency),
            *(photo.source for photo in e.photos),
        )
        for e in read(*arguments, **options).entries
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dish,price\nSoup,7\nnull,\nTotal,7", ("luigis", "Soup", None, 7, None)),
        ("Name,Category,Price (USD)\nSoup,Starters,7", ("luigis", "Soup", "Starters", 7, "USD")),
        ("Catégorie;Nom du plat;Prix en €\nEntrées;Soupe;7€50", ("luigis", "Soupe", "Entrées", 7.5, "EUR")),
        ("Ресторан;Название;Цена, руб.\nЯр;Борщ;350", ("Яр", "Борщ", None, 350, "руб")),
        ("店名,菜名,价格\n老店,炒饭,¥28", ("老店", "炒饭", None, 28, "¥")),
        ("Menu,Harga\nSoto,Rp 25.000", ("luigis", "Soto", None, 25000, "IDR")),
        ("Plat,Preu\nSopa,9€", ("luigis", "Sopa", None, 9, "EUR")),
        ("storeName,itemName,priceInCents\nA,Soup,750", ("A", "Soup", None, 7.5, None)),
        ("restaurant,dish,prix,prix\nA,Soup,7,8", ("A", "Soup", None, None, None)),
        ("Item,Name,Price\n1,Soup,7", ("luigis", "Soup", None, 7, None)),
        ("name,price_small,price_large,price_tier\nPie,7,9,2", ("luigis", "Pie", None, 7, None)),
        (f"url,label\n{A},pie", ("luigis", "pie", None, None, None, A)),
        (f"title,price,logo,img\nPie,7,{A},{B}", ("luigis", "Pie", None, 7, None, B)),
        ("name,price,image\nPie,7,🥧", ("luigis", "Pie", None, 7, None)),
        ("restaurant,name,category,price\nA,Pho,Vietnamese,7", ("A", "Pho", None, 7, None)),
        (
            f'ID,Type,SKU,Name,Sale price,Regular price,Categories,Images\n1,simple,,Pie,5,7,Pies,"{A}, {B}"',
            ("luigis", "Pie", "Pies", 7, None, A, B),
        ),
        (
            "Token,Item Name,Variation Name,SKU,Category,Price\nX1,Pie,Regular,,Pies,variable",
            ("luigis", "Pie", "Pies", None, None),
        ),
        (
            json.dumps(vars(MenuItem("Pie", None, "Pies", None, 7.0, "EUR", (A, B)))),
            ("luigis", "Pie", "Pies", 7, "EUR", A, B),
        ),
        (json.dumps(vars(MenuItem("Pie"))), ("luigis", "Pie", None, None, None)),
    ],
)
def test_usual_titles(text, expected):
    assert dishes(text) == [expected]


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("name,price,rating\nLuigi's,$$,4\nYar,$,5", "list restaurants.*dish=name"),
        (f"name,address,image\nLuigi's,1 Main St,{A}\nYar,2 Elm St,{B}", "list restaurants"),
        ("restaurant_id,name,city,price\n1,Luigi's,Rome,40\n2,Yar,Riga,30", "list restaurants"),
        ("name,category,price\nLuigi's,Italian,2\nYar,Thai,3", "list restaurants"),
        ("restaurant,name,review,details\nA,Ann,Good,Lunch", "no column 'dish'"),
        ("name,rating,price\nLuigi's,4,$10–20\nYar,5,$20–30", "list restaurants"),
        ("name,menus.name,city\nA,Soup,Rome\nA,Pie,Rome\nB,Tea,Riga", "dish=menus.name"),
        ("source,name,price\nA,Soup,7\nB,Pie,8", "restaurant=source"),
        ("url,name,price\nhttp://a.test,Soup,7\nhttp://b.test,Pie,8", "restaurant=url"),
        ("name,age\nAnn,30", "dish=name"),
        (f"image,label\n{A},3", "no column 'dish'"),
        ("name,title,price\nA,Soup,7\nA,Pie,8", "dish=title"),
        ("name,menu,price\nA,Soup,7\nA,Pie,8", "dish=menu"),
        ("name,dish\nA,Soup\nA,Pie", "restaurant=name.*--restaurant"),
        ("restaurant_url,dish\nhttp://a.test,Soup\nhttp://b.test,Pie", "restaurant=restaurant_url"),
        ("IE_NAME,IE_TEXT\nPie,Hot", "dish=IE_NAME"),
        ("name,price,currency\nSoup,750,USD\nPie,1299,USD", "price_cents=price"),
        ("Soup;7\nPie;8", "no header.*dish=#1"),
        ("file_name,label\ngone.jpg,pie", "missing.*--column photo=$"),
        ("dish,price\nSoto,25.000", "--currency"),
        ("dish,price (USD)\nPie,4.500", "may mean 4.5 or 4500"),
        (f"dish,photo,split\nA,{A},train\nB,{B},test\nC,{C},spare", "line 4: the split 'spare'"),
        ("dish,price\nБорщ,7".encode("cp1251"), "--encoding"),
        ("Блюдо;Цена\nБорщ;7".encode("cp1251"), "--encoding"),
    ],
)
def test_doubt_is_a_refusal_that_names_the_option(text, remedy):
    with pytest.raises(UserError, match=remedy):
        read(text)


def test_the_options_settle_it():
    text = "name,dish,price\nЯр,Борщ,25.000\nЯр,Щи,$3".encode("cp1251")
    assert dishes(text, restaurant="Yar", encoding="cp1251", currency="clp") == [
        ("Yar", "Борщ", None, 25000, "CLP"),
        ("Yar", "Щи", None, 3, "CLP"),
    ]
    assert [dish[1:4:2] for dish in dishes("Soup;7\nPie;8", "dish=#1", "price=#2")] == [
        ("Soup", 7),
        ("Pie", 8),
    ]
    assert dishes("dish,cost,photo\nPie,750,gone.jpg", "price_cents=cost", "photo=")[0][3:] == (7.5, None)


@pytest.mark.parametrize(
    ("title", "cells", "price", "currency"),
    [
        ("price", '"¥1,200"', 1200, "¥"),
        ("price", "45k", 45000, "GBP"),
        ("price", "12€00", 12, "EUR"),
        ("price", '"1,200"', 1200, "GBP"),
        ("price_vnd", "45.000", 45000, "VND"),
        ("price (USD),currency", "1.750,KWD", 1.75, "KWD"),
    ],
)
def test_the_nearest_currency_settles_a_price(title, cells, price, currency):
    assert dishes(f"dish,{title}\nPie,{cells}", currency="GBP")[0][3:] == (price, currency)


def test_a_category_that_never_varies_within_a_restaurant_is_no_section():
    rows = [f"{place},{kind},Dish {n},7" for place, kind in (("A", "Diner"), ("B", "Bar")) for n in range(3)]
    assert {dish[2] for dish in dishes("\n".join(["store,category,name,price", *rows]))} == {None}


def test_nothing_that_ids_depend_on_is_guessed_beside_menusets_own_titles():
    table = read("restaurant,dish,category,store_id,Price (USD),menu\nA,NA,Pies,7,8,N/A")
    (entry,) = table.entries
    assert (entry.restaurant.key, entry.dish.name, entry.dish.listing) == ("name:a", "NA", "N/A\t\t")
    assert table.summary.splitlines() == [
        "Took 'restaurant' as restaurant, 'dish' as dish, 'menu' as menu, 'Price (USD)' as price.",
        "Only carried: 'category', 'store_id'.",
        "To take more, give --column restaurant_id=store_id --column section=category",
    ]


def test_the_option_in_a_refusal_can_be_pasted():
    text = "What we cook,Notes\nPie,Hot\nSoup,Hot"
    with pytest.raises(UserError) as refusal:
        read(text)
    assert dishes(text, shlex.split(str(refusal.value).partition("--column")[2])[0])[1][1] == "Soup"


@pytest.mark.parametrize(
    ("cell", "photos"),
    [
        *((f"{A}{mark}{B}", [A, B]) for mark in (",", ", ", ";", " | ", " ", "\n")),
        (f"['{A}', '{B}']", [A, B]),
        (json.dumps([{"url": A, "path": "full/1.jpg"}, B, None]), [A, B]),
        ("a, b.jpg;c.PNG | N/A", ["a, b.jpg", "c.PNG"]),
        *(
            (whole, [whole])
            for whole in ("http://h/w_1,h_2/a.jpg,3", "http://h/f/http://g/a.jpg", "[1] a.jpg")
        ),
        *((f"{A}{path}", [f"{A}{path}"]) for path in ("\nb.jpg", " //home/b.jpg", ",/b.jpg")),
        ("here.jpg,too.jpg", ["here.jpg,too.jpg"]),
    ],
)
def test_several_photos_in_a_cell(cell, photos):
    assert split_photos(cell, write("here.jpg,too.jpg", "").parent) == photos


def test_further_photos_in_rows_and_columns(capsys):
    shop = f"Handle,Title,Vendor,Image Src\nsoup,Soup,Cafe,{A}\nsoup,,,{B}\nsoup,,,\npie,,,{C}"
    assert dishes(shop) == [("Cafe", "Soup", None, None, None, photo) for photo in (A, B)]
    assert "Left out 1 rows" in capsys.readouterr().err
    assert [dish[-1] for dish in dishes(f"dish,price,image 1,image 2\nPie,7,{A},N/A\n,,{B},{C}")] == [A, B, C]
    assert [(row[1], row[-1]) for row in dishes(f"photo,label\n{A},pie\n{B},")] == [("pie", A), ("", B)]


def test_bare_file_names_are_found_in_the_folder_of_photos():
    file = write("images/1.jpg", "")
    (entry,) = read("file_name,label\n1.jpg,pie").entries
    assert [photo.target for photo in entry.photos] == [file.resolve()]


def test_a_datasets_file_names_its_split():
    def first(file):
        entry = next(iter(read(f"photo,label\n{A},pie", file=file).entries))
        return entry.restaurant.name, entry.row.cells["split"]

    assert first("food/test.csv") == ("test", "")
    assert first("food/train.csv") == ("food", "train")
    assert first("food/val/metadata.csv") == ("food", "validation")
    assert first("food/data/test-00000-of-00002.csv") == ("food", "test")
