"""Tables for testing a stage without any files."""

import pandas as pd

from crawler.names import name_key
from curation.params import SECTIONS
from curation.schemas import STAGE_SCHEMAS
from curation.stages import STAGE_SECTIONS
from curation.stages.batch import Batch
from menuset.tables import to_arrow
from tests.helpers import HERE


def tables_of(dishes):
    """`dishes` maps "restaurant/name", or "web/name", to photo ids. A longer id is a larger photo."""
    rows = {table: [] for table in STAGE_SCHEMAS}
    for dish_id, photo_ids in dishes.items():
        restaurant, name = dish_id.split("/")
        label = {
            "raw_name": name,
            "name": name,
            "dish_name": name,
            "name_key": name_key(name),
            "origin": "web",
        }
        if restaurant != "web":
            label |= {"dish_id": dish_id, "restaurant_id": restaurant, "origin": "restaurant"}
            rows["restaurants"].append({"restaurant_id": restaurant})
            rows["dishes"].append(label)
            rows["menus"].append(label)
        for photo in photo_ids:
            measures = {
                "width": len(photo),
                "height": 1,
                "file_size": 1,
                "picture_id": photo,
                "picture_group": photo,
            }
            rows["photos"].append({**label, **measures, "photo_id": photo, "source": f"{dish_id}/{photo}"})
    tables = {table: pd.DataFrame(found) for table, found in rows.items()}
    return stored({**tables, "restaurants": tables["restaurants"].drop_duplicates()})


def stored(tables):
    """The tables as the next stage would read them."""
    return {name: to_arrow(frame, STAGE_SCHEMAS[name]).to_pandas() for name, frame in tables.items()}


def through(tables, *stages, keep=()):
    """Run stages, checking each one's account. Returns the tables, and rejects' reasons by source."""
    reasons = {}
    for stage in stages:
        batch = Batch(HERE, "test", tables)
        for frame, column in (
            (batch.photos, "photo_id"),
            (batch.photos, "source"),
            (batch.dishes, "dish_id"),
        ):
            if "decision" in frame:
                frame.loc[frame[column].isin(keep), "decision"] = "keep"
        name = stage.__module__.rpartition(".")[2]
        stage(batch, *(HERE.params(each, SECTIONS[each]) for each in STAGE_SECTIONS.get(name, ())))
        batch.account()
        tables = stored(batch.tables)
        reasons |= {row.source: row.reason for row in batch.rejects.itertuples() if row.kind != "menu_item"}
    return tables, reasons


def photos(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]
