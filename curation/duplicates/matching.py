"""Which different files show the same picture."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

from curation.duplicates.candidates import candidate_pairs
from curation.duplicates.feature_store import Features
from curation.duplicates.likeness import Likeness
from curation.duplicates.pictures import Pair, Pictures
from curation.duplicates.quality import qualities
from curation.duplicates.verified_pairs import CLOSE_PAIR_CHECK, Match, confirmed
from curation.duplicates.within_name import pairs_within
from menuset.workspace import Workspace

# How many of a group's best copies are compared with all the rest.
ROUNDS = 4
# What lettering leaves of a copy's quality.
LETTERED = 0.6


def find_pictures(
    workspace: Workspace, photos: pd.DataFrame, taken: Collection[str] = (), untagged: Collection[str] = ()
) -> Pictures:
    """Around the photos that are `taken` down or `untagged`, look-alikes are told from edited copies."""
    if photos.empty:
        return Pictures({})
    features = Features(workspace, photos["photo_id"])
    pictures = _compared(photos, features, taken, untagged)
    pictures.hashes = {
        photo: f"{code:016x}" for photo, code in zip(features.ids, features.hashes.tolist(), strict=True)
    }
    return pictures


def _compared(
    photos: pd.DataFrame, features: Features, taken: Collection[str], untagged: Collection[str]
) -> Pictures:
    matches = confirmed(_candidates(photos, features), features)
    quality = qualities(features.workspace, {photo for pair in matches for photo in pair})
    for photo in {pair[found.lettered] for pair, found in matches.items() if found.lettered is not None}:
        quality[photo] *= LETTERED
    groups = _groups(photos, _pictures(matches, quality))
    # Candidates link a much-copied picture only as a chain, but a copy is dropped only for one it matches.
    _compare_with_best(groups, set(Likeness), matches, features)
    # Look-alikes all match the best of their group, and each may have whole copies of its own.
    _compare_with_best(groups, {Likeness.WHOLE}, matches, features)
    edited = [pair for pair, found in matches.items() if found.likeness == Likeness.EDITED]
    unlabelled = [(one, other) for one, other in edited if one in untagged or other in untagged]
    matches |= confirmed(unlabelled, features, CLOSE_PAIR_CHECK)
    pictures = _pictures(matches, quality)
    if not (affected := set(map(pictures.group, taken))):
        return pictures
    near = [pair for pair in matches if pictures.group(pair[0]) in affected]
    # Each is compared with what is taken down, so that no match rests on a chain of others.
    members: defaultdict[str, set[str]] = defaultdict(set)
    for pair in near:
        members[pictures.group(pair[0])].update(pair)
    direct = {_pair(photo, other) for photo in taken for other in members[pictures.group(photo)] - {photo}}
    return _pictures(matches | confirmed(direct.union(near), features, CLOSE_PAIR_CHECK), quality)


def _pictures(matches: dict[Pair, Match], quality: dict[str, float]) -> Pictures:
    return Pictures({pair: found.likeness for pair, found in matches.items()}, quality)


def _compare_with_best(
    groups: list[list[str]], settled: set[Likeness], matches: dict[Pair, Match], features: Features
) -> None:
    """Adds to `matches`. The photos that are not settled by one round meet the best of them in the next."""

    def is_settled(pair: Pair) -> bool:
        return pair in matches and matches[pair].likeness in settled

    for _ in range(ROUNDS):
        asked = {_pair(best, other) for best, *others in groups for other in others}
        matches |= confirmed(asked - matches.keys(), features)
        left = ([other for other in rest if not is_settled(_pair(best, other))] for best, *rest in groups)
        groups = [group for group in left if len(group) > 1]


def _candidates(photos: pd.DataFrame, features: Features) -> set[Pair]:
    # In the order of their ids, as the features are.
    named = photos.sort_values(["photo_id", "name_key"]).drop_duplicates("photo_id")
    groups = map(np.asarray, named.groupby("name_key", dropna=False).indices.values())
    pairs = np.concatenate(
        [candidate_pairs(features.hashes, features.codes), *pairs_within(groups, features)]
    )
    return {(features.ids[first], features.ids[second]) for first, second in pairs.tolist()}


def _groups(photos: pd.DataFrame, pictures: Pictures) -> list[list[str]]:
    """Each group's photos, those of them under each name, and those in each dish, the best first."""
    groups = defaultdict(set)
    for photo, name, dish in photos[["photo_id", "name_key", "dish_id"]].fillna("").itertuples(index=False):
        if photo in pictures.quality:
            for place in ((), (name,), (name, dish)):
                groups[pictures.group(photo), place].add(photo)
    return [sorted(group, key=lambda photo: (-pictures.quality[photo], photo)) for group in groups.values()]


def _pair(first: str, second: str) -> Pair:
    return min(first, second), max(first, second)
