"""Divide the photos into train, validation and test, with no picture in two of them."""

from collections import Counter
from collections.abc import Collection, Mapping

import pandas as pd

from crawler import paths
from crawler.console import say
from crawler.errors import UserError
from crawler.params import load_params
from crawler.tables import make_id
from curation.batch import Batch
from curation.params import FilterParams, SplitParams
from curation.pins import read_pins
from curation.reasons import Reason, Rejection
from curation.schemas import REFERENCE, SEVERAL_SPLITS, SPLIT_UNITS, SPLITS
from curation.stages.filter import set_aside_small_pools

SHARES = {"test": 0.12, "validation": 0.08}
# A picture that would span splits stays in the first of these. The small splits can least spare it.
PRECEDENCE = ("test", "validation", "train", REFERENCE)


def run(batch: Batch) -> None:
    params = load_params("split", SplitParams)
    min_photos = load_params("filter", FilterParams).min_photos
    batch.photos["unit"] = batch.photos[SPLIT_UNITS[params.by]]
    pins = _pinned_units(batch, params.by, read_pins())
    _assign(batch.photos, params, pins)
    while _reject_leaks(batch, pins) | set_aside_small_pools(batch, min_photos):
        if not set(SPLITS) <= set(batch.photos["split"]):
            _assign(batch.photos, params, pins)
    splits = batch.photos.groupby("pool_id")["split"]
    split_of_pool = splits.first().where(splits.nunique() == 1, SEVERAL_SPLITS)
    in_splits = batch.dishes["split"] != REFERENCE
    batch.dishes.loc[in_splits, "split"] = batch.dishes["pool_id"][in_splits].map(split_of_pool).astype("str")


def divide(
    units: Collection[str], seed: int, pins: Mapping[str, str], shares: Mapping[str, float] = SHARES
) -> dict[str, str]:
    """Fill each split up to its share, and leave none empty while there are units for it.

    The hashed order keeps most units in place as the data grows.
    """
    assigned = {unit: pins[unit] for unit in units if unit in pins}
    pinned = Counter(assigned.values())
    free = sorted((unit for unit in units if unit not in pins), key=lambda unit: make_id(str(seed), unit))
    counts = dict.fromkeys(shares, 0)
    spare = len(free) - (not pinned["train"])
    for wanted in (
        dict.fromkeys(shares, 1),
        {split: round(share * len(units)) for split, share in shares.items()},
    ):
        for split in shares:
            more = max(0, min(wanted[split] - pinned[split] - counts[split], spare))
            counts[split] += more
            spare -= more
    test, validation = ["test"] * counts.get("test", 0), ["validation"] * counts["validation"]
    train = ["train"] * (len(free) - len(test) - len(validation))
    return assigned | dict(zip(free, test + train + validation, strict=True))


def _assign(photos: pd.DataFrame, params: SplitParams, pins: Mapping[str, str]) -> None:
    rows = photos[photos["split"] != REFERENCE]
    shares = SHARES
    if params.by == "origin":
        # Validation is from the web too, so that nothing is chosen on the restaurants' own photos.
        photos.loc[rows.index, "split"] = "test"
        rows, shares = rows[rows["origin"] == "web"], {"validation": SHARES["validation"]}
        pins = {unit: split for unit, split in pins.items() if split != "test"}
    strata = pd.Series("", rows.index)
    if SPLIT_UNITS[params.by] == "picture_group":
        # Each dish is divided by itself. Those too small for that are divided together.
        strata = rows["pool_id"] + rows["origin"]
        strata = strata.where(rows["unit"].groupby(strata).transform("nunique") >= len(SPLITS), "")
    units, splits = rows["unit"].tolist(), [""] * len(rows)
    for members in strata.groupby(strata).indices.values():
        assigned = divide({units[member] for member in members}, params.seed, pins, shares)
        for member in members:
            splits[member] = assigned[units[member]]
    photos.loc[rows.index, "split"] = pd.array(splits, dtype="str")


def _pinned_units(batch: Batch, by: str, pins: dict[str, str]) -> dict[str, str]:
    """Pins name photos when photos are divided, and otherwise dishes or restaurants."""
    if SPLIT_UNITS[by] == "picture_group":
        named = _names(batch.photos, "unit", "photo_id")
    else:
        dishes = batch.dishes.assign(unit=batch.dishes[SPLIT_UNITS[by]])
        named = _names(dishes, "unit", "dish_id")
        if by == "restaurant":
            named = pd.concat([_names(batch.restaurants, "restaurant_id", "restaurant_id"), named])
            named = named[~named["id"].duplicated()]
    named = named.assign(split=named["id"].map(pins)).dropna().sort_values(["split", "id"])
    if unused := len(pins.keys() - set(named["id"])):
        say(f"{paths.PINNED_SPLITS}: {unused:,} pins name nothing that a split by {by} divides.")
    for _, torn in named[named.groupby("unit")["split"].transform("nunique") > 1].groupby("unit"):
        first, last = torn.iloc[0], torn.iloc[-1]
        raise UserError(
            f"{paths.PINNED_SPLITS} pins {first['id']} to {first['split']} and {last['id']} to "
            f"{last['split']}, but a split by {by} keeps them together; remove one pin"
        )
    return dict(zip(named["unit"], named["split"], strict=True))


def _names(rows: pd.DataFrame, unit: str, id_column: str) -> pd.DataFrame:
    """Each id that a pin may use, former ones too, beside its unit."""
    former = rows["known_as"].dropna().str.split().explode() if "known_as" in rows else None
    ids = pd.concat([rows[id_column], former])
    return pd.DataFrame({"id": ids.to_numpy(), "unit": rows[unit][ids.index].to_numpy()})


def _reject_leaks(batch: Batch, pins: Mapping[str, str]) -> bool:
    photos = batch.photos[batch.photos.duplicated("picture_group", keep=False)]
    # What is pinned was published there, so its picture stays.
    is_pinned = photos["unit"].map(pins) == photos["split"]
    ordered = photos.assign(free=~is_pinned, rank=photos["split"].map(PRECEDENCE.index)).sort_values(
        ["free", "rank"]
    )
    home = ordered.groupby("picture_group")["split"].transform("first")
    leaks = home[ordered["split"] != home]
    batch.reject(
        "photos", {index: Rejection(Reason.SPLIT_LEAK, f"kept in {split}") for index, split in leaks.items()}
    )
    return len(leaks) > 0
