"""The encoder in PyTorch, which is what runs on a GPU."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import torch
from more_itertools import chunked
from tokenizers import Tokenizer
from transformers import SiglipModel
from transformers.utils import logging

from menuset.compute.cached_map import worker_count
from menuset.errors import UserError
from recognition.encoder.base import Siglip, squeezed, unit_rows
from recognition.encoder.checkpoints import BASE, TOKENS, Checkpoint

BATCH = 64
# A text has a third of a photo's tokens.
NAME_BATCH = 256
BATCHES_AHEAD = 2
ON_THE_CPU = "set embed.device to cpu"


@contextmanager
def _enough_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise UserError(f"the GPU is out of memory; free some, or {ON_THE_CPU}") from error


class TorchEncoder(Siglip):
    def __init__(self, device: str, precision: str, checkpoint: Checkpoint = BASE) -> None:
        self.device, self.precision, self.checkpoint = device, precision, checkpoint

    @cached_property
    def model(self) -> SiglipModel:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.checkpoint.file("config.json")
        folder, dtype = self.checkpoint.file("model.safetensors").parent, getattr(torch, self.precision)
        with _enough_memory():
            return SiglipModel.from_pretrained(folder, dtype=dtype, attn_implementation="sdpa").to(
                self.device
            )

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.checkpoint.file("tokenizer.json")))
        tokenizer.enable_truncation(TOKENS)
        return tokenizer

    def load_for_photos(self) -> None:
        _ = self.model

    @_enough_memory()
    def embed_photos(self, contents: Sequence[bytes]) -> np.ndarray:
        vectors = []
        for batch in self._decoded(contents):
            # Bytes cross to the device, at a quarter of the size of floats, and are scaled there.
            squares = torch.from_numpy(batch).to(self.device).permute(0, 3, 1, 2)
            inputs = (squares.float() / 127.5 - 1).to(self.model.dtype).contiguous()
            vectors.append(_run(self.model.vision_model, inputs))
        return np.concatenate(vectors)

    def _decoded(self, contents: Iterable[bytes]) -> Iterator[np.ndarray]:
        """Batches in order. Every core decodes the next few while the device works on one."""
        waiting: deque[list[Future[np.ndarray]]] = deque()
        with ThreadPoolExecutor(worker_count()) as pool:
            for batch in chunked(contents, BATCH):
                waiting.append([pool.submit(self._square, content) for content in batch])
                if len(waiting) > BATCHES_AHEAD:
                    yield np.stack([photo.result() for photo in waiting.popleft()])
            while waiting:
                yield np.stack([photo.result() for photo in waiting.popleft()])

    def _square(self, content: bytes) -> np.ndarray:
        return np.asarray(squeezed(content, self.checkpoint.side))

    @_enough_memory()
    def embed_names(self, names: Sequence[str]) -> np.ndarray:
        encodings = self.tokenizer.encode_batch([name.lower() for name in names])
        ids = torch.tensor([encoding.ids for encoding in encodings], device=self.device)
        return np.concatenate([_run(self.model.text_model, batch) for batch in ids.split(NAME_BATCH)])


def _run(tower: torch.nn.Module, inputs: torch.Tensor) -> np.ndarray:
    with torch.inference_mode():
        vectors = tower(inputs).pooler_output.float().cpu().numpy()
    # Some cards' half precision overflows without an error, and the cache would keep the result.
    if not np.isfinite(vectors).all():
        raise UserError(f"the GPU gave an embedding that is not a number; {ON_THE_CPU}")
    return unit_rows(vectors)
