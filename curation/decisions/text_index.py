"""Finding the rows that hold a text, in a column too long for a dict."""

from bisect import bisect_left, bisect_right

import pyarrow as pa
import pyarrow.compute as pc


class TextIndex:
    def __init__(self, texts: pa.Array | pa.ChunkedArray) -> None:
        """No text is null."""
        self._texts, self._order = texts, pc.sort_indices(texts).to_numpy()

    def positions(self, text: str) -> list[int]:
        """In ascending order."""
        start = bisect_left(self._order, text, key=self._text_at)
        if start == len(self._order) or self._text_at(self._order[start]) != text:
            return []
        return self._order[start : bisect_right(self._order, text, start, key=self._text_at)].tolist()

    def _text_at(self, position: int) -> str:
        return self._texts[position].as_py()
