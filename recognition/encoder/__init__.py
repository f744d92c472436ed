"""The encoder, which puts photos and dish names in one space. `embed.encoder` chooses it."""

import shutil
from functools import cache

from pydantic import Field

from menuset.errors import UserError
from menuset.params import Section
from menuset.user_code import UserCode
from menuset.workspace import Workspace
from recognition.encoder.base import Encoder, Siglip
from recognition.encoder.checkpoints import BASE, CHECKPOINTS, Checkpoint
from recognition.encoder.devices import gpu_or_cpu, require_device
from recognition.encoder.own import OwnEncoder

GPU_PRECISION = "float16"


class EmbedParams(Section):
    encoder: str
    device: str = Field(pattern=r"^(auto|cpu|cuda|cuda:[0-9]+)$")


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
    """The same encoder, on `embed.device`. A user's own encoder chooses its device itself."""
    encoder, device = chosen_encoder(workspace), workspace.params("embed", EmbedParams).device
    if not isinstance(encoder, Siglip):
        return encoder
    if device == "auto":
        # Importing PyTorch takes seconds, so ask it only where there is a driver.
        device = gpu_or_cpu() if shutil.which("nvidia-smi") else "cpu"
    elif device != "cpu":
        require_device(device, "embed.device")
    return encoder if device == "cpu" else _gpu_encoder(encoder.checkpoint, device)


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


def _gpu_encoder(checkpoint: Checkpoint, device: str) -> Siglip:
    from recognition.encoder.pytorch import TorchEncoder

    return TorchEncoder(device, GPU_PRECISION, checkpoint)


def worker_precision(gpu: bool) -> str:
    return GPU_PRECISION if gpu else cpu_encoder().precision


@cache
def worker_encoder(checkpoint: Checkpoint, gpu: bool) -> Encoder:
    """One for each Ray process. It never falls back, as the driver has named the cache for its precision."""
    if not gpu:
        return cpu_encoder(checkpoint)
    require_device("cuda", "a Ray worker with a GPU")
    return _gpu_encoder(checkpoint, "cuda")
