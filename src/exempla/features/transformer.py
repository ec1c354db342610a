"""Build a transformer as an ONNX graph with 8-bit weights, from its published tensors."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from exempla._base.arrays import Floats

_EPSILON = 1e-6
_FUSED = "com.microsoft"


class Layout(NamedTuple):
    """How a model names the tensors of a block, and what else sets its blocks apart."""

    heads: int
    activation: str
    norms: tuple[str, str]
    projections: tuple[str, str, str]  # Query, key and value.
    attention_output: str
    layer_scales: tuple[str, str] = "", ""
    # Whether a few of its tokens are so large that one scale for all would round the others away.
    has_outliers: bool = False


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


class Graph:
    """Its methods add nodes, and take and return the names of values."""

    def __init__(self, tensor: Callable[[str], Floats], layout: Layout) -> None:
        self.tensor, self._layout = tensor, layout
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._log_sizes, self._queries = "", 0  # Once tokens are merged.

    def model(self, name: str, dtype: Any, shape: Sequence[int | str], output: str) -> bytes:
        """With one input, of this name, type and shape."""
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        proto = helper.make_graph(
            self._nodes,
            "transformer",
            [helper.make_tensor_value_info(name, kind, shape)],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(
            helper.make_model(proto, opset_imports=opsets, ir_version=8).SerializeToString()
        )

    def pair(self, name: str) -> tuple[Floats, Floats]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def add(
        self, operator: str, *inputs: str | NDArray[Any], output: int = 0, **attributes: Any
    ) -> str:
        """Returns the operator's `output`, which is its last."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"value{len(self._nodes)}-{at}" for at in range(1 + output)]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs[-1]

    def block(self, tokens: str, name: str) -> str:
        layout = self._layout
        scales = [self.tensor(f"{name}.{at}") if at else None for at in layout.layer_scales]
        normed, shift = self._normed(tokens, f"{name}.{layout.norms[0]}")
        weights = (_after(shift, *self.pair(f"{name}.{part}")) for part in layout.projections)
        attended = self.attention(*(self.linear(normed, *each) for each in weights))
        tokens = self._residual(tokens, attended, f"{name}.{layout.attention_output}", scales[0])
        return self.perceptron(tokens, f"{name}.{layout.norms[1]}", f"{name}.mlp", scales[1])

    def attention(self, queries: str | Floats, keys: str, values: str) -> str:
        heads = self._layout.heads
        inputs = [queries, keys, values]
        if self._log_sizes:
            count = self._queries if isinstance(queries, str) else queries.shape[1]
            inputs += ["", "", self.add("Expand", self._log_sizes, np.array([1, 1, count, 1]))]
        return self.add("MultiHeadAttention", *inputs, domain=_FUSED, num_heads=heads)

    def merged(self, tokens: str, count: int, fewer: int) -> str:
        """Token merging (after Bolya et al., 2023), once. `tokens` is (1, count, width).

        The `fewer` tokens that lie nearest to an earlier one each join the nearest that stays.
        Attention then counts a token as often as it has members.
        """
        add, left = self.add, count - fewer
        tokens = add("Squeeze", tokens, np.array([0]))
        squares = add("ReduceSumSquare", tokens, axes=[1])
        distances = add("Gemm", tokens, tokens, squares, transB=1, alpha=-2.0)
        distances = add("Add", distances, add("Transpose", squares))  # Squared, (count, count).
        to_earlier = add("Add", distances, np.triu(np.full((count, count), 1e30, np.float32)))
        nearest = add("ReduceMin", to_earlier, axes=[1], keepdims=0)
        order = add("TopK", nearest, np.array([count]), largest=0, output=1)
        moving, staying = (add("Gather", order, at) for at in np.split(np.arange(count), [fewer]))
        options = add("Gather", add("Gather", distances, moving), staying, axis=1)
        hosts = add("ArgMin", options, axis=1, keepdims=0)
        joins = add("Gather", np.eye(left, dtype=np.float32), hosts, axis=1)  # (left, fewer)
        joined = add("MatMul", joins, add("Gather", tokens, moving))
        sizes = add("Add", add("ReduceSum", joins, np.array([1])), np.ones(1, np.float32))
        self._log_sizes = add("Reshape", add("Log", sizes), np.array([1, 1, 1, left]))
        self._queries = left
        means = add("Div", add("Add", add("Gather", tokens, staying), joined), sizes)
        return add("Unsqueeze", means, np.array([0]))

    def perceptron(self, tokens: str, norm: str, name: str, scale: Floats | None = None) -> str:
        normed, shift = self._normed(tokens, norm)
        hidden = self.linear(normed, *_after(shift, *self.pair(f"{name}.fc1")))
        hidden = self.add(self._layout.activation, hidden, domain=_FUSED)
        return self._residual(tokens, hidden, f"{name}.fc2", scale)

    def norm(self, tokens: str, name: str) -> str:
        return self.add("LayerNormalization", tokens, *self.pair(name), epsilon=_EPSILON)

    def linear(self, source: str, weight: Floats, bias: Floats) -> str:
        steps, scales = quantised(weight)
        if not self._layout.has_outliers:
            return self.add(
                "DynamicQuantizeMatMul", source, steps.T, scales, "", bias, domain=_FUSED
            )
        # ONNX Runtime computes these once for all the layers that share a source.
        lowest, highest = (self.add(end, source, axes=[-1]) for end in ("ReduceMin", "ReduceMax"))
        reach = self.add("Max", self.add("Neg", lowest), highest, np.array(1e-9, np.float32))
        levelled = self.add("Div", source, reach)
        product = self.add("DynamicQuantizeMatMul", levelled, steps.T, scales, domain=_FUSED)
        return self.add("Add", self.add("Mul", product, reach), bias)

    def exact_linear(self, source: str, weight: Floats, bias: Floats) -> str:
        return self.add("Add", self.add("MatMul", source, weight.T), bias)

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

    def _residual(self, tokens: str, update: str, dense: str, scale: Floats | None) -> str:
        weight, bias = self.pair(dense)
        if scale is not None:
            weight, bias = weight * scale[:, None], bias * scale
        return self.add("Add", tokens, self.linear(update, weight, bias))

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name


def _after(affine: tuple[Floats, Floats], weight: Floats, bias: Floats) -> tuple[Floats, Floats]:
    """The linear layer that also applies this scale and shift to its input."""
    scale, shift = affine
    return weight * scale, bias + (weight * shift).sum(axis=1)
