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
    encoder = chosen_encoder(workspace)
    if not isinstance(encoder, Siglip) or (device := chosen_device(workspace)) == "cpu":
        return encoder
    return gpu_encoder(encoder.checkpoint, device)


def chosen_device(workspace: Workspace) -> str:
    """What `embed.device` comes to on this machine."""
    device = workspace.params("embed", EmbedParams).device
    if device == "auto":
        # Importing PyTorch takes seconds, so ask it only where there is a driver.
        return gpu_or_cpu() if shutil.which("nvidia-smi") else "cpu"
    if device != "cpu":
        require_device(device, "embed.device")
    return device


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


def gpu_encoder(checkpoint: Checkpoint, device: str) -> Siglip:
    from recognition.encoder.pytorch import TorchEncoder

    return TorchEncoder(device, GPU_PRECISION, checkpoint)
