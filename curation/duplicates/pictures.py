"""The graph of matches."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from scipy.cluster.hierarchy import DisjointSet

from curation.duplicates.hashes import NO_HASHES
from curation.duplicates.likeness import Likeness

Pair = tuple[str, str]


class Pictures:
    def __init__(self, matches: Mapping[Pair, Likeness], quality: Mapping[str, float] | None = None) -> None:
        # Of the photos that have a match. The highest is the best copy.
        self.quality = quality or {}
        self.hashes = NO_HASHES  # The perceptual hash of every photo that was compared.
        self._matches = matches
        self._neighbours: defaultdict[str, dict[str, Likeness]] = defaultdict(dict)
        for (first, second), likeness in matches.items():
            self._neighbours[first][second] = self._neighbours[second][first] = likeness
        self._groups = _components(matches)
        self._pictures = _components(pair for pair, found in matches.items() if found == Likeness.WHOLE)

    def joined(self, other: "Pictures") -> "Pictures":
        """With the matches of a wider search. A pair that either found to be look-alikes is that."""
        matches = {pair: max(found, self._matches.get(pair, found)) for pair, found in other._matches.items()}
        both = Pictures({**self._matches, **matches}, {**self.quality, **other.quality})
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

    def group(self, photo_id: str) -> str:
        """The smallest id in the connected component of all matches."""
        return self._groups.get(photo_id, photo_id)


def _components(pairs: Iterable[Pair]) -> dict[str, str]:
    components = DisjointSet()
    for pair in pairs:
        for photo in pair:
            components.add(photo)
        components.merge(*pair)
    names: dict[str, str] = {}
    for component in components.subsets():
        names |= dict.fromkeys(component, min(component))
    return names
