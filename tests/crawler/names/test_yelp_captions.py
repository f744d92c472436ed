import pytest

from crawler.names.captions import dish_name_in
from crawler.names.menu_names import MenuNames

MENU = ["Pad Thai", "Chicken Pad Thai", "12. Spring Rolls (4)", "Crème Brûlée", "Ham", "Mac & Cheese", "Rice"]


@pytest.mark.parametrize(
    ("caption", "dish"),
    [
        ("Loved the PAD THAI!", "Pad Thai"),
        ("chicken pad thai, extra spicy", "Chicken Pad Thai"),
        ("a spring roll", "12. Spring Rolls (4)"),
        ("creme brulee", "Crème Brûlée"),
        ("mac and cheese", "Mac & Cheese"),
        ("Hamburger", None),
        ("Pad Thai and spring rolls", None),
        ("Green curry with rice", None),
        ("Started with the pad thai", "Pad Thai"),
        ("", None),
    ],
)
def test_a_caption_names_one_item_of_a_menu(caption, dish):
    assert MenuNames(MENU).named_in(caption) == MenuNames(reversed(MENU)).named_in(caption) == dish


def test_part_of_a_menu_does_not_claim_a_longer_name():
    lunch = MenuNames(["Chicken Tikka"], whole=False)
    assert lunch.named_in("Chicken Tikka Masala") is None
    assert lunch.named_in("Loved the chicken tikka with rice") == "Chicken Tikka"


@pytest.mark.parametrize(
    "name", ["Pad Thai", "Fish and Chips", "Tom Yum Soup", "French fries", "Crème brûlée", "Eggs w/ bacon"]
)
def test_a_dish_name_is_kept_without_praise_and_asides(name):
    for caption in (name, f"Delicious {name}!", f"{name} ($12.50)", f"{name} - so good"):
        assert dish_name_in(caption) == name


@pytest.mark.parametrize(
    "caption",
    [
        "",
        "Yum!",
        "Great food and service",
        "My lunch",
        "Best burger I ever had",
        "Is this a taco?",
        "Beef tacos and onion rings",
        "Naan, rice, curry",
    ],
)
def test_a_remark_or_a_list_is_no_dish_name(caption):
    assert dish_name_in(caption) is None
