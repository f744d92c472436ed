"""The graph of matches."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from scipy.cluster.hierarchy import DisjointSet


class Pictures:
    def __init__(
        self, matches: Iterable[tuple[str, str]], quality: Mapping[str, float] | None = None
    ) -> None:
        # Of the photos that have a match. The highest is the best copy.
        self.quality = quality or {}
        self._neighbours: defaultdict[str, set[str]] = defaultdict(set)
        components = DisjointSet()
        for pair in matches:
            for photo, other in (pair, pair[::-1]):
                self._neighbours[photo].add(other)
                components.add(photo)
            components.merge(*pair)
        self._groups: dict[str, str] = {}
        for component in components.subsets():
            self._groups |= dict.fromkeys(component, min(component))

    def copies(self, photo_id: str) -> set[str]:
        """The photo itself, and those that match it directly."""
        return {photo_id, *self._neighbours.get(photo_id, ())}

    def group(self, photo_id: str) -> str:
        """Names the connected component of all matches."""
        return self._groups.get(photo_id, photo_id)
