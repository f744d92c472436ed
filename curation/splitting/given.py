"""The splits that came with imported photos."""

import pandas as pd

from curation.reasons import Reason, Rejection
from curation.splitting.units import first_splits
from curation.stages.batch import Batch
from menuset.console import say
from menuset.tables import looked_up


def given_to_groups(photos: pd.DataFrame) -> pd.Series:
    """For each row, the split that takes precedence among those given to its picture's copies."""
    groups = photos["picture_group"]
    return looked_up(groups, first_splits(photos["given_split"], groups))


def reject_crossing_copies(batch: Batch, of_groups: pd.Series) -> None:
    """Leave each picture in one split, which whichever copy is kept then carries."""
    own, home = batch.photos["given_split"], of_groups[batch.photos.index]
    crossing = own.index[own.notna() & (own != home)]
    batch.photos["given_split"] = home
    batch.reject(
        "photos", {i: Rejection(Reason.SPLIT_LEAK, f"given as {own[i]}, and as {home[i]}") for i in crossing}
    )
    for (left, kept), count in own[crossing].groupby([own, home]).size().to_dict().items():
        say(
            f"{count:,} photos given as {left} show a picture that is in {kept} too. "
            f"They are left out of {left}, as `split_leak`."
        )


def given_splits(photos: pd.DataFrame, pins: pd.Series) -> pd.Series:
    """The split of each row that was given one. `pins` are from splits.csv, and win."""
    given = photos["given_split"]
    return pins.fillna(given).where(given.notna())


def mention_overruled(photos: pd.DataFrame, assigned: pd.Series) -> None:
    given = photos["given_split"]
    if count := (given.notna() & (given != assigned)).sum():
        say(f"splits.csv holds {count:,} photos in another split than the one that they were given.")
