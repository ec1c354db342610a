"""Download SigLIP 2, and keep the parts that Exempla runs."""

import io
import threading
from pathlib import Path

import numpy as np

from exempla._base.folders import model_folder
from exempla._base.progress import Notice, Progress
from exempla.features.hub import checked_file
from exempla.features.runtime import store_built

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
_WEIGHTS_SHA256 = "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"
_TOKENIZER_SHA256 = "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"
KEY = f"siglip2-base-{REVISION[:8]}-int8-1"
WIDTH = 768
DOWNLOAD_SIZE = "1.5 GB"
PICTURE_GRAPH, TEXT_GRAPH = "pictures.onnx", "text.onnx"
TOKEN_TABLE, TOKENIZER = "tokens.npy", "tokenizer.json"

_installing = threading.Lock()


def path_of(part: str) -> Path:
    return model_folder() / KEY / part


def is_installed() -> bool:
    return all(path_of(at).is_file() for at in (PICTURE_GRAPH, TEXT_GRAPH, TOKEN_TABLE, TOKENIZER))


def install(progress: Progress) -> None:
    """Unless it is there already."""
    with _installing:
        if not is_installed():
            _build(progress)


def _build(progress: Progress) -> None:
    from safetensors import safe_open

    from exempla.features.siglip.graph import picture_graph, text_graph

    progress(Notice(f"Downloading SigLIP 2, the model for words ({DOWNLOAD_SIZE}, once)"))
    tokenizer = checked_file(REPOSITORY, TOKENIZER, REVISION, _TOKENIZER_SHA256)
    weights = checked_file(REPOSITORY, "model.safetensors", REVISION, _WEIGHTS_SHA256)
    progress("Preparing the model")
    store_built(path_of(TOKENIZER), tokenizer.read_bytes())
    with safe_open(weights, "np") as tensors:
        store_built(path_of(PICTURE_GRAPH), picture_graph(tensors.get_tensor))
        store_built(path_of(TEXT_GRAPH), text_graph(tensors.get_tensor))
        # Half of the model, of which a query needs a few rows. So it stays out of the graph.
        table = tensors.get_tensor("text_model.embeddings.token_embedding.weight").astype("<f2")
    np.save(packed := io.BytesIO(), table)
    store_built(path_of(TOKEN_TABLE), packed.getvalue())
