"""Choosing a device. No GPU is at hand, so PyTorch's tensors on one are stood in for."""

import sys
import warnings
from concurrent.futures import Future
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from menuset.errors import UserError
from recognition.encoder import bulk_encoder, pytorch, worker_encoder
from recognition.encoder.checkpoints import BASE
from recognition.encoder.cpu import CpuEncoder
from recognition.encoder.devices import gpu_or_cpu
from tests.helpers import HERE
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
