"""Keep the best copy of each picture in a dish, and settle pictures that are under several dishes."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import NamedTuple

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from crawler.names import are_variants
from curation.batch import Batch
from curation.duplicates.matching import find_pictures
from curation.duplicates.pictures import Pictures
from curation.reasons import Reason, Rejection
from curation.takedowns import taken_down_photos

# Under this many different names, a picture is a stand-in and not a filing mistake.
PLACEHOLDER_NAMES = 5
# Of the smaller dish's pictures. One misfiled photo among fifty does not make "naan" into "butter naan".
MERGE_SHARE = 0.1


class Label(NamedTuple):
    """Where a photo is filed. A web photo has a name only."""

    restaurant_id: str
    dish_id: str
    dish_name: str
    name_key: str


def run(batch: Batch) -> None:
    taken = taken_down_photos()
    unfiled = pd.DataFrame({"photo_id": sorted(taken), "name_key": ""}, dtype="str")
    pictures = find_pictures(pd.concat([batch.photos[["photo_id", "dish_id", "name_key"]], unfiled]))
    groups = [pictures.group(photo) for photo in taken]
    batch.reject_where("photos", batch.photos["photo_id"].map(pictures.group).isin(groups), Reason.TAKEDOWN)
    resolve(batch, pictures)


def resolve(batch: Batch, pictures: Pictures) -> None:
    batch.photos["picture_group"] = batch.photos["photo_id"].map(pictures.group).astype("str")
    _reject_placeholders(batch, pictures)
    _merge_variants(batch)
    _reject_ambiguous(batch, pictures)
    _keep_best_copies(batch, pictures)


def _repeated(photos: pd.DataFrame) -> pd.DataFrame:
    """The rows whose picture occurs more than once; all the others have nothing to settle."""
    return photos[photos.duplicated("picture_group", keep=False)].fillna({"restaurant_id": "", "dish_id": ""})


def _labels(photos: pd.DataFrame) -> list[Label]:
    return [Label(*row) for row in photos[list(Label._fields)].itertuples(index=False)]


def _labels_of_copies(photos: pd.DataFrame, pictures: Pictures) -> dict[str, set[Label]]:
    """For each photo, where it and its direct copies are filed."""
    own = defaultdict(set)
    for photo_id, label in zip(photos["photo_id"], _labels(photos), strict=True):
        own[photo_id].add(label)
    return {photo: set().union(*(own.get(copy, ()) for copy in pictures.copies(photo))) for photo in own}


def _reject_placeholders(batch: Batch, pictures: Pictures) -> None:
    photos = _repeated(batch.photos)
    labels = _labels_of_copies(photos, pictures)
    # Searches for similar names return the same web photos, so those are not counted.
    names = {
        photo: len({label.name_key for label in found if label.dish_id}) for photo, found in labels.items()
    }
    # Not every two copies of a much-repeated picture are compared, but each is compared with the best.
    names = {photo: max(names.get(copy, 0) for copy in pictures.copies(photo)) for photo in names}
    rejections = {
        index: Rejection(Reason.PLACEHOLDER, f"under {names[photo]} names")
        for index, photo in photos["photo_id"].items()
        if names[photo] >= PLACEHOLDER_NAMES
    }
    batch.reject("photos", rejections)


def _merge_variants(batch: Batch) -> None:
    photos = _repeated(batch.photos)
    together = defaultdict(set)
    for group, label in zip(photos["picture_group"], _labels(photos), strict=True):
        if label.dish_id and label.dish_id not in batch.keep:
            together[group, label.restaurant_id].add(label)
    shared = Counter(pair for labels in together.values() for pair in combinations(sorted(labels), 2))
    sizes = batch.photos.groupby("dish_id")["picture_group"].nunique()
    dishes = DisjointSet({label for pair in shared for label in pair})
    for (first, second), count in shared.items():
        smaller = min(sizes[first.dish_id], sizes[second.dish_id])
        if count >= MERGE_SHARE * smaller and are_variants(first.dish_name, second.dish_name):
            dishes.merge(first, second)
    into: dict[str, str] = {}
    for variants in dishes.subsets():
        plainest = min(variants, key=lambda label: (len(label.name_key), label))
        into |= {label.dish_id: plainest.dish_id for label in variants}
    batch.merge_dishes(into, Reason.VARIANT)


def _reject_ambiguous(batch: Batch, pictures: Pictures) -> None:
    photos = _repeated(batch.photos)
    labels = _labels_of_copies(photos, pictures)
    # Each distinct case is judged once, so a chain's photo in a thousand branches stays cheap.
    verdicts: dict[tuple[str, str, bool], Rejection | None] = {}
    rejections = {}
    for index, photo, label in zip(photos.index, photos["photo_id"], _labels(photos), strict=True):
        case = (photo, label.name_key, bool(label.dish_id))
        if case not in verdicts:
            verdicts[case] = _judge_labels(label, labels[photo])
        if verdict := verdicts[case]:
            rejections[index] = verdict
    batch.reject("photos", rejections)


def _judge_labels(label: Label, labels: set[Label]) -> Rejection | None:
    # A web photo's weak label does not count against a restaurant's own.
    others = [other for other in labels if other.dish_id or not label.dish_id]
    rivals = {o.dish_name for o in others if o.name_key != label.name_key}
    # Variants that were not merged are different dishes of one restaurant, and only one can be right.
    neighbours = Counter(other.restaurant_id for other in others if other.dish_id)
    if max(neighbours.values(), default=0) > 1 or not all(
        are_variants(label.dish_name, name) for name in rivals
    ):
        return Rejection(Reason.AMBIGUOUS, "also under " + ", ".join(sorted(rivals)[:5]))
    return None


def _keep_best_copies(batch: Batch, pictures: Pictures) -> None:
    photos = _repeated(batch.photos)
    photos = photos.assign(
        quality=[pictures.quality.get(photo, 0) for photo in photos["photo_id"]]
    ).sort_values(["quality", "photo_id", "license", "source", "crawl"], ascending=[False, *[True] * 4])
    seen: defaultdict[Label, set[str]] = defaultdict(set)
    kept: defaultdict[Label, dict[str, int]] = defaultdict(dict)
    rejections = {}
    for index, photo, label in zip(photos.index, photos["photo_id"], _labels(photos), strict=True):
        label = label._replace(dish_name="")
        better = pictures.copies(photo) & kept[label].keys()
        if photo in seen[label]:
            rejections[index] = Rejection(Reason.EXACT_DUPLICATE, photo)
        elif better:
            rejections[index] = Rejection(Reason.DUPLICATE, min(better, key=kept[label].__getitem__))
        else:
            kept[label][photo] = len(kept[label])
        seen[label].add(photo)
    batch.reject("photos", rejections)
