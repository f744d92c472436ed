"""SigLIP 2, which puts photos and dish names in one space."""

import shutil

from recognition.encoder.base import Encoder


def load_encoder() -> Encoder:
    """The fastest encoder for bulk work on this machine. Weights load on first use."""
    from recognition.encoder.cpu import CpuEncoder

    # Importing PyTorch takes seconds, so ask it only where there is a driver.
    if shutil.which("nvidia-smi"):
        import torch

        from recognition.encoder.pytorch import TorchEncoder

        if torch.cuda.is_available():
            return TorchEncoder("cuda", "float16")
    return CpuEncoder()
