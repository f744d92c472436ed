"""Which dishes are one dish of a chain: those of different restaurants that show the same picture."""

import pandas as pd

from crawler.names import are_variants
from curation.splitting.units import Units
from menuset.tables import are_among, are_repeated


def chain_dish_ids(dishes: pd.DataFrame, photos: pd.DataFrame, pins: dict[str, str]) -> pd.Series:
    """Equal for the branches' dishes, and null for any other. Those pinned to different splits stay apart."""
    photos = photos[["dish_id", "restaurant_id", "dish_name", "name_key", "picture_id"]]
    shared = photos[photos["dish_id"].notna() & are_repeated(photos["picture_id"])]
    shared = shared[shared.duplicated("picture_id", keep=False)]
    units = Units(pins)
    units.join_by(shared["dish_id"], shared["picture_id"] + shared["name_key"])
    renamed = _renamed(photos[are_among(photos["dish_id"], shared["dish_id"])])
    units.join_by(renamed["dish_id"], renamed["pictures"])
    ids = units.of(dishes["dish_id"])
    return ids.where(ids.duplicated(keep=False))


def _renamed(photos: pd.DataFrame) -> pd.DataFrame:
    """Dishes that a branch calls by a variant of the name. Then all of their pictures must be the same."""
    pictures: dict[str, set[str]] = {}
    for dish_id, picture in photos[["dish_id", "picture_id"]].to_numpy():
        pictures.setdefault(dish_id, set()).add(picture)
    dishes = photos.drop_duplicates("dish_id").sort_values(["name_key", "dish_id"])
    dishes = dishes.assign(pictures=[" ".join(sorted(pictures[dish])) for dish in dishes["dish_id"].tolist()])
    dishes = dishes[~dishes.duplicated(["pictures", "restaurant_id"], keep=False)]
    names = list(
        zip(dishes["dish_name"], dishes.groupby("pictures")["dish_name"].transform("first"), strict=True)
    )
    alike = {pair: are_variants(*pair) for pair in set(names)}
    return dishes.loc[[alike[pair] for pair in names]]
