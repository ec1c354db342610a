"""Build DINOv2-small as an ONNX graph with 8-bit weights, from its published tensors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from exempla._base.arrays import Floats
from exempla.features.runtime import IMAGENET_DEVIATION, IMAGENET_MEAN

_LAYERS, _HEADS, _WIDTH, _TRAINED_GRID, _EPSILON = 12, 6, 384, 37, 1e-6
_FUSED = "com.microsoft"


def build_graph(weights: dict[str, Floats]) -> bytes:
    """A model from `patches` (rows × columns × 588 RGB bytes) to the class and patch tokens."""
    graph = _Graph(weights)
    tokens = graph.embeddings()
    for layer in range(_LAYERS):
        tokens = graph.block(tokens, f"encoder.layer.{layer}")
    output = graph.add("LayerNormalization", tokens, *graph.pair("layernorm"), epsilon=_EPSILON)
    proto = helper.make_graph(
        graph.nodes,
        "dinov2-small",
        [helper.make_tensor_value_info("patches", TensorProto.UINT8, ["rows", "columns", 588])],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, "tokens", _WIDTH])],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return bytes(helper.make_model(proto, opset_imports=opsets, ir_version=8).SerializeToString())


def quantised(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Bytes and a scale for each output.

    Processors without VNNI add the products of two adjacent weights in 16 bits, and saturate. So
    the scale bounds each such pair's sum too, which costs under half a bit.
    """
    largest = np.maximum(
        np.abs(weight).max(axis=1), np.abs(weight[:, ::2] + weight[:, 1::2]).max(axis=1)
    )
    scales = np.maximum(largest / 127, 1e-30)
    return np.round(weight / scales[:, None]).astype(np.int8), scales


class _Graph:
    def __init__(self, weights: dict[str, Floats]) -> None:
        self._weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def pair(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def embeddings(self) -> str:
        kernel, bias = self.pair("embeddings.patch_embeddings.projection")
        # The pixels' normalisation folds into the projection.
        kernel = kernel.transpose(2, 3, 1, 0) / IMAGENET_DEVIATION[:, None]
        bias = bias - (kernel * IMAGENET_MEAN[:, None]).sum(axis=(0, 1, 2))
        levels = self.add("Cast", "patches", to=TensorProto.FLOAT)
        patches = self.add("MatMul", levels, kernel.reshape(-1, _WIDTH) / 255)

        positions = self._weights["embeddings.position_embeddings"]
        grid = (positions[0, 1:] + bias).reshape(_TRAINED_GRID, -1)
        fitted = self.add(
            "Reshape",
            self.add("MatMul", self._resampling(0), grid),
            np.array([-1, _TRAINED_GRID, _WIDTH]),
        )
        placed = self.add("Add", patches, self.add("MatMul", self._resampling(1), fitted))
        class_token = self._weights["embeddings.cls_token"] + positions[:, :1]
        return self.add(
            "Concat", class_token, self.add("Reshape", placed, np.array([1, -1, _WIDTH])), axis=1
        )

    def block(self, tokens: str, name: str) -> str:
        normed, shift = self._normed(tokens, f"{name}.norm1")
        projections = [
            self._linear(normed, *_after(shift, *self.pair(f"{name}.attention.attention.{part}")))
            for part in ("query", "key", "value")
        ]
        attended = self.add("MultiHeadAttention", *projections, domain=_FUSED, num_heads=_HEADS)
        tokens = self._residual(
            tokens, attended, f"{name}.attention.output.dense", f"{name}.layer_scale1"
        )
        normed, shift = self._normed(tokens, f"{name}.norm2")
        hidden = self.add(
            "Gelu",
            self._linear(normed, *_after(shift, *self.pair(f"{name}.mlp.fc1"))),
            domain=_FUSED,
        )
        return self._residual(tokens, hidden, f"{name}.mlp.fc2", f"{name}.layer_scale2")

    def _resampling(self, axis: int) -> str:
        """The matrix of bicubic weights along an axis. Resizing the grid itself is far slower."""
        length = self.add("Shape", "patches", start=axis, end=axis + 1)
        shape = self.add("Concat", length, np.array([_TRAINED_GRID]), axis=0)
        return self.add(
            "Resize", np.eye(_TRAINED_GRID, dtype=np.float32), "", "", shape, mode="cubic"
        )

    def _normed(self, tokens: str, name: str) -> tuple[str, tuple[Floats, Floats]]:
        """Normalise, and return the scale and shift left for the next weights to apply.

        Sharing the gain evenly between activations and weights leaves the fewest outliers in both.
        """
        gain, shift = self.pair(name)
        share = np.sqrt(np.abs(gain)) + np.float32(1e-6)
        return self.add("LayerNormalization", tokens, gain / share, epsilon=_EPSILON), (
            share,
            shift,
        )

    def _residual(self, tokens: str, update: str, dense: str, layer_scale: str) -> str:
        (weight, bias), scale = self.pair(dense), self._weights[f"{layer_scale}.lambda1"]
        return self.add("Add", tokens, self._linear(update, weight * scale[:, None], bias * scale))

    def _linear(self, source: str, weight: Floats, bias: Floats) -> str:
        steps, scales = quantised(weight)
        return self.add("DynamicQuantizeMatMul", source, steps.T, scales, "", bias, domain=_FUSED)

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name


def _after(affine: tuple[Floats, Floats], weight: Floats, bias: Floats) -> tuple[Floats, Floats]:
    """The linear layer that also applies this scale and shift to its input."""
    scale, shift = affine
    return weight * scale, bias + (weight * shift).sum(axis=1)
