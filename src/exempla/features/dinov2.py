"""DINOv2-small (Oquab et al., 2023), the default description of a photo and of its patches."""

import hashlib
import math
import os
import threading
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from PIL import Image

from exempla.arrays import Floats
from exempla.atomic import write_atomically
from exempla.errors import ExemplaError
from exempla.features import Extractor, unit_vector
from exempla.features.codes import packed
from exempla.features.runtime import session_for
from exempla.photos.picture import Picture
from exempla.progress import Progress, unwatched

REPOSITORY, REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_WEIGHTS_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_MODEL_NAME = f"dinov2-small-{REVISION[:8]}-int8-2"
_PATCH = 14
# The whole photo in its own shape, 16 × 12 patches for most. Cropping or squashing does worse.
_PATCHES = 192
TRENDS_RECORD = np.dtype([("trends", "i1", 768)])
PATCH_RECORD = np.dtype(
    [
        ("code", "<u8", 6),  # The signs of its token, which match nearly as well as the token.
        ("place", "u1", 2),  # Its column and row.
        ("chroma", "u1", 2),  # Its mean Cb and Cr.
    ]
)
_WITHOUT_IT = (
    "To work with no download, use --features color, or for scenes and search --matcher semd."
)


_sessions: dict[Path, Any] = {}
_loading = threading.Lock()


class Dinov2(Extractor):
    """The class token."""

    key = f"{_MODEL_NAME}-{_PATCHES}"

    def prepare(self, progress: Progress) -> None:
        _session(progress)

    def extract(self, picture: Picture) -> bytes:
        return unit_vector(_tokens(picture)[0])


class Patches(Dinov2):
    """A `PATCH_RECORD` for each patch, row by row."""

    key = f"{Dinov2.key}-patches-2"

    def extract(self, picture: Picture) -> bytes:
        columns, rows = _grid_of(picture.image)
        colours = picture.image.resize((columns, rows), Image.Resampling.BOX).convert("YCbCr")
        records = np.empty(rows * columns, PATCH_RECORD)
        records["code"] = packed(_tokens(picture)[1:] > 0)
        records["place"] = np.indices((rows, columns))[::-1].reshape(2, -1).T
        records["chroma"] = np.asarray(colours).reshape(-1, 3)[:, 1:]
        return records.tobytes()


class Trends(Dinov2):
    """How the signs of the patch tokens change across and down the frame: 2 × 384 signed bytes.

    They say which way up the picture is.
    """

    key = f"{Dinov2.key}-trends"

    def extract(self, picture: Picture) -> bytes:
        signs = np.sign(patch_tokens(picture))
        rows, columns, _ = signs.shape
        across = np.linspace(-1, 1, columns) @ signs.mean(axis=0) / columns
        down = np.linspace(-1, 1, rows) @ signs.mean(axis=1) / rows
        return bytes((180 * np.concatenate([across, down])).round().astype(np.int8))


def patches_of(value: bytes) -> Any:
    return np.frombuffer(value, PATCH_RECORD)


def patch_tokens(picture: Picture) -> Floats:
    """(rows, columns, 384)"""
    return _tokens(picture)[1:].reshape(*_grid_of(picture.image)[::-1], -1)


def _tokens(picture: Picture) -> Floats:
    """The class token and then the patch tokens: (1 + n_patches, 384)."""
    if Dinov2.key not in picture.shared:
        picture.shared[Dinov2.key] = _run(picture.image)
    return np.asarray(picture.shared[Dinov2.key])


def _grid_of(image: Image.Image) -> tuple[int, int]:
    columns = min(max(round(math.sqrt(_PATCHES * image.width / image.height)), 4), _PATCHES // 4)
    return columns, round(_PATCHES / columns)


def _run(image: Image.Image) -> Floats:
    columns, rows = _grid_of(image)
    image = image.resize((columns * _PATCH, rows * _PATCH), Image.Resampling.BICUBIC)
    # Quantisation scales by the whole input, so a batch would let photos affect each other.
    patches = np.asarray(image).reshape(rows, _PATCH, columns, _PATCH, 3).swapaxes(1, 2)
    inputs = {"patches": patches.reshape(rows, columns, -1)}
    return np.asarray(_session(unwatched).run(None, inputs)[0][0])


def _session(progress: Progress) -> Any:
    """Loaded once a process."""
    path = _model_folder() / f"{_MODEL_NAME}.onnx"
    with _loading:
        if path not in _sessions:
            if not path.is_file():
                _install(path, progress)
            progress("Loading the model")
            try:
                _sessions[path] = session_for(path)
            except Exception as error:  # Its errors share no base class.
                raise ExemplaError(
                    f"Cannot load the model {path}: {error} Delete it to have it rebuilt."
                ) from error
        return _sessions[path]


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
