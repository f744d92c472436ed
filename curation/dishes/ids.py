"""Making one dish of a restaurant's spellings of a name, and giving it its id and its former ids."""

from collections import defaultdict

import pandas as pd

from crawler.records import DATES
from crawler.snapshot.dates_seen import widest_dates
from curation.decisions.catalog import join_ids, split_ids
from curation.reasons import Reason
from curation.stages.batch import Batch
from menuset.console import say
from menuset.ids import make_id


def merge_spellings(batch: Batch) -> None:
    plain_keys = batch.dishes["name_key"].copy()
    _add_distinctions(batch.dishes)
    dishes = batch.dishes.assign(
        final_id=_final_ids(batch.dishes, batch.photos), rank=batch.dishes["name"].map(_spelling_rank)
    )
    dishes = dishes.sort_values(["rank", "raw_name"])
    details = ["section", "description", "price", "currency", "extra"]
    batch.dishes[details] = dishes.groupby("final_id")[details].transform("first")
    batch.dishes[DATES] = widest_dates(dishes, ["final_id"])
    first = dishes.groupby("final_id")["dish_id"].transform("first")
    batch.merge_dishes(dict(zip(dishes["dish_id"], first, strict=True)), Reason.MERGED)
    batch.rename_dishes(dict(zip(dishes["dish_id"], dishes["final_id"], strict=True)))
    former = _former_ids(dishes.assign(plain_key=plain_keys), batch.restaurants)
    batch.dishes["known_as"] = batch.dishes["dish_id"].map(former).astype("str")


def _former_ids(spellings: pd.DataFrame, restaurants: pd.DataFrame) -> dict[str, str | None]:
    """Each dish's ids under its restaurant's former ones, undivided, and with its own id in any form."""
    owners = {
        key: sorted({key, *split_ids(cell)})
        for key, cell in restaurants[["restaurant_id", "known_as"]].to_numpy()
    }
    columns = ["final_id", "dish_id", "restaurant_id", "name_key", "plain_key", "own_id"]
    found: defaultdict[str, set[str]] = defaultdict(set)
    for final_id, spelling_id, restaurant_id, key, plain_key, own_id in (
        spellings[columns].fillna("").to_numpy()
    ):
        ids = found[final_id]
        ids.add(spelling_id)
        if own_id:
            ids.update((own_id, f"{restaurant_id}/{own_id}"))
        if own_id or key != plain_key or len(owners[restaurant_id]) > 1:
            ids.update(
                make_id("dish", owner, each) for owner in owners[restaurant_id] for each in {key, plain_key}
            )
    return {final_id: join_ids(sorted(ids - {final_id})) for final_id, ids in found.items()}


def _add_distinctions(dishes: pd.DataFrame) -> None:
    """Chicken under Tacos and under Burritos keep their name, and get different keys."""
    dishes["name_key"] = (dishes["name_key"] + "/" + dishes["distinction"]).fillna(dishes["name_key"])


def made_ids(dishes: pd.DataFrame) -> pd.Series:
    """From the name's key, which a new spelling does not change."""
    pairs = zip(dishes["restaurant_id"].tolist(), dishes["name_key"].tolist(), strict=True)
    return pd.Series([make_id("dish", *pair) for pair in pairs], dishes.index, dtype="str")


def _final_ids(dishes: pd.DataFrame, photos: pd.DataFrame) -> pd.Series:
    """The user's own id wherever it names one dish of the restaurant, and otherwise a made one."""
    made = made_ids(dishes)
    own = dishes["own_id"].groupby(made).transform("min")
    in_restaurant = dishes["restaurant_id"] + "/" + own
    # Some tables number each restaurant's dishes from 1, and some each section's.
    ids = own.mask(dishes["restaurant_id"].groupby(own).transform("nunique") > 1, in_restaurant)
    repeated = dishes.assign(own_id=in_restaurant, made=made)[made.groupby(ids).transform("nunique") > 1]
    if len(rivals := _rivals(repeated, photos)):
        say(
            f"{len(rivals):,} dishes have a dish_id that another of their restaurant has too, such as "
            f"{dishes['own_id'][rivals[0]]!r}. They stay apart, and get ids of their own."
        )
    return ids.drop(rivals).reindex(dishes.index).fillna(made)


def _rivals(repeated: pd.DataFrame, photos: pd.DataFrame) -> pd.Index:
    """Names with one id are one dish only where one photo is under all of them, as under a translation."""
    if repeated.empty:
        return repeated.index
    shown = repeated[["own_id", "made", "dish_id"]].merge(photos[["dish_id", "photo_id"]])
    most = shown.groupby(["own_id", "photo_id"])["made"].nunique().groupby("own_id").max()
    names = repeated.groupby("own_id")["made"].transform("nunique")
    return repeated.index[repeated["own_id"].map(most).astype(float).fillna(0) < names]


def _spelling_rank(name: str) -> int:
    """Lowest for the spelling that says most: with its accents, and in mixed case."""
    return 2 * name.isascii() + (name.isupper() or name.islower())
