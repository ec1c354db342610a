"""A tiny ONNX model."""

import onnx
from onnx import TensorProto, helper


def mean_colour_model(path, shape, axes):
    graph = helper.make_graph(
        [helper.make_node("ReduceMean", ["image"], ["colour"], axes=axes, keepdims=0)],
        "mean",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("colour", TensorProto.FLOAT, None)],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path
    )
    return path
