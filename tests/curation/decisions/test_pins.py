import pandas as pd
import pytest

from curation.decisions import pins
from curation.decisions.pins import add_pins, read_pins
from menuset.errors import UserError
from menuset.files.sheet_formats import limits
from tests.helpers import HERE, write


@pytest.fixture(autouse=True)
def small_limits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("MAX_ROWS", "MAX_CELLS", "MAX_BYTES"):
        monkeypatch.setattr(limits, name, 5)
    monkeypatch.setattr(pins, "PIECE_ROWS", 2)
    monkeypatch.setattr("menuset.tables.PIECE_ROWS", 2)


def test_the_file_outgrows_the_limits_of_other_tables():
    wanted = {f"{number:064x}": ("train", "test")[number % 2] for number in range(21)}
    assert add_pins(HERE, pd.Series(wanted)[:11]) == 11
    assert add_pins(HERE, pd.Series(wanted)[::-1]) == 10
    assert add_pins(HERE, pd.Series(wanted)) == 0
    assert HERE.pinned_splits.read_text().splitlines() == ["id,split", *map(",".join, wanted.items())]
    assert read_pins(HERE).to_dict() == wanted


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_hand_saved_file_keeps_its_title_and_columns(encoding):
    text = f"My pins\r\nDish ID;Split;why\r\n{'A' * 64}; Val\r\n'=1;test;café\r\n{'a' * 64};dev\r\n"
    write(HERE.pinned_splits, text.encode(encoding))
    assert add_pins(HERE, pd.Series({"=1": "train", "-2": "train"})) == 1
    assert read_pins(HERE).to_dict() == {"a" * 64: "validation", "=1": "test", "-2": "train"}
    saved = HERE.pinned_splits.read_text("utf-8")
    assert saved.startswith("\ufeffMy pins\nid,split,why\n") and "'=1,test,café\n" in saved


def test_a_contradiction_far_down_names_its_line():
    write(HERE.pinned_splits, "id,split\na,test\nb,train\nc,train\na,test\n\nb,val\na,train\n")
    with pytest.raises(UserError, match="line 7: b is pinned to both train and validation"):
        read_pins(HERE)


def test_a_format_that_is_not_read_by_the_row_keeps_its_limits():
    write(HERE.pinned_splits, '[{"id": "a", "split": "test"}]')
    with pytest.raises(UserError, match="holds more than"):
        read_pins(HERE)
