"""A user's own encoder, which `embed.encoder` names as module:name."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from more_itertools import chunked

from curation.decoding import decode
from menuset.errors import UserError
from menuset.user_code import UserCode
from recognition.encoder.base import Encoder, unit_rows

METHODS = ("embed_images", "embed_texts")
BATCH = 32
# A larger photo may be decoded at a fraction of its size, down to this many pixels a side.
SMALLEST_SIDE = 1024


class OwnEncoder(Encoder):
    precision = "own"

    def __init__(self, code: UserCode) -> None:
        self.code, self.revision = code, code.digest()

    @property
    def identity(self) -> dict[str, str]:
        return {"name": self.code.name, "revision": self.revision}

    @property
    def version(self) -> str:
        return f"own-{self.revision}"

    @cached_property
    def dimensions(self) -> int:
        return int(self._call("embed_texts", ["soup"]).shape[1])

    @cached_property
    def instance(self) -> Any:
        instance = self.code.load()()
        if missing := [name for name in METHODS if not callable(getattr(instance, name, None))]:
            raise UserError(f"{self.code} lacks {' and '.join(missing)}")
        return instance

    def load_for_photos(self) -> None:
        _ = self.dimensions

    def embed_photos(self, contents: Sequence[bytes]) -> np.ndarray:
        batches = (
            [decode(each, at_least=SMALLEST_SIDE) for each in part] for part in chunked(contents, BATCH)
        )
        return np.concatenate([self._rows("embed_images", batch) for batch in batches])

    def embed_names(self, names: Sequence[str]) -> np.ndarray:
        batches = chunked((name.lower() for name in names), BATCH)
        return np.concatenate([self._rows("embed_texts", batch) for batch in batches])

    def _rows(self, method: str, inputs: list[Any]) -> np.ndarray:
        vectors = self._call(method, inputs)
        if vectors.shape[1] != self.dimensions:
            raise UserError(
                f"{self.code}: {method} gave rows of {vectors.shape[1]} numbers, "
                f"where embed_texts first gave {self.dimensions}"
            )
        return unit_rows(vectors)

    def _call(self, method: str, inputs: list[Any]) -> np.ndarray:
        given = getattr(self.instance, method)(inputs)
        expected = f"{self.code}: {method} must give a row of finite numbers for each input"
        try:
            vectors = np.asarray(given, np.float32)
        except (TypeError, ValueError, RuntimeError) as error:
            raise UserError(f"{expected}, as NumPy can read ({error})") from error
        if vectors.ndim != 2 or len(vectors) != len(inputs) or not np.isfinite(vectors).all():
            raise UserError(f"{expected}, and gave the shape {vectors.shape} for {len(inputs)}")
        return vectors
