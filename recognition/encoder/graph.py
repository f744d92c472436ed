"""A transformer's layers as an ONNX graph, from a checkpoint's weights."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from recognition.encoder.checkpoints import HEAD_WIDTH

RUNTIME = "com.microsoft"
# Seven bits, since sums of full-range products saturate on a CPU without VNNI.
LARGEST_WEIGHT = 64


class Graph:
    """Each method adds nodes, and returns the name of their result. Tokens have the shape (1, n, width)."""

    def __init__(self, weights: Callable[[str], np.ndarray], width: int) -> None:
        self.weights, self.width = weights, width
        self.inputs: list[onnx.ValueInfoProto] = []
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def input(self, name: str, shape: list[int | str]) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def node(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        return self.node_with_results(1, kind, *inputs, **attributes)[0]

    def node_with_results(self, count: int, kind: str, *inputs: Any, **attributes: Any) -> list[str]:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        results = [f"{kind}_{len(self.nodes)}_{number}" for number in range(count)]
        self.nodes.append(helper.make_node(kind, names, results, **attributes))
        return results

    def _constant(self, value: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def layer(self, *names: str) -> tuple[np.ndarray, np.ndarray]:
        """The weights of linear layers that share an input, as one."""
        weight, bias = ([self.weights(f"{name}.{part}") for name in names] for part in ("weight", "bias"))
        return np.concatenate(weight), np.concatenate(bias)

    def exact_linear(self, tokens: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.node("Add", self.node("MatMul", tokens, weight.T), bias)

    def linear(self, tokens: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """In eight bits. Tokens are brought to one range first, since a few are a thousand times the rest."""
        steps = np.maximum(np.abs(weight).max(axis=1), 1e-9) / LARGEST_WEIGHT
        rounded = np.round(weight / steps[:, None]).astype(np.int8).T
        largest = self.node("ReduceMax", self.node("Abs", tokens), np.array([-1]))
        scales = self.node("Max", largest, np.array(1e-3, np.float32))
        scaled = self.node("Div", tokens, scales)
        product = self.node("DynamicQuantizeMatMul", scaled, rounded, steps, domain=RUNTIME)
        return self.node("Add", self.node("Mul", product, scales), bias)

    def norm(self, tokens: str, name: str) -> str:
        return self.node("LayerNormalization", tokens, *self.layer(name), epsilon=1e-6)

    def attend(self, queries: str | np.ndarray, keys: str, values: str) -> str:
        heads = self.width // HEAD_WIDTH
        return self.node("MultiHeadAttention", queries, keys, values, num_heads=heads, domain=RUNTIME)

    def self_attention(self, tokens: str, block: str) -> str:
        together = self.layer(*(f"{block}.self_attn.{part}_proj" for part in "qkv"))
        projected = self.linear(self.norm(tokens, f"{block}.layer_norm1"), *together)
        parts = self.node_with_results(3, "Split", projected, axis=-1, num_outputs=3)
        attended = self.linear(self.attend(*parts), *self.layer(f"{block}.self_attn.out_proj"))
        return self.node("Add", tokens, attended)

    def feed_forward(self, tokens: str, norm: str, mlp: str, exact: bool = False) -> str:
        linear = self.exact_linear if exact else self.linear
        hidden = linear(self.norm(tokens, norm), *self.layer(f"{mlp}.fc1"))
        hidden = self.node("FastGelu", hidden, domain=RUNTIME)
        return self.node("Add", tokens, linear(hidden, *self.layer(f"{mlp}.fc2")))

    def save(self, result: str, path: Path) -> None:
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, [1, 1, self.width])
        graph = helper.make_graph(self.nodes, path.stem, self.inputs, [output], self.constants)
        operators = [helper.make_opsetid("", 18), helper.make_opsetid(RUNTIME, 1)]
        onnx.save(helper.make_model(graph, opset_imports=operators, ir_version=9), path)
