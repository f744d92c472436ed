"""SigLIP 2, which puts photos and dish names in one space."""

import shutil
from importlib.util import find_spec

from crawler.errors import UserError
from recognition.encoder.base import Encoder

MODEL_EXTRA = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers", "torch", "transformers")


def require_model_extra() -> None:
    if missing := [name for name in MODEL_EXTRA if find_spec(name) is None]:
        raise UserError(f"{missing[0]} is not installed; install menuset with its extra, `menuset[model]`")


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
