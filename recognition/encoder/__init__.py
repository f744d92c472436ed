"""SigLIP 2, which puts photos and dish names in one space."""

import shutil
from functools import cache

from menuset.errors import UserError
from recognition.encoder.base import Encoder

GPU_PRECISION = "float16"


def load_encoder() -> Encoder:
    """The fastest encoder for bulk work on this machine. Weights load on first use."""
    from recognition.encoder.cpu import CpuEncoder

    # Importing PyTorch takes seconds, so ask it only where there is a driver.
    if shutil.which("nvidia-smi"):
        import torch

        from recognition.encoder.pytorch import TorchEncoder

        if torch.cuda.is_available():
            return TorchEncoder("cuda", GPU_PRECISION)
    return CpuEncoder()


def worker_precision(gpu: bool) -> str:
    from recognition.encoder.cpu import CpuEncoder

    return GPU_PRECISION if gpu else CpuEncoder.precision


@cache
def worker_encoder(gpu: bool) -> Encoder:
    """One for each Ray process. It never falls back, as the driver has named the cache for its precision."""
    from recognition.encoder.cpu import CpuEncoder

    encoder = load_encoder() if gpu else CpuEncoder()
    if encoder.precision != worker_precision(gpu):
        raise UserError("a Ray worker has a GPU that PyTorch cannot use; install PyTorch with CUDA there")
    return encoder
