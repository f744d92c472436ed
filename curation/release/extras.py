"""The user's own columns, which pass through curation as one JSON object."""

import json
from collections.abc import Iterable, Mapping

import pandas as pd


def extra_keys(extras: pd.Series) -> set[str]:
    return {key for extra in extras.dropna().unique() for key in json.loads(extra)}


def extra_columns(keys: Iterable[str], ours: Iterable[str]) -> dict[str, str]:
    """The key of each text column. One that has the name of a column of ours gets `extra_` in front."""
    taken, columns = {name.lower() for name in ours}, {}
    for key in sorted(keys):
        name = key
        while name.lower() in taken:
            name = f"extra_{name}"
        taken.add(name.lower())
        columns[name] = key
    return columns


def with_extra_columns(frame: pd.DataFrame, columns: Mapping[str, str], extras: pd.Series) -> pd.DataFrame:
    present = extras.dropna()
    cells = [json.loads(extra) for extra in present]
    found = pd.DataFrame(cells, present.index, list(columns.values()), dtype="str")
    return frame.join(found.set_axis(list(columns), axis="columns"))
