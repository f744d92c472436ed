"""The graph of matches."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from curation.duplicates.hashes import NO_HASHES
from curation.duplicates.likeness import Likeness

Pair = tuple[str, str]


class Pictures:
    def __init__(
        self,
        matches: Mapping[Pair, Likeness],
        quality: Mapping[str, float] | None = None,
        crops: Collection[Pair] = (),
    ) -> None:
        """Each of the `crops` is a photo and the one that it was cut from."""
        # Of the photos that have a match. The highest is the best copy.
        self.quality = quality or {}
        self.hashes = NO_HASHES  # The perceptual hash of every photo that was compared.
        self._matches = matches
        self._neighbours: defaultdict[str, dict[str, Likeness]] = defaultdict(dict)
        for (first, second), likeness in matches.items():
            self._neighbours[first][second] = self._neighbours[second][first] = likeness
        self._groups = _components(matches)
        self._pictures = _components(pair for pair, found in matches.items() if found == Likeness.WHOLE)
        self._crops = crops
        self._uncropped: defaultdict[str, set[str]] = defaultdict(set)
        for part, whole in crops:
            self._uncropped[self.picture(part)].add(self.picture(whole))

    def joined(self, other: "Pictures") -> "Pictures":
        """With the matches of a wider search. A pair that either found to be look-alikes is that."""
        matches = {pair: max(found, self._matches.get(pair, found)) for pair, found in other._matches.items()}
        both = Pictures(
            {**self._matches, **matches}, {**self.quality, **other.quality}, {*self._crops, *other._crops}
        )
        both.hashes = other.hashes
        return both

    def pairs(self) -> Iterable[Pair]:
        return self._matches.keys()

    def matches(self, photo_id: str) -> Mapping[str, Likeness]:
        """The photos that match it directly."""
        return self._neighbours.get(photo_id, {})

    def picture(self, photo_id: str) -> str:
        """The smallest id of the files that show the same whole picture."""
        return self._pictures.get(photo_id, photo_id)

    def uncropped(self, photo_id: str) -> Collection[str]:
        """The pictures that it is known to be cut from."""
        return self._uncropped.get(self.picture(photo_id), ())

    def group(self, photo_id: str) -> str:
        """The smallest id in the connected component of all matches."""
        return self._groups.get(photo_id, photo_id)


def _components(pairs: Iterable[Pair]) -> dict[str, str]:
    """The smallest id that each photo is linked to. Importing SciPy's graphs would take longer than this."""
    parents: dict[str, str] = {}

    def root(photo: str) -> str:
        while (parent := parents.setdefault(photo, photo)) != photo:
            parents[photo] = parents[parent]
            photo = parents[photo]
        return photo

    for pair in pairs:
        smaller, larger = sorted(map(root, pair))
        parents[larger] = smaller
    return {photo: root(photo) for photo in parents}
