"""The `bolanos` section of params.yaml."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from menuset.params import Section


class BolanosParams(Section):
    similarity: Literal["euclidean", "pearson"]
    loss: Literal["cross-entropy", "contrastive"]
    features: Literal["semantic", "inception", "both"]
    sample_weights: bool
    epochs: PositiveInt
    numberbatch: Path | None

    @property
    def feature_kinds(self) -> list[str]:
        return ["semantic", "inception"] if self.features == "both" else [self.features]
