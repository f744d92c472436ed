"""The encoder in PyTorch: what runs on a GPU, and what the CPU's graphs are exported from."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import islice

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import SiglipModel
from transformers.utils import logging

from menuset.compute.cached_map import worker_count
from recognition.encoder.base import TOKENS, checkpoint_file, pixels, unit_rows

BATCH = 64


def load_checkpoint(precision: str, attention: str) -> SiglipModel:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    checkpoint_file("config.json")
    folder = checkpoint_file("model.safetensors").parent
    return SiglipModel.from_pretrained(folder, dtype=getattr(torch, precision), attn_implementation=attention)


class TorchEncoder:
    def __init__(self, device: str, precision: str) -> None:
        self.device = device
        self.precision = precision

    @cached_property
    def model(self) -> SiglipModel:
        return load_checkpoint(self.precision, "sdpa").to(self.device)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(checkpoint_file("tokenizer.json")))
        tokenizer.enable_truncation(TOKENS)
        return tokenizer

    def embed_photos(self, contents: Sequence[bytes]) -> np.ndarray:
        vectors = []
        with ThreadPoolExecutor(worker_count()) as pool:
            decoded = pool.map(pixels, contents)
            while batch := list(islice(decoded, BATCH)):
                inputs = torch.from_numpy(np.stack(batch)).to(self.device, self.model.dtype)
                vectors.append(_run(self.model.vision_model, inputs))
        return np.concatenate(vectors)

    def embed_names(self, names: Sequence[str]) -> np.ndarray:
        encodings = self.tokenizer.encode_batch([name.lower() for name in names])
        ids = torch.tensor([encoding.ids for encoding in encodings], device=self.device)
        return np.concatenate([_run(self.model.text_model, batch) for batch in ids.split(BATCH)])


def _run(tower: torch.nn.Module, inputs: torch.Tensor) -> np.ndarray:
    with torch.inference_mode():
        return unit_rows(tower(inputs).pooler_output.float().cpu().numpy())
