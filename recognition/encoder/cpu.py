"""The encoder on a CPU, through ONNX Runtime."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from filelock import FileLock
from platformdirs import user_cache_path

from crawler.atomic import atomic_folder
from crawler.console import say
from curation.photo_work import worker_count
from recognition.encoder.base import REVISION, pixels, unit_rows
from recognition.encoder.tokens import Vocabulary


class CpuEncoder:
    """Runs one input at a time on each core: a batch would share its quantisation scales."""

    # Names the export and the cached embeddings, so the number goes up when either would change.
    precision = "int8.2"

    @cached_property
    def folder(self) -> Path:
        """The exported graphs, which every workspace on this machine shares."""
        folder = user_cache_path("menuset") / f"siglip2-{REVISION[:12]}-{self.precision}"
        if not folder.exists():
            with FileLock(f"{folder}.lock"):
                if not folder.exists():
                    say(f"Preparing the encoder in {folder}. This takes a minute or two, once.")
                    from recognition.encoder.export import export

                    with atomic_folder(folder) as scratch:
                        export(scratch)
        return folder

    @cached_property
    def photo_tower(self) -> onnxruntime.InferenceSession:
        return _open_graph(self.folder / "photos.onnx")

    @cached_property
    def name_tower(self) -> onnxruntime.InferenceSession:
        return _open_graph(self.folder / "names.onnx")

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.folder)

    def embed_photos(self, contents: Sequence[bytes]) -> np.ndarray:
        return _run_each(self.photo_tower, pixels, contents)

    def embed_names(self, names: Sequence[str]) -> np.ndarray:
        table = np.load(self.folder / "token_vectors.npy", mmap_mode="r")
        ids = self.vocabulary.token_ids(names)
        return _run_each(self.name_tower, lambda row: table[row].astype(np.float32), ids)


def _open_graph(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _run_each(
    graph: onnxruntime.InferenceSession, prepare: Callable[[Any], np.ndarray], items: Iterable[Any]
) -> np.ndarray:
    with ThreadPoolExecutor(worker_count()) as pool:
        rows = pool.map(lambda item: graph.run(None, {"input": prepare(item)[None]})[0], items)
        return unit_rows(np.concatenate(list(rows)))
