"""Start ONNX Runtime for one photo a call, on one core, with no network use."""

import os
from pathlib import Path
from typing import Any

import numpy as np

# What nearly all image models were trained with, on levels from 0 to 1.
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def session_for(model: Path) -> Any:
    # Its official builds report usage to their maker, from import on, unless this is set.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Photos run side by side, which scales better than splitting one, and rounds the same always.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # Errors come as exceptions too.
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
