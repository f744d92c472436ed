import pandas as pd
import pytest

from curation.reasons import Reason, Rejection
from curation.stages.batch import AccountingError, Batch
from tests.curation.batches import tables_of
from tests.helpers import HERE


@pytest.fixture
def batch():
    return Batch(HERE, "test", tables_of({"a/soup": ["1", "2"], "a/pie": ["3"]}))


def test_a_rejected_dish_takes_its_photos_and_menu_entries_with_it(batch):
    batch.filter("dishes", lambda dish: Rejection(Reason.BROKEN_NAME) if dish.name == "soup" else None)
    counts = batch.account()
    assert counts["dish"] == {"entered": 2, "kept": 1, "rejected": {"broken_name": 1}}
    assert counts["photo"] == {"entered": 3, "kept": 1, "rejected": {"dish_rejected": 2}}
    assert counts["menu_item"]["rejected"] == {"dish_rejected": 1}


@pytest.mark.parametrize("fault", [lambda rows: rows[1:], lambda rows: pd.concat([rows, rows[:1]])])
def test_a_stage_cannot_lose_or_invent_a_record(batch, fault):
    batch.photos = fault(batch.photos)
    with pytest.raises(AccountingError, match="3 photos entered"):
        batch.account()


def test_a_reason_must_come_from_the_list(batch):
    with pytest.raises(ValueError, match="ugly"):
        batch.reject("photos", {0: Rejection("ugly")})
