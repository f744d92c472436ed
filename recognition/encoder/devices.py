"""Whether a GPU can be used. PyTorch is imported only to try one."""

import warnings
from functools import cache

from menuset.console import say
from menuset.errors import UserError
from recognition.requirements import lack_of_model_extra


@cache
def gpu_or_cpu() -> str:
    """For a machine that seems to have a GPU."""
    if fault := fault_of("cuda"):
        say(f"Using the CPU, since the GPU cannot be used: {fault}")
        return "cpu"
    return "cuda"


def require_device(device: str, asker: str) -> None:
    if fault := fault_of(device):
        raise UserError(f"{asker} asks for {device}, which cannot be used: {fault}")


def fault_of(device: str) -> str | None:
    """Runs a product there, since PyTorch calls a GPU available even when it has no kernels for it."""
    if lack := lack_of_model_extra("a GPU"):
        return lack
    try:
        with warnings.catch_warnings(action="ignore"):
            import torch

            square = torch.ones(8, 8, dtype=torch.float16, device=device)
            (square @ square).cpu()
    # A missing library, a build without CUDA, an old driver and a missing kernel share no other class.
    except Exception as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None
