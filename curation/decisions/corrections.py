"""Moving photos, and renaming and merging dishes and restaurants."""

from collections.abc import Mapping

import pandas as pd

from crawler.names import name_key
from curation.decisions.catalog import join_ids, split_ids
from curation.reasons import Reason, Rejection
from curation.schemas import BY_USER
from curation.stages.batch import Batch, is_untagged, mapped
from menuset.errors import UserError
from menuset.ids import make_id


def move_photos(batch: Batch, targets: Mapping[int, str]) -> None:
    """File photos' rows under other dishes."""
    rows, dishes = list(targets), batch.dishes.set_index("dish_id").loc[list(targets.values())]
    photos = batch.photos
    left = photos.loc[rows, ["photo_id", "dish_id"]][photos.loc[rows, "dish_id"] != dishes.index].dropna()
    batch.notes["moved_from"] = left.to_numpy().tolist()
    photos.loc[rows, "dish_id"] = dishes.index.to_numpy()
    columns = ["restaurant_id", "name", "name_key"]
    photos.loc[rows, ["restaurant_id", "dish_name", "name_key"]] = dishes[columns].to_numpy()
    photos.loc[rows, "decision"] = photos.loc[rows, "decision"].fillna("move")
    photos.loc[rows, "label_source"] = BY_USER


def note_matches(batch: Batch, targets: Mapping[int, str]) -> None:
    """`split` files these rows. One that a person has moved is no longer untagged, and stays where it is."""
    matched = pd.Series(targets, dtype="str").reindex(batch.photos.index)
    batch.photos["matched_dish_id"] = matched.where(is_untagged(batch.photos))


def rename(batch: Batch, dishes: Mapping[str, str], restaurants: Mapping[str, str]) -> None:
    """Ids stay as they are."""
    names = batch.restaurants["restaurant_id"].map(restaurants).astype("str")
    batch.restaurants["name"] = names.fillna(batch.restaurants["name"])
    # What tells a dish from others of its name under other sections still does, unless the name is a new one.
    old_keys = batch.dishes.set_index("dish_id")["name_key"]
    keys = {
        dish_id: old_keys[dish_id] if old_keys[dish_id].startswith(f"{name_key(name)}/") else name_key(name)
        for dish_id, name in dishes.items()
    }
    for frame, column in ((batch.dishes, "name"), (batch.photos, "dish_name")):
        frame[column] = frame["dish_id"].map(dishes).astype("str").fillna(frame[column])
        frame["name_key"] = frame["dish_id"].map(keys).astype("str").fillna(frame["name_key"])


def merge_restaurants(batch: Batch, into: Mapping[str, str]) -> None:
    into = _followed(into)
    restaurants = batch.restaurants.set_index("restaurant_id")
    known_as = restaurants["known_as"].to_dict()
    for merged, target in sorted(into.items()):
        known_as[target] = join_ids([*split_ids(known_as[target]), merged, *split_ids(known_as[merged])])
    batch.restaurants["known_as"] = batch.restaurants["restaurant_id"].map(known_as).astype("str")
    menus = batch.menus
    is_joined = menus["restaurant_id"].isin([*into, *into.values()])
    ordered = menus[is_joined].assign(is_new=menus["restaurant_id"][is_joined].isin(list(into)))
    for frame in (batch.dishes, batch.photos, menus):
        frame["restaurant_id"] = mapped(frame["restaurant_id"], into)
    ordered = ordered.sort_values(["is_new", "restaurant_id", "position"]).index
    owners = menus.loc[ordered, ["restaurant_id", "name"]].to_numpy()
    menus.loc[ordered, "menu_id"] = [make_id("menu", *pair) for pair in owners]
    menus.loc[ordered, "position"] = menus.loc[ordered].groupby("menu_id").cumcount()
    gone = batch.restaurants["restaurant_id"][batch.restaurants["restaurant_id"].isin(list(into))]
    names = restaurants["name"].fillna("")
    batch.reject("restaurants", {i: Rejection(Reason.MERGED, names[into[key]]) for i, key in gone.items()})


def merge_dishes(batch: Batch, into: Mapping[str, str], newcomers: set[str]) -> None:
    """Those listed, and the `newcomers` that a rename or a merge has put beside a dish of their name."""
    dishes = batch.dishes[~batch.dishes["dish_id"].isin(list(into))]
    dishes = dishes.assign(is_new=dishes["dish_id"].isin(list(newcomers))).sort_values(["is_new", "dish_id"])
    first = dishes.groupby(["restaurant_id", "name_key"])["dish_id"].transform("first")
    joining = dishes["is_new"] & (first != dishes["dish_id"])
    into = _followed({**dict(zip(dishes["dish_id"][joining], first[joining], strict=True)), **into})
    batch.merge_dishes(into, Reason.MERGED)
    entries = batch.menus[batch.menus["dish_id"].isin(list(into.values()))].sort_values("position")
    repeated = entries.duplicated(["menu_id", "section", "dish_id", "price"])
    batch.reject_where("menus", pd.Series(repeated), Reason.MERGED)


def _followed(into: Mapping[str, str]) -> dict[str, str]:
    """Where each ends up, when its target is merged too."""
    ends = {}
    for start in into:
        path = [start]
        while into.get(path[-1], path[-1]) != path[-1]:
            if into[path[-1]] in path:
                raise UserError(
                    f"overrides.csv merges {' into '.join(path)} and back; remove one of the rows"
                )
            path.append(into[path[-1]])
        if len(path) > 1:
            ends[start] = path[-1]
    return ends
