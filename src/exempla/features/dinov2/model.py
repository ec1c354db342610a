"""Download DINOv2-small, and run it on a picture."""

import math
import threading
from pathlib import Path

import numpy as np
from PIL import Image

from exempla._base.arrays import Floats
from exempla._base.folders import model_folder
from exempla._base.progress import Notice, Progress
from exempla.features import Extractor
from exempla.features.hub import checked_file
from exempla.features.runtime import built_session, store_built
from exempla.photos.picture import Picture

REPOSITORY, REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_WEIGHTS_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_MODEL_NAME = f"dinov2-small-{REVISION[:8]}-int8-2"
_PATCH = 14
# The whole photo in its own shape, 16 × 12 patches for most. Cropping or squashing does worse.
_PATCHES = 192
KEY = f"{_MODEL_NAME}-{_PATCHES}"
_WITHOUT_IT = (
    "To work with no download, use --features color, or for scenes and search --matcher semd."
)


_installing = threading.Lock()


class TokenExtractor(Extractor):
    """A feature of the model's tokens. All such features of one picture share one run."""

    def prepare(self, progress: Progress) -> None:
        with _installing:
            if not _model_path().is_file():
                _install(_model_path(), progress)


def patch_tokens(picture: Picture) -> Floats:
    """(rows, columns, 384)"""
    return tokens_of(picture)[1:].reshape(*_grid_of(picture.image)[::-1], -1)


def tokens_of(picture: Picture) -> Floats:
    """The class token and then the patch tokens: (1 + n_patches, 384)."""
    if KEY not in picture.shared:
        picture.shared[KEY] = _run(picture.image)
    return np.asarray(picture.shared[KEY])


def _grid_of(image: Image.Image) -> tuple[int, int]:
    columns = min(max(round(math.sqrt(_PATCHES * image.width / image.height)), 4), _PATCHES // 4)
    return columns, round(_PATCHES / columns)


def _run(image: Image.Image) -> Floats:
    columns, rows = _grid_of(image)
    image = image.resize((columns * _PATCH, rows * _PATCH), Image.Resampling.BICUBIC)
    # Quantisation scales by the whole input, so a batch would let photos affect each other.
    patches = np.asarray(image).reshape(rows, _PATCH, columns, _PATCH, 3).swapaxes(1, 2)
    inputs = {"patches": patches.reshape(rows, columns, -1)}
    return np.asarray(built_session(_model_path()).run(None, inputs)[0][0])


def _model_path() -> Path:
    return model_folder() / f"{_MODEL_NAME}.onnx"


def _install(path: Path, progress: Progress) -> None:
    from safetensors import safe_open

    from exempla.features.dinov2.graph import build_graph

    progress(Notice("Downloading DINOv2-small (88 MB, once)"))
    weights = checked_file(REPOSITORY, "model.safetensors", REVISION, _WEIGHTS_SHA256, _WITHOUT_IT)
    progress("Preparing the model")
    with safe_open(weights, "np") as tensors:
        store_built(path, build_graph(tensors.get_tensor))
