"""The days on which a row was first and last seen, where several records make one row."""

from collections.abc import Sequence

import pandas as pd

from crawler.records import DATES


def widest_dates(rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """For each row, the earliest `first_seen` and the latest `last_seen` of its group."""
    groups = rows.groupby(list(by), dropna=False, sort=False).ngroup().to_numpy()
    dates = {}
    for column, pick in zip(DATES, ("min", "max"), strict=True):
        # Grouped text is compared in Python, and numbers are not.
        codes, days = pd.factorize(rows[column].astype("str"), sort=True)
        picked = pd.Series(codes).where(codes >= 0).groupby(groups).transform(pick)
        dates[column] = days.array.take(picked.fillna(-1).to_numpy("int64"), allow_fill=True)
    return pd.DataFrame(dates, rows.index)


def with_widest_dates(rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    dates = widest_dates(rows, by)
    return rows.assign(first_seen=dates["first_seen"], last_seen=dates["last_seen"])
