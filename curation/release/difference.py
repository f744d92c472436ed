"""`curate diff`: what was added, removed, moved and repriced from one release to another."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import pandas as pd

from curation.decisions.catalog import split_ids
from curation.release.reader import Release
from curation.schemas import FEW_PHOTOS, UNTAGGED
from curation.stages.batch import mapped

EXAMPLES = 5
# A record's id, and each place where it is: the place's id, and its name.
Locations = dict[str, dict[str, str]]
# The new release's id for each record of the old one that has another there.
Successors = Mapping[str, str]


def describe_difference(old: Release, new: Release) -> str:
    restaurants = _successors(old.restaurants, new.restaurants, "restaurant_id")
    dishes = _successors(old.dishes, new.dishes, "dish_id")
    with_few = all(FEW_PHOTOS in release.manifest for release in (old, new))  # Format 1 has no such splits.

    def splits(key: str) -> tuple[Locations, Locations]:
        return _splits(old, key, with_few), _splits(new, key, with_few)

    sections = {
        "Restaurants": _changes(
            _restaurant_names(old), _restaurant_names(new), restaurants, {"splits": splits("restaurant_id")}
        ),
        "Dishes": [
            *_changes(_dish_names(old), _dish_names(new), dishes, {"splits": splits("dish_id")}),
            *_listing("changed in price", _price_changes(old, new, dishes)),
        ],
        "Photos": _changes(
            _photo_names(old),
            _photo_names(new),
            {},
            {"splits": splits("photo_id"), "dishes": (_photo_dishes(old, dishes), _photo_dishes(new, {}))},
        ),
    }
    lines = [f"Version {old.manifest['version']} -> {new.manifest['version']}"]
    for title, (totals, *changes) in sections.items():
        lines += [f"{title}: {totals}", *(changes or ["  none added, removed or moved"])]
    # Scraped names must not drive the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _successors(old: pd.DataFrame, new: pd.DataFrame, key: str) -> Successors:
    """By `known_as` on either side. A record that became several has none."""
    kept = set(old[key].tolist()) & set(new[key].tolist())
    bearers = defaultdict(set)
    for new_id, known_as in new[[key, "known_as"]].to_numpy():
        for each in (new_id, *split_ids(known_as)):
            bearers[each].add(new_id)
    successors = {}
    for old_id, known_as in old[[key, "known_as"]].to_numpy():
        if old_id not in kept:
            # Two of one name can share a former id, so that alone makes no successor of an old one.
            found = bearers.get(old_id) or {i for each in split_ids(known_as) for i in bearers[each]} - kept
            if len(found) == 1:
                (successors[old_id],) = found
    return successors


def _changes(
    old: dict[str, str],
    new: dict[str, str],
    successors: Successors,
    moves: dict[str, tuple[Locations, Locations]],
) -> list[str]:
    pairs = {key: now for key in old if (now := successors.get(key, key)) in new}
    lines = [f"{len(old):,} -> {len(new):,}"]
    lines += _listing("added", [new[key] for key in new.keys() - pairs.values()])
    lines += _listing("removed", [old[key] for key in old.keys() - pairs.keys()])
    lines += _listing("merged or given another id", [f"{old[a]} -> {new[b]}" for a, b in successors.items()])
    for between, (before, after) in moves.items():
        places = ((new[b], before.get(a, {}), after.get(b, {})) for a, b in pairs.items())
        moved = [f"{name}: {_joined(was)} -> {_joined(now)}" for name, was, now in places if {*was} != {*now}]
        lines += _listing(f"moved between {between}", moved)
    return lines


def _price_changes(old: Release, new: Release, successors: Successors) -> list[str]:
    before, after, names = _prices(old, successors), _prices(new, {}), _dish_names(new)
    changes = []
    for dish in before.keys() & after.keys():
        was, now = before[dish], after[dish]
        # A menu that only has another name changes no price.
        if {price for _, price in was} != {price for _, price in now} or (
            was != now and {menu for menu, _ in was} == {menu for menu, _ in now}
        ):
            changes.append(f"{names[dish]}: {_price_list(was)} -> {_price_list(now)}")
    return changes


def _prices(release: Release, successors: Successors) -> dict[str, set[tuple[str, str]]]:
    """Each dish's menus, with its price on each."""
    prices = defaultdict(set)
    for dish, menu, price, currency in release.menus[["dish_id", "name", "price", "currency"]].to_numpy():
        unit = f" {currency}" if isinstance(currency, str) else ""
        prices[successors.get(dish, dish)].add(
            (str(menu), "no price" if pd.isna(price) else f"{price:.12g}{unit}")
        )
    return prices


def _price_list(prices: set[tuple[str, str]]) -> str:
    return ", ".join(f"{price} ({menu})" if len(prices) > 1 else price for menu, price in sorted(prices))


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
    rows = release.all_photos[["photo_id", "dish_name"]].fillna(UNTAGGED)
    return {key: f"{key[:12]} ({name})" for key, name in rows.to_numpy()}


def _places(ids: pd.Series, places: pd.Series, names: pd.Series) -> Locations:
    found: Locations = {}
    for key, place, name in zip(ids.tolist(), places.tolist(), names.tolist(), strict=True):
        found.setdefault(key, {})[place] = name
    return found


def _splits(release: Release, key: str, with_few_photos: bool) -> Locations:
    """Only a split by restaurant puts a restaurant somewhere."""
    if key == "restaurant_id" and release.manifest["split_by"] != "restaurant":
        return {}
    photos = release.all_photos if key == "photo_id" else release.photos
    rows = (photos if key == "photo_id" else release.dishes)[[key, "split"]]
    if with_few_photos:
        few = photos[[key]].assign(split=f"{FEW_PHOTOS} " + photos["few_photos_split"])
        rows = pd.concat([rows[few["split"].isna()] if key == "photo_id" else rows, few])
    rows = rows.dropna()
    return _places(rows[key], rows["split"], rows["split"])


def _photo_dishes(release: Release, successors: Successors) -> Locations:
    """A web photo has no dish, and is filed under a name."""
    photos = release.all_photos.fillna({"dish_name": UNTAGGED, "name_key": UNTAGGED})
    names = photos["dish_id"].map(_dish_names(release)).astype("str").fillna(photos["dish_name"])
    dishes = mapped(photos["dish_id"], successors).fillna(photos["name_key"])
    return _places(photos["photo_id"], dishes, names)
