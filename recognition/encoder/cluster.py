"""Embedding photos on Ray: whether its GPUs do it, and each process's encoder."""

from functools import cache
from types import ModuleType

from menuset.compute.ray_tasks import gpu_nodes, run_on_each_gpu_node
from menuset.console import say
from menuset.errors import UserError
from menuset.workspace import Workspace
from recognition.encoder import GPU_PRECISION, EmbedParams, cpu_encoder, gpu_encoder
from recognition.encoder.base import Encoder
from recognition.encoder.checkpoints import Checkpoint
from recognition.encoder.devices import fault_of, require_device


def uses_gpus(workspace: Workspace, ray: ModuleType) -> bool:
    """One answer for the whole cluster, since a cache holds one precision."""
    setting = workspace.params("embed", EmbedParams).device
    if setting == "cpu" or not (nodes := gpu_nodes(ray)):
        return False
    return _all_work(ray, tuple(nodes.items()), setting)


@cache
def _all_work(ray: ModuleType, nodes: tuple[tuple[str, str], ...], setting: str) -> bool:
    faults = run_on_each_gpu_node(ray, fault_of, "cuda", [node_id for node_id, _ in nodes])
    for (_, address), fault in zip(nodes, faults, strict=True):
        if fault:
            why = f"the GPU of the Ray node {address} cannot be used: {fault}"
            if setting != "auto":
                raise UserError(f"embed.device asks for {setting}, but {why}")
            say(f"Using the cluster's CPUs, since {why}")
            return False
    return True


def worker_precision(gpu: bool) -> str:
    return GPU_PRECISION if gpu else cpu_encoder().precision


@cache
def worker_encoder(checkpoint: Checkpoint, gpu: bool) -> Encoder:
    """One for each Ray process. It never falls back, as the driver has named the cache for its precision."""
    if not gpu:
        return cpu_encoder(checkpoint)
    require_device("cuda", "a Ray worker with a GPU")
    return gpu_encoder(checkpoint, "cuda")
