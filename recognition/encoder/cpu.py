"""The encoder on a CPU, through ONNX Runtime."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import onnxruntime
from filelock import FileLock
from platformdirs import user_cache_path

from menuset.compute.cached_map import worker_count
from menuset.console import say
from menuset.errors import UserError
from menuset.files.atomic import atomic_folder
from recognition.encoder.base import Siglip, unit_rows
from recognition.encoder.checkpoints import BASE, TOKENS, Checkpoint
from recognition.encoder.tokens import Vocabulary

Part = TypeVar("Part")


class CpuEncoder(Siglip):
    """Runs one input at a time on each core: a batch would share its quantisation scales."""

    # Names the export and the cached embeddings, so the number goes up when either would change.
    precision = "int8.3"

    def __init__(self, checkpoint: Checkpoint = BASE) -> None:
        self.checkpoint = checkpoint

    @cached_property
    def folder(self) -> Path:
        """The exported graphs, which every workspace on this machine shares."""
        folder = user_cache_path("menuset") / self.version
        if not folder.exists():
            with FileLock(f"{folder}.lock"):
                if not folder.exists():
                    _export(self.checkpoint, folder)
        return folder

    def _load(self, read: Callable[[Path], Part]) -> Part:
        """A part that does not load is exported again, unless another process has just done so."""
        folder = self.folder
        # ONNX Runtime's errors share no other class.
        with suppress(Exception):
            return read(folder)
        with FileLock(f"{folder}.lock"):
            with suppress(Exception):
                return read(folder)
            _export(self.checkpoint, folder)
        return read(folder)

    @cached_property
    def photo_tower(self) -> onnxruntime.InferenceSession:
        side = self.checkpoint.side
        return self._load(lambda folder: _open_graph(folder / "photos.onnx", [1, 3, side, side]))

    @cached_property
    def name_tower(self) -> onnxruntime.InferenceSession:
        return self._load(lambda folder: _open_graph(folder / "names.onnx", [1, TOKENS, self.dimensions]))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self._load(Vocabulary)

    def load_for_photos(self) -> None:
        _ = self.photo_tower

    def embed_photos(self, contents: Sequence[bytes]) -> np.ndarray:
        return _run_each(self.photo_tower, self.pixels, contents)

    def embed_names(self, names: Sequence[str]) -> np.ndarray:
        table = self._load(lambda folder: np.load(folder / "token_vectors.npy", mmap_mode="r"))
        ids = self.vocabulary.token_ids(names)
        return _run_each(self.name_tower, lambda row: table[row].astype(np.float32), ids)


class BundledEncoder(CpuEncoder):
    """Runs the graphs in a bundle, and never downloads or exports any."""

    def __init__(self, checkpoint: Checkpoint, precision: str, folder: Path) -> None:
        self.checkpoint, self.precision, self.folder = checkpoint, precision, folder

    def _load(self, read: Callable[[Path], Part]) -> Part:
        try:
            return read(self.folder)
        except Exception as error:
            raise UserError(f"{self.folder} is damaged; copy the bundle again") from error


def _export(checkpoint: Checkpoint, folder: Path) -> None:
    say(f"Preparing the encoder in {folder}. This takes under a minute, once.")
    from recognition.encoder.export import export

    with atomic_folder(folder) as scratch:
        export(checkpoint, scratch)


def _open_graph(path: Path, input_shape: list[int]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    graph = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    if [each.shape for each in graph.get_inputs()] != [input_shape]:
        raise ValueError(f"{path} is another graph")
    return graph


def _run_each(
    graph: onnxruntime.InferenceSession, prepare: Callable[[Any], np.ndarray], items: Iterable[Any]
) -> np.ndarray:
    with ThreadPoolExecutor(worker_count()) as pool:
        rows = pool.map(lambda item: graph.run(None, {"input": prepare(item)[None]})[0][0], items)
        return unit_rows(np.concatenate(list(rows)))
