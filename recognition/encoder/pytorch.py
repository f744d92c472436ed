"""The encoder in PyTorch, which is what runs on a GPU."""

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
from recognition.encoder.base import Siglip, unit_rows
from recognition.encoder.checkpoints import BASE, TOKENS, Checkpoint

BATCH = 64


class TorchEncoder(Siglip):
    def __init__(self, device: str, precision: str, checkpoint: Checkpoint = BASE) -> None:
        self.device, self.precision, self.checkpoint = device, precision, checkpoint

    @cached_property
    def model(self) -> SiglipModel:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.checkpoint.file("config.json")
        folder, dtype = self.checkpoint.file("model.safetensors").parent, getattr(torch, self.precision)
        return SiglipModel.from_pretrained(folder, dtype=dtype, attn_implementation="sdpa").to(self.device)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.checkpoint.file("tokenizer.json")))
        tokenizer.enable_truncation(TOKENS)
        return tokenizer

    def load_for_photos(self) -> None:
        _ = self.model

    def embed_photos(self, contents: Sequence[bytes]) -> np.ndarray:
        vectors = []
        with ThreadPoolExecutor(worker_count()) as pool:
            decoded = pool.map(self.pixels, contents)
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
