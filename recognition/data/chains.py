"""A chain's branches share pictures, each of which a release stores once, under one branch's dish."""

import numpy as np
import pandas as pd

MENU_COLUMNS = ["name_key", "name", "description", "section"]


def pictured_ids(rows: pd.DataFrame) -> pd.Series:
    """For dishes or photos, an id that is equal where the same pictures serve. A web photo has none."""
    ids = rows.reindex(columns=["chain_dish_id", "dish_id"]).astype("str")
    return ids["chain_dish_id"].fillna(ids["dish_id"])


def first_branches(dishes: pd.DataFrame) -> pd.Series:
    """By the `restaurant_id` of each chain's branch, the first branch with the very same menu."""
    dishes = dishes[
        dishes["restaurant_id"].isin(dishes["restaurant_id"][dishes["chain_dish_id"].notna()].unique())
    ]
    menus = _dish_hashes(dishes).groupby(dishes["restaurant_id"].to_numpy()).sum()
    return menus.index.to_series().groupby(menus.to_numpy()).transform("first")


def distinct_dishes(dishes: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the dishes that repeat no earlier branch's, and each dish's place among those."""
    branches = dishes["restaurant_id"].map(first_branches(dishes))
    is_branch, originals = branches.notna().to_numpy(), np.arange(len(dishes))
    keys = [branches[is_branch].to_numpy(), _dish_hashes(dishes[is_branch]).to_numpy()]
    originals[is_branch] = pd.Series(originals[is_branch]).groupby(keys).transform("first")
    return np.unique(originals, return_inverse=True)


def _dish_hashes(dishes: pd.DataFrame) -> pd.Series:
    """Equal for dishes with the same pictures and the same text."""
    described = dishes[MENU_COLUMNS].astype("str").assign(pictured_id=pictured_ids(dishes))
    return pd.util.hash_pandas_object(described, index=False)
