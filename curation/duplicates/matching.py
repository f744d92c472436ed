"""Which different files show the same picture."""

from collections import defaultdict

import numpy as np
import pandas as pd

from curation.duplicates.candidates import candidate_pairs
from curation.duplicates.features import Features
from curation.duplicates.namesakes import pairs_within
from curation.duplicates.pictures import Pictures
from curation.duplicates.quality import qualities
from curation.duplicates.verdicts import Pair, confirmed

# How many of a group's best copies are compared with all the rest.
ROUNDS = 4
# What lettering leaves of a copy's quality.
LETTERED = 0.6


def find_pictures(photos: pd.DataFrame) -> Pictures:
    if photos.empty:
        return Pictures(())
    features = Features(photos["photo_id"])
    matches = confirmed(_candidates(photos, features), features)
    quality = qualities({photo for pair in matches for photo in pair})
    for photo in {pair[side] for pair, side in matches.items() if side is not None}:
        quality[photo] *= LETTERED
    groups = _groups(photos, Pictures(matches, quality))
    # Candidates link a much-copied picture only as a chain, but a copy is dropped only for one it matches.
    for _ in range(ROUNDS):
        asked = {_pair(best, other) for best, *others in groups for other in others}
        matches |= confirmed(asked - matches.keys(), features)
        left = ([other for other in others if _pair(best, other) not in matches] for best, *others in groups)
        groups = [group for group in left if len(group) > 1]
    return Pictures(matches, quality)


def _candidates(photos: pd.DataFrame, features: Features) -> set[Pair]:
    # In the order of their ids, as the features are.
    named = photos.sort_values(["photo_id", "name_key"]).drop_duplicates("photo_id")
    groups = map(np.asarray, named.groupby("name_key", dropna=False).indices.values())
    pairs = np.concatenate(
        [candidate_pairs(features.hashes, features.codes), *pairs_within(groups, features)]
    )
    return {(features.ids[first], features.ids[second]) for first, second in pairs.tolist()}


def _groups(photos: pd.DataFrame, pictures: Pictures) -> list[list[str]]:
    """Each picture's copies, and those of them in each dish, the best first."""
    groups = defaultdict(set)
    for photo, dish in zip(photos["photo_id"], photos["dish_id"].fillna(photos["name_key"]), strict=True):
        if photo in pictures.quality:
            groups[pictures.group(photo), None].add(photo)
            groups[pictures.group(photo), dish].add(photo)
    return [sorted(group, key=lambda photo: (-pictures.quality[photo], photo)) for group in groups.values()]


def _pair(first: str, second: str) -> Pair:
    return min(first, second), max(first, second)
