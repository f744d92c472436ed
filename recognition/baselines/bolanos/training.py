"""One training run: right and wrong pairs in batches, and the epoch that validation prefers."""

from copy import deepcopy
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from menuset.console import progress
from recognition.baselines.bolanos.inputs import Inputs
from recognition.baselines.bolanos.network import LOSSES, SIMILARITIES, Network, logits
from recognition.baselines.bolanos.params import BolanosParams
from recognition.evaluation.ranking import Ranks, log_sum_exp, random_menus, rank_on_menus

BATCH = 64
LEARNING_RATE = 1e-3
# Every run meets the same validation menus, whatever its own seed.
VALIDATION_SEED = 0
SCALES = np.geomspace(1, 1000, 61)


@dataclass
class Run:
    network: Network
    params: BolanosParams
    epoch: int
    validation_loss: float | None = None
    scale: float = 1.0

    def codes(self, inputs: Inputs, split: str) -> tuple[np.ndarray, np.ndarray]:
        photos = self.network.photo_codes(inputs.features(split, self.params.feature_kinds))
        return photos, self.network.name_codes(inputs.name_words, inputs.other_vectors)

    def ranks(self, inputs: Inputs, split: str, seed: int) -> Ranks:
        right = inputs.right(split)
        score = partial(logits, self.params.similarity, self.scale)
        menus = random_menus(right, len(inputs.names), seed)
        return rank_on_menus(score, *self.codes(inputs, split), right, menus)

    def validate(self, inputs: Inputs) -> None:
        """Also finds the scale at which a softmax over a menu gives the right names most probability."""
        photos, names = self.codes(inputs, "validation")
        right, surprise = inputs.right("validation"), np.zeros(len(SCALES))
        for photo, menu in random_menus(right, len(names), VALIDATION_SEED):
            scaled = SCALES[:, None] * logits(self.params.similarity, 1, photos[photo], names[menu])
            surprise += log_sum_exp(scaled) - scaled[:, menu == right[photo]][:, 0]
        self.scale = float(SCALES[surprise.argmin()])
        self.validation_loss = self.ranks(inputs, "validation", VALIDATION_SEED).metrics()["ranking_loss"]


def wrong_names(right: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each photo, one of the other photos' names, drawn evenly."""
    names, own = np.unique(right, return_inverse=True)
    return names[(own + rng.integers(1, len(names), len(right))) % len(names)]


def sample_weights(right: np.ndarray) -> np.ndarray:
    """Gives each name's photos the same total weight, with a mean of one."""
    _, own, counts = np.unique(right, return_inverse=True, return_counts=True)
    return len(right) / (len(counts) * counts[own])


def fit(inputs: Inputs, params: BolanosParams, seed: int) -> Run:
    rng, right = np.random.default_rng(seed), inputs.right("train")
    on_device = partial(torch.tensor, device=inputs.device)
    features = {
        kind: on_device(each) for kind, each in inputs.features("train", params.feature_kinds).items()
    }
    weights = on_device(sample_weights(right) if params.sample_weights else np.ones(len(right))).float()
    # Pairs 0 to n - 1 are the photos with their right names, and the next n are with wrong ones.
    pair_names = np.concatenate([right, wrong_names(right, rng)])
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        network = Network(params.feature_kinds, torch.tensor(inputs.trained_vectors)).to(inputs.device)
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)

    def step(pairs: np.ndarray) -> None:
        photos = on_device(pairs % len(right))
        names, columns = np.unique(pair_names[pairs], return_inverse=True)
        similarities = SIMILARITIES[params.similarity](
            network.photos({kind: each[photos] for kind, each in features.items()}),
            network.names([inputs.name_words[name] for name in names]),
        )
        paired = similarities.gather(1, on_device(columns)[:, None])[:, 0]
        optimizer.zero_grad()
        (weights[photos] * LOSSES[params.loss](paired, on_device(pairs < len(right)))).mean().backward()
        optimizer.step()

    best = None
    with progress("bolanos", params.epochs * len(pair_names)) as advance:
        for epoch in range(1, params.epochs + 1):
            for pairs in np.split(rng.permutation(len(pair_names)), range(BATCH, len(pair_names), BATCH)):
                step(pairs)
                advance(len(pairs))
            run = Run(network, params, epoch)
            if len(inputs.rows["validation"]):
                run.validate(inputs)
            if not best or run.validation_loss is None or run.validation_loss < (best.validation_loss or 0):
                best = deepcopy(run)
    assert best
    best.network.lstm.flatten_parameters()  # On a GPU, a copied LSTM would warn at each use.
    return best
