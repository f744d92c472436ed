import pytest

from crawler.names.file_names import file_words
from crawler.names.menu_names import MenuNames
from crawler.names.photo_texts import PhotoTexts, dishes_shown

NAMES = (
    "Pad Thai; Pizza; Coffee; Burger; Margherita; Reine; Chicken Tikka; Chicken 65; Fried Rice; "
    "Борщ; 牛肉面; カレー; 宫保鸡丁 Kung Pao Chicken; 김치 찌개; ผัดไทย; Phở Bò; Phở Bơ; "
    "Crème Brûlée; Wings (6); Wings (12); Brunch; Sweet / Salt Lassi; Pommes Frites; Cheesecake; 12"
)
MENU = MenuNames(NAMES.split("; "), headings={"Reine": "Nos pizzas"}, restaurant="Pad Thai Express | Home")


@pytest.mark.parametrize(
    ("source", "dish"),
    [
        ("pad-thai-300x200.jpg", "Pad Thai"),
        ("http://a.example/burger/PadThai_2.webp?v=3", "Pad Thai"),
        ("padthai.JPG", "Pad Thai"),
        ("menu-pad-thai.jpg", "Pad Thai"),
        ("http://a.example/_next/image?url=%2Fimg%2Fburger.3f9a2c1b.jpg&w=640", "Burger"),
        ("http://a.example/Cre%CC%80me+Br%C3%BBl%C3%A9e-scaled.jpg.webp", "Crème Brûlée"),
        ("http://a.example/%D0%B1%D0%BE%D1%80%D1%89.jpg", "Борщ"),
        ("牛肉面2.jpg", "牛肉面"),
        ("Chicken65.jpg", "Chicken 65"),
        ("pizza-margherita.jpg", None),  # Pizza is an item too.
        *(
            (name, None)
            for name in ("pizza-oven.jpg", "coffee-bar.jpg", "coffee-beans.jpg", "menu-pizza.jpg")
        ),
        *((name, None) for name in ("burger/IMG_12.jpg", "sweet.jpg", "brunch.jpg", "pad-thai-express.png")),
    ],
)
def test_a_file_name(source, dish):
    assert MENU.named_in(file_words(source)) == dish


def test_what_is_added_to_a_dish_files_nothing():
    menu = MenuNames(["Meat", "ねぎ"])
    assert menu.named_in("ねぎ") == "ねぎ"
    assert [menu.named_in(text) for text in ("Meat platter", "ねぎ・わかめをのせたそば")] == [None, None]


@pytest.mark.parametrize(
    ("caption", "dish"),
    [
        ("Our famous Pad Thai with shrimp and lime", "Pad Thai"),
        ("Chef's special Chicken Tikka, served on the patio", "Chicken Tikka"),
        ("Pad Thai: rice noodles, egg, peanuts", "Pad Thai"),
        ("Margherita fresh from the oven", "Margherita"),
        ("A slice of cheese cake at Pad Thai Express", "Cheesecake"),
        ("招牌牛肉面", "牛肉面"),
        ("自家製カレー。", "カレー"),
        ("김치찌개", "김치 찌개"),
        ("ผัดไทย", "ผัดไทย"),
        ("宫保鸡丁", "宫保鸡丁 Kung Pao Chicken"),
        ("Kung pao chicken", "宫保鸡丁 Kung Pao Chicken"),
        ("Phở bơ", "Phở Bơ"),
        *((text, None) for text in ("红烧牛肉面", "カレーうどん", "牛肉面、カレー", "Pho bo", "Wings")),
        *(
            (text, None)
            for text in ("Our burger chef", "Chef tossing pad thai", "Pad Thai night", "Pad Thai Express")
        ),
        *(
            (text, None)
            for text in ("Chicken tikka masala", "Crab fried rice", "Quorn burger", "Coffee and burger")
        ),
        *(
            (text, None)
            for text in ("Pad thai, tacos, sushi", "Zander mit Pommes frites", "Best pizza in town")
        ),
    ],
)
def test_a_caption(caption, dish):
    assert MENU.named_in(caption) == dish


def test_a_kind_of_dish_may_stand_beside_a_name_and_is_none_itself():
    menu = MenuNames(["Margherita", "Reine", "Thon"], headings={"Reine": "Nos pizzas", "Thon": "Salades"})
    found = map(menu.named_in, ["Margherita pizza", "Pizza reine", "Pizza thon"])
    assert list(found) == ["Margherita", "Reine", None]
    assert MenuNames(["Tacos", "Fish Tacos", "Beef Tacos", "Pork Tacos"]).named_in("Tacos") is None


def shown(*photos):
    texts = {str(n): PhotoTexts({caption} - {""}, {file} - {""}) for n, (caption, file) in enumerate(photos)}
    return list(map(dishes_shown(texts, MENU).get, texts))


def test_what_many_photos_say_is_about_the_site():
    stuffed = [(f"Best pad thai Brooklyn {n}", "") for n in range(3)]
    assert shown(*stuffed, ("Best pad thai Brooklyn", "burger")) == [None, None, None, "Burger"]
    assert shown(*[("Pad Thai", "")] * 3) == ["Pad Thai"] * 3
    assert shown(*[("Pizza", "")] * 8) == [None] * 8


def test_texts_that_disagree():
    assert shown(("Pad Thai", "burger"), ("Our team", "burger"), ("So good", "pizza")) == [
        "Pad Thai",
        None,
        "Pizza",
    ]
    assert shown(("Pad Thai", "pad thai"), ("Pad Thai", "burger")) == ["Pad Thai", None]
