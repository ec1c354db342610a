"""DINOv2-small as an ONNX graph."""

from collections.abc import Callable

import numpy as np
from onnx import TensorProto

from exempla._base.arrays import Floats
from exempla.features.runtime import IMAGENET_DEVIATION, IMAGENET_MEAN
from exempla.features.transformer import Graph, Layout

_LAYERS, _WIDTH, _TRAINED_GRID = 12, 384, 37
_LAYOUT = Layout(
    heads=6,
    activation="Gelu",
    norms=("norm1", "norm2"),
    projections=(
        "attention.attention.query",
        "attention.attention.key",
        "attention.attention.value",
    ),
    attention_output="attention.output.dense",
    layer_scales=("layer_scale1.lambda1", "layer_scale2.lambda1"),
)


def build_graph(tensor: Callable[[str], Floats]) -> bytes:
    """A model from `patches` (rows × columns × 588 RGB bytes) to the class and patch tokens."""
    tokens = _embeddings(graph := Graph(tensor, _LAYOUT))
    for layer in range(_LAYERS):
        tokens = graph.block(tokens, f"encoder.layer.{layer}")
    return graph.model(
        "patches", np.uint8, ["rows", "columns", 588], graph.norm(tokens, "layernorm")
    )


def _embeddings(graph: Graph) -> str:
    kernel, bias = graph.pair("embeddings.patch_embeddings.projection")
    # The pixels' normalisation folds into the projection.
    kernel = kernel.transpose(2, 3, 1, 0) / IMAGENET_DEVIATION[:, None]
    bias = bias - (kernel * IMAGENET_MEAN[:, None]).sum(axis=(0, 1, 2))
    levels = graph.add("Cast", "patches", to=TensorProto.FLOAT)
    patches = graph.add("MatMul", levels, kernel.reshape(-1, _WIDTH) / 255)

    positions = graph.tensor("embeddings.position_embeddings")
    grid = (positions[0, 1:] + bias).reshape(_TRAINED_GRID, -1)
    fitted = graph.add(
        "Reshape",
        graph.add("MatMul", _resampling(graph, 0), grid),
        np.array([-1, _TRAINED_GRID, _WIDTH]),
    )
    placed = graph.add("Add", patches, graph.add("MatMul", _resampling(graph, 1), fitted))
    class_token = graph.tensor("embeddings.cls_token") + positions[:, :1]
    return graph.add(
        "Concat", class_token, graph.add("Reshape", placed, np.array([1, -1, _WIDTH])), axis=1
    )


def _resampling(graph: Graph, axis: int) -> str:
    """The matrix of bicubic weights along an axis. Resizing the grid itself is far slower."""
    length = graph.add("Shape", "patches", start=axis, end=axis + 1)
    shape = graph.add("Concat", length, np.array([_TRAINED_GRID]), axis=0)
    return graph.add("Resize", np.eye(_TRAINED_GRID, dtype=np.float32), "", "", shape, mode="cubic")
