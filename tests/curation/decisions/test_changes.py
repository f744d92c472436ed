"""Decisions that can be undone, beside edits by hand."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation.decisions.changes import make_change, undo_change
from curation.decisions.files import all_cells, edit_rows
from curation.decisions.overrides import ACTIONS, COLUMNS, REQUIRED, Decision, read_decisions
from menuset.errors import UserError
from tests.helpers import HERE, write

pytestmark = pytest.mark.usefixtures("workspace")
PHOTO = "ab" * 32
BY_HAND = (
    "Our decisions\nid,action,to,note,label_source,who,unused\n"
    f"{PHOTO},move,soup,,model,,\n7,keep,,'-why,,Ann,\n{PHOTO},drop,,,,,\n"
)
IDS, NAMES = st.sampled_from([PHOTO, "7", "-8"]), st.sampled_from(["é", '=a, "b"'])
DECISIONS = st.builds(Decision, IDS, st.sampled_from(ACTIONS), NAMES)


@settings(max_examples=30)
@given(st.lists(st.lists(DECISIONS, min_size=1, max_size=3), max_size=4))
def test_undoing_everything_gives_back_the_file(steps):
    write(HERE.overrides, BY_HAND)
    for change in reversed([make_change(HERE, step) for step in steps]):
        undo_change(HERE, change)
    assert HERE.overrides.read_text() == BY_HAND


def test_undo_keeps_later_rows_and_refuses_one_that_is_no_longer_its_own():
    write(HERE.overrides, BY_HAND)
    ours = make_change(HERE, [Decision(PHOTO, "keep", note="one tab")])
    theirs = make_change(HERE, [Decision(PHOTO, "keep", note="another")])
    write(HERE.overrides, HERE.overrides.read_text() + "9,drop,,,,Bo,\n")
    with pytest.raises(UserError, match="changed since"):
        undo_change(HERE, ours)
    undo_change(HERE, theirs)
    undo_change(HERE, ours)
    assert HERE.overrides.read_text() == BY_HAND + "9,drop,,,,Bo,\n"


def test_a_merge_that_would_stop_the_build_is_refused():
    make_change(HERE, [Decision("a", "merge", "b"), Decision("b", "merge", "c")])
    with pytest.raises(UserError, match="into itself"):
        make_change(HERE, [Decision("c", "merge", "a")])
    assert len(read_decisions(HERE)) == 2


def test_an_editors_save_in_the_midst_of_a_write_is_kept():
    def edit(rows):
        if not rows:
            write(HERE.overrides, "id,action\nby-hand,keep\n")
        return [*map(all_cells, rows), {"id": "ours", "action": "drop"}]

    edit_rows(HERE.overrides, COLUMNS, REQUIRED, edit)
    assert [each.id for each in read_decisions(HERE)] == ["by-hand", "ours"]
