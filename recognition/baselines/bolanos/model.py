"""A trained network behind the interface of every model. Only training uses a GPU."""

from functools import cached_property
from typing import Self

import numpy as np
import torch

from recognition.baselines.bolanos import inception, words
from recognition.baselines.bolanos.inputs import Inputs, photo_features
from recognition.baselines.bolanos.network import Network, logits
from recognition.baselines.bolanos.params import BolanosParams
from recognition.baselines.bolanos.training import fit
from recognition.data.dataset import Dataset, Items, Photos
from recognition.models.base import Model

NETWORK = "network."


class Bolanos(Model):
    @classmethod
    def train(cls, dataset: Dataset, seed: int) -> Self:
        params = dataset.workspace.params("bolanos", BolanosParams)
        inputs = Inputs(dataset, params.numberbatch)
        run = fit(inputs, params, seed)
        if inputs.device != "cpu" and "inception" in params.feature_kinds:
            inputs.cache_test_features()
        weights = {NETWORK + key: value.cpu().numpy() for key, value in run.network.state_dict().items()}
        weights["other_words"] = inputs.other_vectors
        if "semantic" in params.feature_kinds:
            weights["classes"] = inputs.classes
        if not params.numberbatch:
            weights |= {"word_centre": inputs.word_centre, "word_projection": inputs.word_projection}
        choice = "There are no validation photos, so it keeps the last epoch."
        if run.validation_loss is not None:
            choice = f"Validation chose epoch {run.epoch}, with a ranking loss of {run.validation_loss:.3f}."
        # A prediction may run in another folder.
        located = params.model_copy(
            update={"numberbatch": inputs.numberbatch and inputs.numberbatch.resolve()}
        )
        details = {
            "summary": f"{choice} {inputs.sources}",
            "params": located.model_dump(mode="json"),
            "inception": inception.IDENTITY if "inception" in params.feature_kinds else None,
            "scale": run.scale,
            "words": inputs.words,
        }
        return cls(weights, details)

    @cached_property
    def params(self) -> BolanosParams:
        return BolanosParams(**self.details["params"])

    @cached_property
    def network(self) -> Network:
        state = {
            key.removeprefix(NETWORK): torch.tensor(value)
            for key, value in self.weights.items()
            if key.startswith(NETWORK)
        }
        network = Network(self.params.feature_kinds, state["words"])
        network.load_state_dict(state)
        return network

    def encode_photos(self, photos: Photos) -> np.ndarray:
        kinds = self.params.feature_kinds
        return self.network.photo_codes(
            {k: photo_features(k, photos, self.weights.get("classes"), "cpu") for k in kinds}
        )

    def encode_items(self, items: Items) -> np.ndarray:
        names, known = items.rows["name"], self.details["words"]
        vectors = self.weights["other_words"]
        if new := sorted(set(words.vocabulary_of(names)).difference(known)):
            vectors = np.vstack([vectors, self._new_vectors(new, items.examples)])
        return self.network.name_codes(words.word_rows(names, known + new), vectors)

    def score(self, photo_codes: np.ndarray, item_codes: np.ndarray) -> np.ndarray:
        return logits(self.params.similarity, self.details["scale"], photo_codes, item_codes)

    def _new_vectors(self, new: list[str], examples: Photos) -> np.ndarray:
        if self.params.numberbatch:
            return words.numberbatch_vectors(new, self.params.numberbatch)
        centre, projection = self.weights["word_centre"], self.weights["word_projection"]
        return words.encoder_vectors(new, centre, projection, examples.encoder, examples.cache)
