"""Keep the best copy of each picture in a dish, and settle pictures that are under several dishes.

Within a dish, any match is a copy. Between dishes only the same whole picture counts: `picture_id`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from crawler.names import are_variants, name_key
from curation.decisions.pictures import DecidedPictures
from curation.duplicates.matching import find_pictures
from curation.duplicates.pictures import Pictures
from curation.duplicates.untagged import resolve_untagged, with_untagged_pictures
from curation.reasons import Reason, Rejection
from curation.splitting.given import given_to_groups, reject_crossing_copies
from curation.stages.batch import Batch
from menuset.tables import are_repeated, in_pieces, numbered

# Under this many different names, a picture is a stand-in and not a filing mistake.
PLACEHOLDER_NAMES = 5
# Variants merge on this many shared pictures, if they are this share of the smaller dish's. One stock photo
# does not make "Veggie Burger" into "Burger", nor do two misfiled ones among ten.
MERGE_PICTURES, MERGE_SHARE = 2, 1 / 3


class Label(NamedTuple):
    """Where a photo is filed. A web photo has a name only."""

    restaurant_id: str
    dish_id: str
    dish_name: str
    name_key: str


def run(batch: Batch) -> None:
    with batch.without_untagged():
        decided = DecidedPictures(batch)
        pictures, all_pictures = _search(batch, decided)
        gone = decided.take_down(all_pictures, _would_merge)
        decided.settle_labels(pictures)
        batch.notes["groups"] = decided.groups(pictures)
        resolve(batch, pictures)
    batch.reject_where("photos", batch.photos["photo_id"].isin(list(gone)), Reason.TAKEDOWN)
    resolve_untagged(batch, all_pictures)
    decided.note_matched_groups(all_pictures)
    batch.photos["phash"] = all_pictures.hashes.of(batch.photos["photo_id"])


def _search(batch: Batch, decided: DecidedPictures) -> tuple[Pictures, Pictures]:
    """The matches among the tagged photos, and among all."""
    unfiled = pd.DataFrame({"photo_id": sorted(decided.absent), "name_key": ""}, dtype="str")
    compared = pd.concat([batch.photos[["photo_id", "restaurant_id", "dish_id", "name_key"]], unfiled])
    taken = decided.taken & decided.absent
    pictures = find_pictures(batch.workspace, compared, taken)
    return pictures, with_untagged_pictures(batch, compared, pictures, taken)


def resolve(batch: Batch, pictures: Pictures) -> None:
    batch.photos["picture_group"] = _of_each(batch.photos["photo_id"], pictures.group)
    batch.photos["picture_id"] = _of_each(batch.photos["photo_id"], pictures.picture)
    given = given_to_groups(batch.photos)
    _reject_placeholders(batch)
    _merge_variants(batch)
    _reject_ambiguous(batch)
    reject_crossing_copies(batch, given)
    _keep_best_copies(batch, pictures)


def _of_each(photo_ids: pd.Series, function: Callable[[str], str | None]) -> pd.Series:
    pieces = [piece.map(function).astype("str") for piece in in_pieces(photo_ids)]
    return pd.concat([photo_ids.iloc[:0], *pieces])


def _repeated(photos: pd.DataFrame, column: str) -> pd.DataFrame:
    """The rows whose value occurs more than once; all the others have nothing to settle."""
    return photos[are_repeated(photos[column])].fillna({"restaurant_id": "", "dish_id": ""})


def _pictures_by_dish(photos: pd.DataFrame) -> pd.Series:
    return numbered(photos["picture_id"]).groupby(photos["dish_id"]).nunique()


def _labels(photos: pd.DataFrame) -> list[Label]:
    return [Label(*row) for row in photos[list(Label._fields)].itertuples(index=False)]


def _reject_placeholders(batch: Batch) -> None:
    photos = _repeated(batch.photos, "picture_id")
    # Searches for similar names return the same web photos, so those are not counted.
    names = (
        photos["name_key"].where(photos["dish_id"] != "").groupby(photos["picture_id"]).transform("nunique")
    )
    found = names[names >= PLACEHOLDER_NAMES].to_dict()
    batch.reject("photos", {i: Rejection(Reason.PLACEHOLDER, f"under {n} names") for i, n in found.items()})


def _merge_variants(batch: Batch) -> None:
    photos = _repeated(batch.photos, "picture_id")
    photos = photos[photos["decision"] != "move"]
    kept = set(batch.dishes["dish_id"][batch.dishes["decision"] == "keep"])
    together = defaultdict(set)
    for picture, label in zip(photos["picture_id"], _labels(photos), strict=True):
        if label.dish_id and label.dish_id not in kept:
            together[picture, label.restaurant_id].add(label)
    shared = Counter(
        pair
        for labels in together.values()
        if len(labels) > 1
        for pair in combinations(sorted(labels, key=_plainness), 2)
    )
    sizes = _pictures_by_dish(batch.photos)
    # The user's own id says that a dish is no other.
    identified = set(batch.dishes["dish_id"][batch.dishes["own_id"].notna()])
    into: dict[str, str] = {}
    for plain, variant in sorted(shared, key=lambda pair: (_plainness(pair[0]), pair[1])):
        smaller = min(sizes[plain.dish_id], sizes[variant.dish_id])
        if (
            plain.dish_id not in into
            and variant.dish_id not in identified
            and _would_merge(plain.dish_name, variant.dish_name, shared[plain, variant], smaller)
        ):
            into.setdefault(variant.dish_id, plain.dish_id)
    batch.merge_dishes(into, Reason.VARIANT)


def _would_merge(plain: str, variant: str, shared: int, smaller: int) -> bool:
    plain_key, variant_key = name_key(plain), name_key(variant)
    return (
        shared >= max(MERGE_PICTURES, MERGE_SHARE * smaller)
        and len(plain_key) <= len(variant_key)
        # Two dishes of one name were kept apart for a reason, such as their sections.
        and plain_key != variant_key
        and are_variants(plain, variant)
    )


def _plainness(label: Label) -> tuple[int, Label]:
    return len(name_key(label.dish_name)), label


def _reject_ambiguous(batch: Batch) -> None:
    photos = _repeated(batch.photos, "picture_id")
    rows = list(zip(photos.index, photos["picture_id"], _labels(photos), strict=True))
    labels = defaultdict(set)
    for _, picture, label in rows:
        labels[picture].add(label)
    sizes = _pictures_by_dish(batch.photos)
    with_one_picture = set(sizes.index[sizes == 1])
    contested = {picture for picture, found in labels.items() if _is_contested(found, with_one_picture)}
    # Each distinct case is judged once, so a chain's photo in a thousand branches stays cheap.
    by_case: dict[tuple[str, str, bool], Rejection | None] = {}
    rejections = {}
    for index, picture, label in rows:
        case = (picture, label.dish_name, bool(label.dish_id))
        if case not in by_case:
            by_case[case] = _judge_labels(label, labels[picture], picture in contested)
        if rejection := by_case[case]:
            rejections[index] = rejection
    batch.reject("photos", rejections)


def _is_contested(labels: set[Label], with_one_picture: set[str]) -> bool:
    """Whether one menu has a picture under several names, and only one of them can be right.

    A menu may show a dish and its variant by one photo. Where each has others, that one was misfiled.
    """
    menus = defaultdict(list)
    for label in labels:
        if label.dish_id:
            menus[label.restaurant_id].append(label)
    for dishes in menus.values():
        names = {dish.dish_name.casefold() for dish in dishes}
        # What follows "#" is the user's own id, which does not say that the food differs. A section does.
        if (
            len(names) == 1
            and len({dish.name_key.partition("#")[0] for dish in dishes if "/" in dish.name_key}) > 1
        ):
            return True
        is_needed = any(dish.dish_id in with_one_picture for dish in dishes)
        if len(names) > 1 and not (is_needed and all(are_variants(*two) for two in combinations(names, 2))):
            return True
    return False


def _judge_labels(label: Label, labels: set[Label], is_contested: bool) -> Rejection | None:
    # A web photo's weak label does not count against a restaurant's own.
    rivals = {other.dish_name for other in labels if other.dish_id or not label.dish_id} - {label.dish_name}
    key = name_key(label.dish_name)
    if is_contested or not all(
        name_key(name) == key or are_variants(label.dish_name, name) for name in rivals
    ):
        return Rejection(
            Reason.AMBIGUOUS, "also under " + (", ".join(sorted(rivals)[:5]) or "another section")
        )
    return None


def _keep_best_copies(batch: Batch, pictures: Pictures) -> None:
    photos = _repeated(batch.photos, "picture_group")
    photos = photos.assign(
        quality=[pictures.quality.get(photo, 0) for photo in photos["photo_id"]]
    ).sort_values(["quality", "photo_id", "license", "source", "crawl"], ascending=[False, *[True] * 4])
    seen: defaultdict[Label, set[str]] = defaultdict(set)
    kept: defaultdict[Label, dict[str, int]] = defaultdict(dict)
    kept_pictures: dict[tuple[Label, str], str] = {}
    rejections = {}
    for index, photo, label in zip(photos.index, photos["photo_id"], _labels(photos), strict=True):
        label = label._replace(dish_name="")
        same = kept_pictures.get((label, pictures.picture(photo)))
        better = [same] if same else pictures.matches(photo).keys() & kept[label].keys()
        if photo in seen[label]:
            rejections[index] = Rejection(Reason.EXACT_DUPLICATE, photo)
        elif better:
            rejections[index] = Rejection(Reason.DUPLICATE, min(better, key=kept[label].__getitem__))
        else:
            kept[label][photo] = len(kept[label])
            kept_pictures[label, pictures.picture(photo)] = photo
        seen[label].add(photo)
    batch.reject("photos", rejections)
