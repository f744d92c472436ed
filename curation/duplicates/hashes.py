"""The perceptual hashes of many photos."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from menuset.compute.keys import positions_in


class Hashes(Mapping[str, str]):
    """By a photo's id, as 16 hexadecimal digits. Two arrays, and no object for each photo."""

    def __init__(self, sorted_ids: np.ndarray, codes: np.ndarray) -> None:
        self._ids, self._codes = sorted_ids, codes

    def __getitem__(self, photo_id: str) -> str:
        key = photo_id.encode()
        at = self._ids.searchsorted(np.array(key, self._ids.dtype))
        if at == len(self._ids) or self._ids[at] != key:
            raise KeyError(photo_id)
        return f"{self._codes[at]:016x}"

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    def values(self) -> list[str]:  # type: ignore[override]
        """Without a search for each."""
        return [f"{code:016x}" for code in self._codes.tolist()]

    def of(self, photo_ids: pd.Series) -> pd.Series:
        """Missing for a photo that has none."""
        at = positions_in(self._ids, photo_ids)
        digits = pa.array(np.frombuffer(self._codes.astype(">u8").tobytes().hex().encode(), "S16"))
        found = digits.take(pa.array(at, mask=at < 0)).cast(pa.large_string())
        return pd.Series(found, photo_ids.index, "str")


NO_HASHES = Hashes(np.empty(0, "S"), np.empty(0, np.uint64))
