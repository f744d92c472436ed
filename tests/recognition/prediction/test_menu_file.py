import pytest

from menuset.errors import UserError
from recognition.prediction.menu_file import dishes_in, read_menu
from tests.drawn_menus import DISHES, menu_page, menu_picture, pdf, saved

NAMES = ["Crème brûlée", "7 layer dip", "1.5 lb lobster", "Rice, fried"]
TYPED = '• Crème brûlée\r\n\r\n--\n2.\t7 layer  dip \n- [x] 1.5 lb lobster\r\n"Rice, fried",\r\n* 7 Layer Dip'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["\n".join(NAMES), TYPED])
def test_a_list_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "menu").write_bytes(text.encode(encoding))
    assert [dish.name for dish in read_menu(tmp_path / "menu")] == NAMES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no dishes"),
        ("\n - \n", "no dishes"),
        ("%PDF-1.7\n", "damaged"),
        ("{\\rtf1 soup}", "not plain text"),
        ("<html><p>Closed today", "no dishes"),
        ("soup\n" * 300_000, "is over"),
        ("\n".join(f"dish {number}" for number in range(5001)), "at most"),
    ],
    ids=["empty", "blank", "pdf", "rtf", "page", "huge", "long"],
)
def test_what_is_no_menu_is_refused(tmp_path, text, message):
    (tmp_path / "menu").write_text(text)
    with pytest.raises(UserError, match=message):
        read_menu(tmp_path / "menu")


@pytest.mark.parametrize(
    "content",
    [
        lambda: pdf(menu_page()),
        lambda: "".join(f"<p><b>{name}</b> ${price:.2f}</p>" for name, price in DISHES.items()).encode(),
        pytest.param(lambda: saved(menu_picture(), "JPEG"), marks=pytest.mark.slow),
    ],
    ids=["pdf", "page", "photo"],
)
def test_a_document_gives_its_dishes(tmp_path, content):
    (tmp_path / "menu").write_bytes(content())
    assert [dish.name for dish in dishes_in(tmp_path / "menu")] == list(DISHES)
