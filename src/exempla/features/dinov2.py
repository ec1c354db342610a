"""DINOv2-small's class token (Oquab et al., 2023), the default description of a photo."""

import hashlib
import math
import os
from pathlib import Path

import numpy as np
import platformdirs
from PIL import Image

from exempla.atomic import write_atomically
from exempla.errors import ExemplaError
from exempla.features import Extractor, unit_vector
from exempla.features.runtime import session_for
from exempla.photos.picture import Picture
from exempla.progress import Progress

REPOSITORY, REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_WEIGHTS_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_MODEL_NAME = f"dinov2-small-{REVISION[:8]}-int8-1"
_PATCH = 14
# The whole photo in its own shape, 16 × 12 patches for most. Cropping or squashing does worse.
_PATCHES = 192
_WITHOUT_IT = "To work with no download, use --features color (features='color' in Python)."


class Dinov2(Extractor):
    key = f"{_MODEL_NAME}-{_PATCHES}"

    def prepare(self, progress: Progress) -> None:
        path = _model_folder() / f"{_MODEL_NAME}.onnx"
        if not path.is_file():
            _install(path, progress)
        progress("Loading the model")
        try:
            self._session = session_for(path)
        except Exception as error:  # Its errors share no base class.
            raise ExemplaError(
                f"Cannot load the model {path}: {error} Delete it to have it rebuilt."
            ) from error

    def extract(self, picture: Picture) -> bytes:
        width, height = picture.image.size
        columns = min(max(round(math.sqrt(_PATCHES * width / height)), 4), _PATCHES // 4)
        rows = round(_PATCHES / columns)
        image = picture.image.resize((columns * _PATCH, rows * _PATCH), Image.Resampling.BICUBIC)
        # Quantisation scales by the whole input, so a batch would let photos affect each other.
        patches = np.asarray(image).reshape(rows, _PATCH, columns, _PATCH, 3).swapaxes(1, 2)
        return unit_vector(
            self._session.run(None, {"patches": patches.reshape(rows, columns, -1)})[0]
        )


def _model_folder() -> Path:
    return Path(
        os.environ.get("EXEMPLA_MODEL_DIR") or platformdirs.user_cache_path("exempla") / "models"
    )


def _install(path: Path, progress: Progress) -> None:
    from safetensors.numpy import load

    from exempla.features.dinov2_graph import build_graph

    progress("Downloading DINOv2-small (88 MB, once)")
    weights = _download(again=False) or _download(again=True)
    if weights is None:
        raise ExemplaError(f"The download of {REPOSITORY} arrived damaged. {_WITHOUT_IT}")
    progress("Preparing the model")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, build_graph(load(weights)))
    except OSError as error:
        raise ExemplaError(
            f"Cannot store the model in {path.parent}: {error.strerror}. "
            "Set EXEMPLA_MODEL_DIR to another folder."
        ) from error


def _download(again: bool) -> bytes | None:
    """The weights, from the hub's cache if they are there. None if they are damaged."""
    from huggingface_hub import hf_hub_download

    try:
        weights = Path(
            hf_hub_download(
                REPOSITORY, "model.safetensors", revision=REVISION, force_download=again
            )
        ).read_bytes()
    except Exception as error:  # From the hub, its HTTP client or the disk.
        cause = " ".join(str(error.__cause__ or error).split()).rstrip(".")
        raise ExemplaError(
            f"Cannot download {REPOSITORY} from Hugging Face: {cause}. {_WITHOUT_IT}"
        ) from error
    return weights if hashlib.sha256(weights).hexdigest() == _WEIGHTS_SHA256 else None
