"""SigLIP 2's two towers as ONNX graphs."""

from collections.abc import Callable

import numpy as np
from onnx import TensorProto

from exempla._base.arrays import Floats
from exempla.features.transformer import Graph, Layout

_LAYERS, _WIDTH, _PATCHES = 12, 768, 196
_MERGED_AFTER, _MERGED = 6, 76  # Layers, and tokens. It saves a fifth of the work.
_LAYOUT = Layout(
    heads=12,
    activation="FastGelu",
    norms=("layer_norm1", "layer_norm2"),
    projections=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    attention_output="self_attn.out_proj",
    has_outliers=True,
)


def picture_graph(tensor: Callable[[str], Floats]) -> bytes:
    """A model from `patches` (1 × 196 × 768 RGB bytes) to a vector."""
    graph = Graph(lambda name: tensor(f"vision_model.{name}"), _LAYOUT)
    kernel, bias = graph.pair("embeddings.patch_embedding")
    kernel = kernel.transpose(0, 2, 3, 1).reshape(_WIDTH, -1)
    # The scaling of levels to run from -1 to 1 folds into the projection.
    bias = bias - kernel.sum(axis=1) + graph.tensor("embeddings.position_embedding.weight")
    levels = graph.add("Cast", "patches", to=TensorProto.FLOAT)
    tokens = _encoded(graph, graph.exact_linear(levels, kernel / 127.5, bias), range(_MERGED_AFTER))
    tokens = _encoded(graph, graph.merged(tokens, _PATCHES, _MERGED), range(_MERGED_AFTER, _LAYERS))
    pooled = _pooled(graph, graph.norm(tokens, "post_layernorm"))
    return graph.model("patches", np.uint8, [1, _PATCHES, _WIDTH], pooled)


def text_graph(tensor: Callable[[str], Floats]) -> bytes:
    """A model from `tokens` (1 × 64 rows of the token table) to a vector."""
    graph = Graph(lambda name: tensor(f"text_model.{name}"), _LAYOUT)
    placed = graph.add("Add", "tokens", graph.tensor("embeddings.position_embedding.weight"))
    last = graph.add("Gather", _encoded(graph, placed, range(_LAYERS)), np.array([-1]), axis=1)
    output = graph.exact_linear(graph.norm(last, "final_layer_norm"), *graph.pair("head"))
    return graph.model("tokens", np.float32, [1, 64, _WIDTH], output)


def _encoded(graph: Graph, tokens: str, layers: range) -> str:
    for layer in layers:
        tokens = graph.block(tokens, f"encoder.layers.{layer}")
    return tokens


def _pooled(graph: Graph, tokens: str) -> str:
    """One learnt query attends to all tokens."""
    weights, biases = (
        np.split(graph.tensor(f"head.attention.in_proj_{part}"), 3) for part in ("weight", "bias")
    )
    query = graph.tensor("head.probe") @ weights[0].T + biases[0]
    keys, values = (graph.linear(tokens, weights[at], biases[at]) for at in (1, 2))
    attended = graph.attention(query, keys, values)
    pooled = graph.exact_linear(attended, *graph.pair("head.attention.out_proj"))
    return graph.perceptron(pooled, "head.layernorm", "head.mlp")
