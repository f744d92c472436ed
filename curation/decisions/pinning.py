"""Finding the photos and dishes that the pins hold, and giving each its `pin`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import compress

import pandas as pd

from curation.decisions.catalog import DISH, RESTAURANT, split_ids
from curation.decisions.memory import Memory
from curation.decisions.pins import are_on_photos, pinned_splits, read_pins
from curation.decisions.published import published_pieces
from curation.decisions.resolver import AmbiguousIdError, Found, Resolver
from curation.reasons import Reason, Rejection
from curation.splitting.units import PRECEDENCE, first_split, first_splits
from curation.stages.batch import Batch
from menuset.console import say
from menuset.tables import numbered

# What a pin may name besides a photo, the likelier first. Where photos are divided, a dish has no one split.
PINNED_KINDS = {"dish": (DISH,), "restaurant": (RESTAURANT, DISH), "photo": (), "origin": ()}


def apply_pins(batch: Batch, split_by: str, is_pooled: bool = False) -> None:
    """Before pooling, and again after. No output holds the pins, so that publishing outdates no release."""
    pins = read_pins(batch.workspace)
    others = pins[~are_on_photos(pins)].to_dict()
    claims, covered = _claims(batch, others, PINNED_KINDS[split_by], is_first_reading=not is_pooled)
    _pin_pictures(batch, pd.concat([pins, pd.Series(covered, pd.Index(covered, dtype="str"), dtype="str")]))
    del pins
    photos, owner = batch.photos, "pool_id" if is_pooled else "dish_id"
    owners = dict(zip(batch.dishes["dish_id"].tolist(), batch.dishes[owner].tolist(), strict=True))
    sizes, pinned = photos[owner].value_counts().to_dict(), photos.groupby(owner)["pin"].count().to_dict()
    held = set(map(tuple, photos[[owner, "pin"]].dropna().drop_duplicates().to_numpy()))
    standing = {}
    for dish_id, splits in claims.items():
        # An id can pass to another dish, so it gives way to what most of that dish's pictures say.
        key = owners[dish_id]
        is_open = 2 * pinned.get(key, 0) < sizes.get(key, 1)
        if upheld := [split for split in splits if is_open or (key, split) in held]:
            standing[dish_id] = first_split(upheld)
    batch.dishes["pin"] = batch.dishes["dish_id"].map(standing).astype("str")


def pinned_parts(batch: Batch, of_photos: pd.Series, of_dishes: pd.Series | None) -> dict[str, str]:
    """The split of each group of rows that has pins: by its dishes', or else by most of its pictures'."""
    pins = batch.photos["pin"].dropna()
    of_photos = of_photos[pins.index]
    votes = pins.groupby([of_photos, pins]).transform("size")
    is_usual = 2 * votes >= votes.groupby(of_photos).transform("max")
    found = first_splits(pins[is_usual], of_photos[is_usual]).to_dict()
    return found if of_dishes is None else found | first_splits(batch.dishes["pin"], of_dishes).to_dict()


def _claims(
    batch: Batch, pins: Mapping[str, str], kinds: tuple[str, ...], is_first_reading: bool
) -> tuple[dict[str, set[str]], dict[str, str]]:
    """The splits that pins give each dish, and the pictures that were released under those pins."""
    claims: defaultdict[str, set[str]] = defaultdict(set)
    if not pins:
        return claims, {}
    memory = Memory.read(batch.workspace)
    # These stages do not hold the photos' sources, and no dish or restaurant is found by one.
    tables = batch.tables | {"photos": batch.photos.assign(source="")}
    resolver, dishes_of = Resolver(batch.workspace, tables, memory), _dishes_by_id(batch, kinds)
    # What `publish` pinned has pins on its pictures too, and needs no tracing.
    pieces = published_pieces(batch.workspace, ["dish_id", "restaurant_id"])
    recorded = {key for piece in pieces for ids in piece.columns for key in ids.unique().to_pylist()}
    covered: dict[str, str] = {}
    unused = 0
    for name, split in pins.items():
        found = None if name in recorded else _traced(resolver, name, split, kinds)
        keys = [(found.kind, key) for key in found.ids] if found else [(kind, name) for kind in kinds]
        named = [dishes_of[key] for key in keys if key in dishes_of]
        for dish_id in (each for dishes in (named if found else named[:1]) for each in dishes):
            claims[dish_id].add(split)
        for picture in found.binding.pictures if found else ():
            covered[picture] = first_split([split, covered.get(picture, split)])
        unused += not (named or found or name in recorded)
    if unused and is_first_reading:
        say(f"splits.csv: {unused:,} pins name nothing that this kind of split divides.")
    if kinds and is_first_reading:
        stale = [key for key in memory.bindings if key.startswith("pin ") and key not in resolver.used]
        for key in stale:
            del memory.bindings[key]
        memory.write(batch.workspace)
    return claims, covered


def _traced(resolver: Resolver, name: str, split: str, kinds: tuple[str, ...]) -> Found | None:
    key = f"pin {name} to {split}"
    is_new = key not in resolver.memory.bindings
    for kind in kinds:
        try:
            found = resolver.resolve(key, name, [kind])
        except AmbiguousIdError:
            return None
        if found:
            if is_new:
                found.binding.pictures = resolver.released_in(split, kind, name)
            return found
    return None


def _dishes_by_id(batch: Batch, kinds: tuple[str, ...]) -> dict[tuple[str, str], list[str]]:
    """By kind and id, former ids too."""
    found: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    menus = batch.dishes.groupby("restaurant_id")["dish_id"].agg(list) if RESTAURANT in kinds else {}
    for kind, table in ((DISH, batch.dishes), (RESTAURANT, batch.restaurants)):
        for record_id, name in _names(table, kind) if kind in kinds else ():
            found[kind, name] += [record_id] if kind == DISH else menus.get(record_id, [])
    return dict(found)


def _names(table: pd.DataFrame, kind: str) -> Iterator[tuple[str, str]]:
    rows = table[[f"{kind}_id", "known_as"]].to_numpy()
    current = {record_id for record_id, _ in rows}
    for record_id, known_as in rows:
        yield record_id, record_id
        yield from ((record_id, former) for former in split_ids(known_as) if former not in current)


def _pin_pictures(batch: Batch, pins: pd.Series) -> None:
    """A pin holds for every copy. Where copies have different pins, only those in the first split stay."""
    photos = batch.photos[["photo_id", "picture_group"]]
    if pins.empty:
        batch.photos["pin"] = pd.Series(None, photos.index, dtype="str")
        return
    noted = pd.DataFrame(batch.notes.get("groups", []), columns=photos.columns, dtype="str")
    members = pd.concat([photos, noted])
    pinned, groups = pinned_splits(members["photo_id"], pins), numbered(members["picture_group"])
    own, own_groups = pinned.iloc[: len(photos)], groups.iloc[: len(photos)]
    claims = pd.DataFrame({split: own_groups.isin(groups[pinned == split]) for split in PRECEDENCE})
    first = pd.Series(None, photos.index, dtype="str")
    for split in reversed(PRECEDENCE):
        first = first.mask(claims[split], split)
    batch.photos["pin"] = first
    leaving = claims[(claims.sum(axis=1) > 1) & (own != first)]
    torn = (compress(PRECEDENCE, row) for row in leaving.to_numpy())
    batch.reject(
        "photos",
        {
            i: Rejection(Reason.SPLIT_CONFLICT, f"its copies are pinned to {' and '.join(sorted(splits))}")
            for i, splits in zip(leaving.index, torn, strict=True)
        },
    )
    mention_conflicts(batch)


def mention_conflicts(batch: Batch) -> None:
    if withheld := batch.count("photos", Reason.SPLIT_CONFLICT):
        say(
            f"splits.csv: {withheld:,} pinned photos are now one dish or one picture with another "
            "split's. They are left out, as `split_conflict`, so that none changes its split."
        )
