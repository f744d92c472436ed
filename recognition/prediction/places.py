"""Which restaurants a photo may come from, and how likely each is before the picture is seen."""

from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pandas as pd

from crawler.names import name_key
from crawler.regions.geo import Point, distance_m
from menuset.errors import UserError

# A phone indoors, and a pin that marks a building rather than a table.
USUAL_ERROR_M = 25.0
DEGREES_OF_FREEDOM = 3
# In errors: one fix in a thousand is farther off than this.
REACH = 16
MAX_REACH_M = 2_000
MAX_NEARBY = 50
MAX_CHOICES = 8


def error_scale(accuracy_m: float | None) -> float:
    """A phone's own estimate is believed only when it is worse than usual."""
    return max(USUAL_ERROR_M, accuracy_m or 0)


def reach_m(accuracy_m: float | None) -> float:
    return min(REACH * error_scale(accuracy_m), MAX_REACH_M)


def closeness(metres: pd.Series, accuracy_m: float | None) -> pd.Series:
    """Student's t in the plane. Its heavy tail lets a clear picture overrule a bad fix."""
    squared = (metres / error_scale(accuracy_m)) ** 2
    return (1 + squared / DEGREES_OF_FREEDOM) ** -(DEGREES_OF_FREEDOM / 2 + 1)


class RestaurantFinder:
    """The restaurants that have dishes. Methods give weights by `restaurant_id`."""

    def __init__(self, restaurants: pd.DataFrame, dishes: pd.DataFrame) -> None:
        table = restaurants[restaurants["restaurant_id"].isin(dishes["restaurant_id"].unique())]
        # A published release may withhold a restaurant's name.
        self.table = table.assign(name=table["name"].fillna(table["restaurant_id"])).set_index(
            "restaurant_id"
        )
        # pandas builds an index's hash table on first use, which two threads must not do at once.
        self.table.index.get_indexer(self.table.index[:1])

    @cached_property
    def _name_keys(self) -> pd.Series:
        return self.table["name"].map(name_key)

    def distances(self, point: Point) -> pd.Series:
        """Nearest first, without the restaurants that have no coordinates."""
        latitudes, longitudes = (self.table[name].to_numpy(float) for name in ("latitude", "longitude"))
        metres = pd.Series(distance_m(*point, latitudes, longitudes), self.table.index)
        return metres.dropna().sort_values(kind="stable")

    def all(self) -> pd.Series:
        return pd.Series(1.0, self.table.index)

    def near(self, point: Point, accuracy_m: float | None) -> pd.Series:
        metres = self.distances(point).head(MAX_NEARBY)
        return closeness(metres[metres <= reach_m(accuracy_m)], accuracy_m)

    def why_none_near(self, point: Point) -> str:
        metres = self.distances(point)
        if metres.empty:
            return "No restaurant with a menu has coordinates"
        return f"The nearest restaurant with a menu is {metres.iloc[0] / 1000:,.1f} km away"

    def named(self, text: str, point: Point | None, accuracy_m: float | None) -> pd.Series:
        """The one that an id, a name or part of a name means. Where the photo was taken picks a branch."""
        if text in self.table.index:
            return pd.Series(1.0, [text])
        wanted, keys = name_key(text), self._name_keys
        found = keys[keys == wanted]
        if found.empty and wanted:
            found = keys[keys.str.contains(wanted, regex=False)]
        if found.empty:
            raise UserError(f"no restaurant with a menu is named {text!r}; {self._closest(wanted, keys)}")
        if len(found) == 1:
            return pd.Series(1.0, found.index)
        if point and found.nunique() == 1:
            metres = self.distances(point)
            branches = metres[metres.index.isin(found.index) & (metres <= reach_m(accuracy_m))]
            if len(branches):
                return pd.Series(1.0, branches.index[:1])
        raise UserError(
            f"{text!r} fits several restaurants; give one's name or id: {self._list(found.index)}"
        )

    def _closest(self, wanted: str, keys: pd.Series) -> str:
        if close := get_close_matches(wanted, keys.unique().tolist(), MAX_CHOICES):
            return f"the closest are {self._list(keys.index[keys.isin(close)])}"
        return f"there are {self._list(keys.index)}"

    def _list(self, ids: pd.Index) -> str:
        rows = self.table.loc[ids].sort_values("name", kind="stable").head(MAX_CHOICES)
        places = rows["name"] + (", " + rows["address"].astype("str")).where(rows["address"].notna(), "")
        more = f"; and {len(ids) - len(rows):,} more" if len(ids) > len(rows) else ""
        return "; ".join(f"{place} ({key})" for key, place in places.items()) + more


def dish_log_weights(weights: pd.Series, restaurant_ids: pd.Series) -> np.ndarray:
    """A restaurant's weight is shared among its dishes, so that a long menu gains nothing by its length.

    They are scaled so that equally likely dishes each get zero, as on a single menu.
    """
    shares = (restaurant_ids.map(weights) / restaurant_ids.map(restaurant_ids.value_counts())).to_numpy(float)
    shares = shares / shares.sum()
    return np.log(shares) - shares @ np.log(shares)
