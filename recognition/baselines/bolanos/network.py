"""The paper's network, its two similarities and its two losses."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from recognition.baselines.bolanos import inception, semantic
from recognition.baselines.bolanos.words import WIDTH

FEATURE_WIDTHS = {"semantic": len(semantic.CLASSES), "inception": inception.WIDTH}
EPSILON = 1e-7
NAMES_AT_ONCE = 1_024


class Network(nn.Module):
    def __init__(self, feature_kinds: list[str], word_vectors: Tensor) -> None:
        super().__init__()
        self.layers = nn.ModuleDict({kind: nn.Linear(FEATURE_WIDTHS[kind], WIDTH) for kind in feature_kinds})
        self.words = nn.Parameter(word_vectors.clone())
        self.lstm = nn.LSTM(WIDTH, WIDTH)

    def photos(self, features: dict[str, Tensor]) -> Tensor:
        return torch.stack([layer(features[kind]) for kind, layer in self.layers.items()]).sum(dim=0)

    def names(self, names: list[list[int]], other_words: Tensor | None = None) -> Tensor:
        """A name is its words' rows in `words`, which `other_words` continues."""
        table = self.words if other_words is None else torch.cat([self.words, other_words])
        vectors = functional.embedding(
            pad_sequence([torch.tensor(name) for name in names]).to(table.device), table
        )
        lengths = torch.tensor([len(name) for name in names])
        _, (last_state, _) = self.lstm(pack_padded_sequence(vectors, lengths, enforce_sorted=False))
        return last_state[0]

    @torch.no_grad()
    def photo_codes(self, features: dict[str, np.ndarray]) -> np.ndarray:
        return self.photos({kind: self._tensor(each) for kind, each in features.items()}).cpu().numpy()

    @torch.no_grad()
    def name_codes(self, names: list[list[int]], other_words: np.ndarray) -> np.ndarray:
        codes, others = np.empty((len(names), WIDTH), np.float32), self._tensor(other_words)
        for start in range(0, len(names), NAMES_AT_ONCE):
            chunk = slice(start, start + NAMES_AT_ONCE)
            codes[chunk] = self.names(names[chunk], others).cpu().numpy()
        return codes

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, device=self.words.device)


def euclidean(photos: Tensor, names: Tensor) -> Tensor:
    return 1 / (1 + torch.cdist(photos, names))


def pearson(photos: Tensor, names: Tensor) -> Tensor:
    photos, names = (functional.normalize(each - each.mean(dim=1, keepdim=True)) for each in (photos, names))
    return (photos @ names.T).abs()


def cross_entropy(similarity: Tensor, is_right: Tensor) -> Tensor:
    return -torch.where(is_right, similarity, 1 - similarity).clamp(min=EPSILON).log()


def contrastive(similarity: Tensor, is_right: Tensor) -> Tensor:
    """Hadsell, Chopra and LeCun's loss, with one less the similarity as the distance, and a margin of one."""
    distance = 1 - similarity
    return torch.where(is_right, distance, 1 - distance).square() / 2


# From 0 to 1, photos by names.
SIMILARITIES = {"euclidean": euclidean, "pearson": pearson}
# One value for each pair.
LOSSES = {"cross-entropy": cross_entropy, "contrastive": contrastive}


def logits(similarity: str, scale: float, photo_codes: np.ndarray, name_codes: np.ndarray) -> np.ndarray:
    """In the order of the similarities. Double precision keeps a large scale from magnifying rounding."""
    photos, names = (torch.tensor(codes, dtype=torch.float64) for codes in (photo_codes, name_codes))
    return scale * np.log(SIMILARITIES[similarity](photos, names).numpy() + EPSILON)
