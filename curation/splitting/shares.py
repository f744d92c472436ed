"""How large each split should be, and filling the splits to that size."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import TypeVar

import pandas as pd

from curation.schemas import BY_MODEL, SPLITS
from menuset.tables import numbered

SHARES = {"test": 0.12, "validation": 0.08}
# A split's share of the pictures is far off when it misses by more than this.
TOLERANCE = 0.1
# While smaller units are left, a split takes none that would overfill it by more than this part of its size.
OVERFILL = 0.1

Unit = TypeVar("Unit", bound=Hashable)


def divide(
    sizes: Mapping[Unit, int], pins: Mapping[Unit, str], shares: Mapping[str, float] = SHARES
) -> dict[Unit, str]:
    """Fill each split up to its share of the pictures, and leave none empty while there are units for it.

    Test takes from the start of `sizes` and validation from its end, so most units stay put as data grows.
    """
    assigned = {unit: pins[unit] for unit in sizes if unit in pins}
    held: Counter[str] = Counter()
    for unit, split in assigned.items():
        held[split] += sizes[unit]
    total = sum(sizes.values())
    free = {unit: size for unit, size in sizes.items() if size and unit not in pins}
    for position, (split, share) in enumerate(shares.items()):
        reserved = [later for later in (*list(shares)[position + 1 :], "train") if not held[later]]
        if not held[split] and len(free) <= len(reserved):
            reserved = reserved[-1:] if "train" in reserved else []
        order = list(free if split == "test" else reversed(free))
        wanted = share * total
        for unit in order:
            missing = wanted - held[split]
            fits = free[unit] < 2 * missing and free[unit] <= missing + max(OVERFILL * wanted, 0.5)
            if fits and len(free) > len(reserved):
                assigned[unit] = split
                held[split] += free.pop(unit)
        if len(free) > len(reserved):
            smallest = min((unit for unit in order if unit in free), key=free.__getitem__)
            if not held[split] or free[smallest] < 2 * (wanted - held[split]):
                assigned[smallest] = split
                held[split] += free.pop(smallest)
    return {unit: assigned.get(unit, "train") for unit in sizes}


def shares_of(splits: pd.Series, pictures: pd.Series) -> dict[str, float]:
    """Each split's share of the distinct pictures."""
    counts = pictures.groupby(splits).nunique().reindex(SPLITS, fill_value=0)
    return (counts / max(counts.sum(), 1)).to_dict()


def are_far_off(shares: Mapping[str, float]) -> bool:
    wanted = {**SHARES, "train": 1 - sum(SHARES.values())}
    return any(not shares[split] or abs(shares[split] - wanted[split]) > TOLERANCE for split in SPLITS)


def far_off_notes(photos: pd.DataFrame, split_by: str) -> list[str]:
    """A sentence for each config whose shares are far from 80/8/12. A split by origin aims at none."""
    notes = []
    is_divided = photos["given_split"].isna() & (photos["label_source"] != BY_MODEL)
    photos = photos[["origin", "split", "few_photos_split"]].assign(photo_id=numbered(photos["photo_id"]))
    photos = photos[is_divided]
    for config, column in (("data/", "split"), ("few_photos", "few_photos_split")):
        rows = photos[photos[column].isin(SPLITS)]
        rows = counted_rows(rows) if config == "few_photos" else rows
        shares = shares_of(rows[column], rows["photo_id"])
        if len(rows) and split_by != "origin" and are_far_off(shares):
            found = ", ".join(f"{split} {share:.0%}" for split, share in shares.items())
            notes.append(f"The shares of pictures in {config} are far from 80/8/12: {found}.")
    return notes


def counted_rows(few_photos: pd.DataFrame) -> pd.DataFrame:
    """Scores come from the restaurants' own photos, so a stray web photo fills no share of few_photos."""
    own = few_photos[few_photos["origin"] != "web"]
    return own if len(own) else few_photos
