"""`curate diff`: what was added, removed and moved from one release to another."""

from collections.abc import Iterator

import pandas as pd

from curation.release_reader import Release

EXAMPLES = 5
# A record's id, and each place where it is: the place's id, and its name.
Places = dict[str, dict[str, str]]


def describe_difference(old: Release, new: Release) -> str:
    sections = {
        "Restaurants": _changes(
            _restaurant_names(old),
            _restaurant_names(new),
            {"splits": (_restaurant_splits(old), _restaurant_splits(new))},
        ),
        "Dishes": _changes(
            _dish_names(old),
            _dish_names(new),
            {"splits": (_splits(old.dishes, "dish_id"), _splits(new.dishes, "dish_id"))},
        ),
        "Photos": _changes(
            _photo_names(old),
            _photo_names(new),
            {
                "splits": (_splits(old.photos, "photo_id"), _splits(new.photos, "photo_id")),
                "dishes": (_photo_dishes(old), _photo_dishes(new)),
            },
        ),
    }
    lines = [f"Version {old.manifest['version']} -> {new.manifest['version']}"]
    for title, (totals, *changes) in sections.items():
        lines += [f"{title}: {totals}", *(changes or ["  none added, removed or moved"])]
    # Scraped names must not drive the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _changes(old: dict[str, str], new: dict[str, str], moves: dict[str, tuple[Places, Places]]) -> list[str]:
    lines = [f"{len(old):,} -> {len(new):,}"]
    lines += _listing("added", [new[key] for key in new.keys() - old.keys()])
    lines += _listing("removed", [old[key] for key in old.keys() - new.keys()])
    for between, (before, after) in moves.items():
        pairs = ((new[key], before.get(key, {}), after.get(key, {})) for key in old.keys() & new.keys())
        moved = [f"{name}: {_joined(was)} -> {_joined(now)}" for name, was, now in pairs if {*was} != {*now}]
        lines += _listing(f"moved between {between}", moved)
    return lines


def _listing(change: str, names: list[str]) -> Iterator[str]:
    if names:
        yield f"  {len(names):,} {change}"
        yield from (f"    {name}" for name in sorted(names)[:EXAMPLES])
    if len(names) > EXAMPLES:
        yield f"    and {len(names) - EXAMPLES:,} more"


def _joined(places: dict[str, str]) -> str:
    return " and ".join(sorted(places.values())) or "no split"


def _restaurant_names(release: Release) -> dict[str, str]:
    ids = release.restaurants["restaurant_id"]
    return dict(zip(ids, release.restaurants["name"].fillna(ids), strict=True))


def _dish_names(release: Release) -> dict[str, str]:
    restaurants = _restaurant_names(release)
    rows = release.dishes[["dish_id", "name", "restaurant_id"]].to_numpy()
    return {dish: f"{name} at {restaurants.get(restaurant, restaurant)}" for dish, name, restaurant in rows}


def _photo_names(release: Release) -> dict[str, str]:
    return {key: f"{key[:12]} ({name})" for key, name in release.photos[["photo_id", "dish_name"]].to_numpy()}


def _places(ids: pd.Series, places: pd.Series, names: pd.Series) -> Places:
    found: Places = {}
    for key, place, name in zip(ids.tolist(), places.tolist(), names.tolist(), strict=True):
        found.setdefault(key, {})[place] = name
    return found


def _splits(rows: pd.DataFrame, key: str) -> Places:
    rows = rows.dropna(subset=[key, "split"])
    return _places(rows[key], rows["split"], rows["split"])


def _restaurant_splits(release: Release) -> Places:
    """Only a split by restaurant puts a restaurant somewhere."""
    return _splits(release.dishes, "restaurant_id") if release.manifest["split_by"] == "restaurant" else {}


def _photo_dishes(release: Release) -> Places:
    """A web photo has no dish, and is filed under a name."""
    photos = release.photos
    names = photos["dish_id"].map(_dish_names(release)).astype("str").fillna(photos["dish_name"])
    return _places(photos["photo_id"], photos["dish_id"].fillna(photos["name_key"]), names)
