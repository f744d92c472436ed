"""No published picture changes its split, and nothing that was taken down returns.

MENUSET_HISTORIES=0:50 runs those seeds with 40 sequences each, which makes 2,000.
"""

import os

import pytest

from tests.curation.decisions.histories import History

SEEDS = os.environ.get("MENUSET_HISTORIES")
CASES = (
    [(seed, 40) for seed in range(*map(int, SEEDS.split(":")))] if SEEDS else [(100, 1), (101, 6), (105, 6)]
)


@pytest.mark.parametrize(("seed", "sequences"), CASES)
def test_splits_and_takedowns_hold_through_any_history(workspace, seed, sequences):
    counts = History(seed, sequences).run()
    print("counts", dict(counts))
    assert counts["published pictures seen again"] > 0
    assert sequences == 1 or counts["taken-down pictures looked for"] > 0
