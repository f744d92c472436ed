"""The user's own columns, which pass through curation as one JSON object."""

import json

import pandas as pd
import pyarrow as pa

from menuset.tables import TEXT


def with_extra_columns(
    frame: pd.DataFrame, schema: pa.Schema, extras: pd.Series
) -> tuple[pd.DataFrame, pa.Schema]:
    """Each key becomes a text column. One that has the name of a column of ours gets `extra_` in front."""
    present = extras.dropna()
    columns = pd.DataFrame([json.loads(extra) for extra in present], present.index, dtype="str")
    frame = frame.copy()
    for key in sorted(columns):
        name = key
        while name.lower() in {taken.lower() for taken in (*frame, *schema.names)}:
            name = f"extra_{name}"
        frame[name] = columns[key]
        schema = schema.append(pa.field(name, TEXT))
    return frame, schema
