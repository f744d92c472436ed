"""Exporting the encoder to quantised ONNX graphs, which then run without PyTorch."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from recognition.encoder.base import DIMENSIONS, SIDE, TOKENS, checkpoint_file
from recognition.encoder.pytorch import load_checkpoint
from recognition.encoder.tokens import save_vocabulary


class ScaledLinear(torch.nn.Module):
    """Brings each token to one range. A few are a thousand times the rest, and would take all eight bits."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        scales = tokens.abs().amax(-1, keepdim=True).clamp(min=1e-3)
        return torch.nn.functional.linear(tokens / scales, self.layer.weight) * scales + self.layer.bias


class PhotoTower(torch.nn.Module):
    def __init__(self, tower: torch.nn.Module) -> None:
        super().__init__()
        self.tower = tower
        for name, module in list(tower.encoder.named_modules()):
            if isinstance(module, torch.nn.Linear):
                tower.encoder.set_submodule(name, ScaledLinear(module))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.tower(pixels).pooler_output


class NameTower(torch.nn.Module):
    """Starts from token vectors, so that their large table stays out of the graph and is memory-mapped."""

    def __init__(self, tower: torch.nn.Module) -> None:
        super().__init__()
        self.tower = tower

    def forward(self, token_vectors: torch.Tensor) -> torch.Tensor:
        states = self.tower.encoder(token_vectors + self.tower.embeddings.position_embedding.weight)
        return self.tower.head(self.tower.final_layer_norm(states.last_hidden_state[:, -1]))


def export(folder: Path) -> None:
    model = load_checkpoint("float32", "eager").requires_grad_(False)
    save_vocabulary(checkpoint_file("tokenizer.json"), folder)
    np.save(folder / "token_vectors.npy", model.text_model.embeddings.token_embedding.weight.half().numpy())
    photos, names = PhotoTower(model.vision_model), NameTower(model.text_model)
    _export_tower(photos, torch.zeros(1, 3, SIDE, SIDE), folder / "photos.onnx", "/head/")
    # The input of each block's second MLP layer has outliers that eight bits cannot hold.
    _export_tower(names, torch.zeros(1, TOKENS, DIMENSIONS), folder / "names.onnx", "/fc2/")


def _export_tower(tower: torch.nn.Module, example: torch.Tensor, path: Path, unquantised: str) -> None:
    # Both tools warn at length about cases that a graph of one fixed shape never meets.
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(tower.eval(), (example,), path, input_names=["input"], dynamo=False)
            exact = [node.name for node in onnx.load(path).graph.node if unquantised in node.name]
            quantize_dynamic(
                path,
                path,
                op_types_to_quantize=["MatMul"],
                nodes_to_exclude=exact,
                per_channel=True,
                # Without VNNI, sums of full-range products saturate.
                reduce_range=True,
                weight_type=QuantType.QInt8,
            )
    finally:
        logging.disable(logging.NOTSET)
