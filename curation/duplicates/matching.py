"""Which different files show the same picture."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from curation.duplicates.candidates import candidate_pairs
from curation.duplicates.feature_store import Features, features_of
from curation.duplicates.hamming_search import halves, joined
from curation.duplicates.hashes import Hashes
from curation.duplicates.likeness import Likeness
from curation.duplicates.pictures import Pair, Pictures
from curation.duplicates.quality import qualities
from curation.duplicates.verified_pairs import CLOSE_PAIR_CHECK, Match, confirmed
from curation.duplicates.within_name import pairs_within
from menuset.compute.keys import as_strings, positions_in, sorted_keys
from menuset.workspace import Workspace

# How many of a group's best copies are compared with all the rest.
ROUNDS = 4
# What lettering leaves of a copy's quality.
LETTERED = 0.6
# Each batch of candidates reads the cache's keys again, and takes about 1 KB a pair.
PAIRS_AT_ONCE = 500_000


def find_pictures(
    workspace: Workspace,
    photos: pd.DataFrame,
    taken: Collection[str] = (),
    untagged: Collection[str] = (),
    known: Iterable[Pair] = (),
) -> Pictures:
    """Around the photos that are `taken` down or `untagged`, look-alikes and crops are told from other edits.

    With `untagged` photos, the matches among all the others must be `known`.
    """
    if photos.empty:
        return Pictures({})
    with features_of(workspace, photos["photo_id"]) as features:
        candidates = _candidates(photos, features, untagged, known)
        matches: dict[Pair, Match] = {}
        for start in range(0, len(candidates), PAIRS_AT_ONCE):
            ids = as_strings(features.ids[candidates[start : start + PAIRS_AT_ONCE].ravel()])
            matches |= confirmed(list(zip(ids[::2], ids[1::2], strict=True)), features)
        pictures = _compared(photos, features, matches, taken, untagged)
    pictures.hashes = Hashes(features.ids, features.hashes)
    return pictures


def _compared(
    photos: pd.DataFrame,
    features: Features,
    matches: dict[Pair, Match],
    taken: Collection[str],
    untagged: Collection[str],
) -> Pictures:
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
    crops = {
        (pair[found.cropped], pair[1 - found.cropped])
        for pair, found in matches.items()
        if found.cropped is not None
    }
    return Pictures({pair: found.likeness for pair, found in matches.items()}, quality, crops)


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


def _candidates(
    photos: pd.DataFrame, features: Features, untagged: Collection[str], known: Iterable[Pair]
) -> np.ndarray:
    """Rows of two positions in `features`, each row once."""
    at = positions_in(features.ids, photos["photo_id"])
    # A photo is searched under the first of its names. Having none counts as the last.
    names = photos["name_key"].factorize(sort=True, use_na_sentinel=False)[0]
    first_names = np.full(len(features.ids), len(names))
    np.minimum.at(first_names, at, names)
    order = first_names.argsort(kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(first_names[order])) + 1)
    sought = None
    if untagged:
        sought = np.zeros(len(features.ids), bool)
        sought[positions_in(features.ids, untagged)] = True
        groups = [group for group in groups if sought[group].any()]
    pairs = np.concatenate(
        [
            positions_in(features.ids, (photo for pair in known for photo in pair)).reshape(-1, 2),
            candidate_pairs(features.hashes, features, sought),
            *pairs_within(groups, features),
        ]
    )
    return halves(np.unique(joined(*pairs.T)))


def _groups(photos: pd.DataFrame, pictures: Pictures) -> list[list[str]]:
    """Each group's photos, those of them under each name, and those in each dish, the best first."""
    groups = defaultdict(set)
    matched = photos.loc[
        positions_in(sorted_keys(pictures.quality), photos["photo_id"]) >= 0,
        ["photo_id", "name_key", "dish_id"],
    ]
    for photo, name, dish in matched.fillna("").itertuples(index=False):
        for place in ((), (name,), (name, dish)):
            groups[pictures.group(photo), place].add(photo)
    return [sorted(group, key=lambda photo: (-pictures.quality[photo], photo)) for group in groups.values()]


def _pair(first: str, second: str) -> Pair:
    return min(first, second), max(first, second)
