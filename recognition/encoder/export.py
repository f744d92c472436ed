"""Making the CPU's graphs from a checkpoint's published weights."""

from pathlib import Path

import numpy as np
from safetensors import safe_open

from recognition.encoder.checkpoints import PATCH, TOKENS, Checkpoint
from recognition.encoder.graph import Graph
from recognition.encoder.tokens import save_vocabulary


def export(checkpoint: Checkpoint, folder: Path) -> None:
    save_vocabulary(checkpoint.file("tokenizer.json"), folder)
    with safe_open(checkpoint.file("model.safetensors"), "np") as file:
        table = file.get_tensor("text_model.embeddings.token_embedding.weight").astype(np.float16)
        np.save(folder / "token_vectors.npy", table)
        del table
        for name, tower in (("photos", _photo_tower), ("names", _name_tower)):
            graph = Graph(file.get_tensor, checkpoint.dimensions)
            graph.save(tower(graph, checkpoint), folder / f"{name}.onnx")


def _photo_tower(graph: Graph, checkpoint: Checkpoint) -> str:
    pixels = graph.input("input", [1, 3, checkpoint.side, checkpoint.side])
    patches = graph.layer("vision_model.embeddings.patch_embedding")
    grid = graph.node("Conv", pixels, *patches, strides=[PATCH, PATCH])
    tokens = graph.node("Transpose", graph.node("Reshape", grid, np.array([0, 0, -1])), perm=[0, 2, 1])
    tokens = graph.node("Add", tokens, graph.weights("vision_model.embeddings.position_embedding.weight"))
    for number in range(checkpoint.layers):
        block = f"vision_model.encoder.layers.{number}"
        tokens = graph.self_attention(tokens, block)
        tokens = graph.feed_forward(tokens, f"{block}.layer_norm2", f"{block}.mlp")
    return _pooled(graph, graph.norm(tokens, "vision_model.post_layernorm"), "vision_model.head")


def _pooled(graph: Graph, tokens: str, head: str) -> str:
    """One learnt query attends to all the tokens."""
    weights, biases = (
        np.split(graph.weights(f"{head}.attention.in_proj_{part}"), 3) for part in ("weight", "bias")
    )
    query = graph.weights(f"{head}.probe") @ weights[0].T + biases[0]
    keys, values = (graph.exact_linear(tokens, weights[part], biases[part]) for part in (1, 2))
    pooled = graph.exact_linear(graph.attend(query, keys, values), *graph.layer(f"{head}.attention.out_proj"))
    return graph.feed_forward(pooled, f"{head}.layernorm", f"{head}.mlp", exact=True)


def _name_tower(graph: Graph, checkpoint: Checkpoint) -> str:
    """Starts from token vectors, so that their large table stays out of the graph and is memory-mapped."""
    tokens = graph.input("input", [1, TOKENS, checkpoint.dimensions])
    tokens = graph.node("Add", tokens, graph.weights("text_model.embeddings.position_embedding.weight"))
    for number in range(checkpoint.layers):
        block = f"text_model.encoder.layers.{number}"
        tokens = graph.self_attention(tokens, block)
        if number == checkpoint.layers - 1:
            # The text's vector comes from its last token alone.
            tokens = graph.node("Gather", tokens, np.array([-1]), axis=1)
        tokens = graph.feed_forward(tokens, f"{block}.layer_norm2", f"{block}.mlp")
    return graph.exact_linear(
        graph.norm(tokens, "text_model.final_layer_norm"), *graph.layer("text_model.head")
    )
