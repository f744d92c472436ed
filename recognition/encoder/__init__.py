"""The encoder, which puts photos and dish names in one space. `embed.encoder` chooses it."""

import shutil
from functools import cache

from menuset.errors import UserError
from menuset.params import Section
from menuset.user_code import UserCode
from menuset.workspace import Workspace
from recognition.encoder.base import Encoder, Siglip
from recognition.encoder.checkpoints import BASE, CHECKPOINTS, Checkpoint
from recognition.encoder.own import OwnEncoder

GPU_PRECISION = "float16"


class EmbedParams(Section):
    encoder: str


def chosen_encoder(workspace: Workspace, name: str | None = None) -> Encoder:
    """For a few inputs, which take less time on the CPU than loading PyTorch does. It loads on first use."""
    name = name or workspace.params("embed", EmbedParams).encoder
    if checkpoint := CHECKPOINTS.get(name.lower()):
        return cpu_encoder(checkpoint)
    if ":" not in name:
        raise UserError(
            f"there is no encoder named {name!r}; embed.encoder is {', '.join(CHECKPOINTS)}, or module:name"
        )
    return OwnEncoder(UserCode(workspace.root, "embed.encoder", name))


def bulk_encoder(workspace: Workspace) -> Encoder:
    """The same encoder, in the fastest way that this machine has."""
    encoder = chosen_encoder(workspace)
    return _on_best_device(encoder.checkpoint) if isinstance(encoder, Siglip) else encoder


def setting_for(identity: dict[str, str]) -> str:
    """The value of `embed.encoder` for what a manifest records."""
    return next(
        (key for key, each in CHECKPOINTS.items() if each.identity == identity),
        identity.get("name", "unnamed"),
    )


@cache
def cpu_encoder(checkpoint: Checkpoint = BASE) -> Siglip:
    from recognition.encoder.cpu import CpuEncoder

    return CpuEncoder(checkpoint)


def _on_best_device(checkpoint: Checkpoint) -> Siglip:
    # Importing PyTorch takes seconds, so ask it only where there is a driver.
    if shutil.which("nvidia-smi"):
        import torch

        from recognition.encoder.pytorch import TorchEncoder

        if torch.cuda.is_available():
            return TorchEncoder("cuda", GPU_PRECISION, checkpoint)
    return cpu_encoder(checkpoint)


def worker_precision(gpu: bool) -> str:
    return GPU_PRECISION if gpu else cpu_encoder().precision


@cache
def worker_encoder(checkpoint: Checkpoint, gpu: bool) -> Encoder:
    """One for each Ray process. It never falls back, as the driver has named the cache for its precision."""
    encoder = _on_best_device(checkpoint) if gpu else cpu_encoder(checkpoint)
    if encoder.precision != worker_precision(gpu):
        raise UserError("a Ray worker has a GPU that PyTorch cannot use; install PyTorch with CUDA there")
    return encoder
