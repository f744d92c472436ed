"""Choosing a device. No GPU is at hand, so PyTorch's tensors on one are stood in for."""

import sys
import warnings
from concurrent.futures import Future
from pathlib import Path
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
import torch

from menuset.compute.cluster import connected_ray
from menuset.errors import UserError
from recognition.encoder import bulk_encoder, cluster, pytorch
from recognition.encoder.checkpoints import BASE
from recognition.encoder.cluster import uses_gpus, worker_encoder
from recognition.encoder.cpu import CpuEncoder
from recognition.encoder.devices import gpu_or_cpu
from tests.helpers import HERE, set_params, write
from tests.ray_cluster import running_cluster
from tests.recognition.releases import circle

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Gives the encoder for a value of embed.device, on a machine with a driver and one GPU."""
    monkeypatch.chdir(tmp_path)

    def choose(device, gpu="works"):
        def ones(*shape, dtype, device):
            if gpu == "old":
                warnings.warn("sm_61 is not compatible with the current PyTorch installation", stacklevel=1)
                raise RuntimeError(f"{NO_KERNEL}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")
            if device not in ("cuda", "cuda:0"):
                raise RuntimeError("CUDA error: invalid device ordinal")
            return torch.zeros(shape)

        monkeypatch.setattr("shutil.which", lambda name: None if gpu == "none" else name)
        monkeypatch.setattr(torch, "ones", ones)
        if gpu == "no transformers":
            monkeypatch.setitem(sys.modules, "transformers", None)
        if gpu == "no torch":
            monkeypatch.setitem(sys.modules, "torch", None)
        Path("params.yaml").write_text(f"embed:\n  encoder: base\n{f'  device: {device}' if device else ''}")
        return bulk_encoder(HERE)

    gpu_or_cpu.cache_clear()
    yield choose
    gpu_or_cpu.cache_clear()


@pytest.mark.parametrize(("given", "used"), [(None, "cuda"), ("auto", "cuda"), ("cuda:0", "cuda:0")])
def test_a_gpu_that_works_is_used(machine, capsys, given, used):
    encoder = machine(given)
    assert (encoder.device, encoder.precision, capsys.readouterr().err) == (used, "float16", "")


@pytest.mark.parametrize(("device", "gpu"), [("cpu", "works"), ("cpu", "old"), ("auto", "none")])
def test_the_cpu_is_used_without_a_word(machine, capsys, device, gpu):
    assert isinstance(machine(device, gpu), CpuEncoder)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("gpu", "why"), [("old", NO_KERNEL), ("no torch", "model extra"), ("no transformers", "model extra")]
)
def test_an_unusable_gpu_is_one_line_under_auto_and_an_error_when_named(machine, capsys, recwarn, gpu, why):
    assert isinstance(machine("auto", gpu), CpuEncoder)
    [line] = capsys.readouterr().err.splitlines()
    assert why in line
    assert not recwarn
    with pytest.raises(UserError, match=f"embed.device asks for cuda.*{why}"):
        machine("cuda", gpu)
    with pytest.raises(UserError, match=f"Ray worker.*{why}"):
        worker_encoder(BASE, True)


@pytest.mark.parametrize("device", ["cuda:1", "gpu", "cuda:one", "0"])
def test_a_device_that_is_not_there_is_refused(machine, device):
    with pytest.raises(UserError, match=r"embed\.device"):
        machine(device)


@pytest.mark.parametrize(
    ("setting", "nodes", "tried", "uses"),
    [
        ("auto", [{"CPU": 4, "GPU": 1}, {"CPU": 4}, {"CPU": 8, "GPU": 2}], ["0", "2"], True),
        ("cuda", [{"CPU": 4, "GPU": 1}], ["0"], True),
        ("cpu", [{"CPU": 4, "GPU": 1}], [], False),
        ("auto", [{"CPU": 4}], [], False),
        ("auto", [{"GPU": 1}, {"CPU": 4}], [], False),
    ],
)
def test_a_clusters_gpus_are_used_if_they_may_be_and_can_take_tasks(
    workspace, monkeypatch, setting, nodes, tried, uses
):
    ray, asked = ModuleType("ray"), []
    ray.nodes = lambda: [
        {"Alive": True, "NodeID": str(number), "NodeManagerAddress": "", "Resources": resources}
        for number, resources in enumerate(nodes)
    ]
    monkeypatch.setattr(cluster, "run_on_each_gpu_node", lambda *given: [asked.append(n) for n in given[-1]])
    set_params(embed={"device": setting})
    assert (uses_gpus(HERE, ray), asked) == (uses, tried)


@pytest.mark.slow
def test_a_ray_node_with_an_unusable_gpu_is_one_line_under_auto_and_an_error_when_named(
    workspace, monkeypatch, capsys
):
    def uses(setting):
        set_params(compute={"ray": nodes.address}, embed={"device": setting})
        return uses_gpus(HERE, connected_ray(HERE))

    # Ray takes the node's word that it has a GPU. This makes it unusable on any machine.
    code = f"float16 = 0\ndef ones(*_, **__): raise OSError({NO_KERNEL!r})"
    monkeypatch.setenv("PYTHONPATH", str(write(workspace / "old" / "torch.py", code).parent))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    with running_cluster(workers=0) as nodes:
        nodes.add_worker(gpus=1)
        assert not uses("auto") and not uses("auto")
        assert capsys.readouterr().err.count(f"Ray node 127.0.0.1 cannot be used: {NO_KERNEL}\n") == 1
        with pytest.raises(UserError, match=f"embed.device asks for cuda.*{NO_KERNEL}"):
            uses("cuda")


@pytest.mark.parametrize("fault", ["not a number", "out of memory"])
def test_a_gpu_that_fails_midway_is_one_error_and_gives_nothing_to_cache(fault):
    def tower(inputs):
        if fault == "out of memory":
            raise torch.OutOfMemoryError
        return SimpleNamespace(pooler_output=torch.tensor([[1, torch.inf]]))

    encoder = pytorch.TorchEncoder("cpu", "float32")
    encoder.model = SimpleNamespace(vision_model=tower, dtype=torch.float32)
    with pytest.raises(UserError, match=f"{fault}.*embed.device"):
        encoder.embed_photos([circle("red")])


def test_the_gpu_loop_gives_the_tower_the_cpu_s_pixels_in_order_and_decodes_little_ahead(monkeypatch):
    photos = [circle(colour) for colour in ("red", "green", "blue", "black")] * 3 + [circle("orange")]
    submitted, ahead, seen = [], [], []

    def submit(pool, function, content):
        submitted.append(future := Future())
        future.set_result(function(content))
        return future

    def tower(inputs):
        seen.extend(inputs.numpy())
        ahead.append(len(submitted) - len(seen))
        return SimpleNamespace(pooler_output=inputs.mean((2, 3)))

    monkeypatch.setattr(pytorch, "BATCH", 2)
    monkeypatch.setattr(pytorch.ThreadPoolExecutor, "submit", submit)
    encoder = pytorch.TorchEncoder("cpu", "float32")
    encoder.model = SimpleNamespace(vision_model=tower, dtype=torch.float32)
    assert len(encoder.embed_photos(photos)) == len(photos)
    np.testing.assert_allclose(seen, list(map(encoder.pixels, photos)), atol=1e-6)
    assert max(ahead) == 2 * pytorch.BATCHES_AHEAD
