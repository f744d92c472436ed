"""The menus that have photos. Most of a city's have none, and their texts are embedded only when needed."""

import numpy as np
import pandas as pd

from curation.release.reader import Release

# A menu has photos too where web photos show this share of its dishes.
WEB_SHARE = 0.5
# A photo from nowhere meets the menus without photos too, up to this many dishes: two minutes of embedding.
MAX_UNPICTURED_DISHES = 1_000


def pictured_dishes(release: Release) -> pd.DataFrame:
    """The whole menus of the restaurants with a photo, tagged or not, and of their chains' branches."""
    dishes, photos = release.dishes, release.photos
    chained = dishes["chain_dish_id"][among(dishes["dish_id"], photos["dish_id"])]
    on_the_web = pd.Series(among(dishes["name_key"], photos["name_key"][photos["origin"] == "web"]))
    web_shares = on_the_web.groupby(dishes["restaurant_id"].to_numpy()).mean()
    places = [
        photos["restaurant_id"],
        release.untagged["restaurant_id"],
        dishes["restaurant_id"][among(dishes["chain_dish_id"], chained.dropna())],
        web_shares.index[web_shares >= WEB_SHARE].to_series(),
    ]
    return dishes[among(dishes["restaurant_id"], pd.concat(places))]


def pictured_names(release: Release, dishes: pd.DataFrame) -> pd.Series:
    """The `name_key`s of `pictured_dishes` and of the photos, since web photos bring names of their own."""
    return pd.concat([dishes["name_key"], release.photos["name_key"]]).drop_duplicates()


def default_restaurants(release: Release) -> frozenset[str] | None:
    """Those whose dishes are ranked for a photo that cannot be placed, or None for all."""
    pictured = pictured_dishes(release)
    if len(release.dishes) - len(pictured) <= MAX_UNPICTURED_DISHES:
        return None
    return frozenset(pictured["restaurant_id"].unique())


def among(values: pd.Series, wanted: pd.Series | pd.Index) -> np.ndarray:
    """As `isin`, which is slow for a long list of Arrow strings."""
    return pd.Index(wanted.unique()).get_indexer(values) >= 0
