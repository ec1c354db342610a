"""Start ONNX Runtime for one photo a call, on one core, with no network use."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from exempla._base.atomic import write_atomically
from exempla._base.errors import ExemplaError

# What nearly all image models were trained with, on levels from 0 to 1.
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_sessions: dict[Path, Any] = {}
_loading = threading.Lock()


def built_session(model: Path, threads: int = 1) -> Any:
    """For a model that Exempla built. It is loaded once a process, when it is first needed."""
    with _loading:
        if model not in _sessions:
            with loading(model):
                _sessions[model] = session_for(model, threads)
        return _sessions[model]


@contextmanager
def loading(part: Path) -> Iterator[None]:
    """Explain a failure to load a file that `store_built` wrote."""
    try:
        yield
    except Exception as error:  # The libraries' errors share no base class.
        raise ExemplaError(
            f"Cannot load the model {part}: {error} Delete it to have it rebuilt."
        ) from error


def store_built(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        raise ExemplaError(
            f"Cannot store the model in {path.parent}: {error.strerror}. "
            "Set EXEMPLA_MODEL_DIR to another folder."
        ) from error


def session_for(model: Path, threads: int = 1) -> Any:
    # Its official builds report usage to their maker, from import on, unless this is set.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Photos run side by side, which scales better than splitting one, and rounds the same always.
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 4  # Errors come as exceptions too.
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
