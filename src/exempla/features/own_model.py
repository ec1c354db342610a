"""A user's own ONNX model as the embedder. docs/photos.md says what it must look like."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from exempla._base.arrays import Floats
from exempla._base.errors import ExemplaError, UsageError
from exempla._base.progress import Progress
from exempla.features import Embedder, Extractor, unit_vector
from exempla.features.runtime import IMAGENET_DEVIATION, IMAGENET_MEAN, session_for
from exempla.photos.files import UnreadableError, reason_for
from exempla.photos.picture import Picture

KEY = "onnx-1"
_DEFAULT_SIDE = 224
_INPUT_TYPES = {
    "tensor(float)": "f4",
    "tensor(float16)": "f2",
    "tensor(double)": "f8",
    "tensor(uint8)": "u1",
}
_POOLED_OUTPUTS = ("image_embeds", "pooler_output")


class OwnModel(Embedder):
    """Loaded at once, since its input size decides how photos are decoded. Workers load theirs."""

    def __init__(self, path: Path) -> None:
        _loaded.cache_clear()  # The file may have changed.
        self._path = path.absolute()
        self.key, self.pixels = _loaded(self._path).key, _loaded(self._path).pixels

    def prepare(self, progress: Progress) -> None:
        if _loaded(self._path).key != self.key:
            _loaded.cache_clear()
        if _loaded(self._path).key != self.key:
            raise ExemplaError(f"{self._path} is another model on a worker, or it has changed.")

    def extract(self, picture: Picture) -> bytes:
        vector = _loaded(self._path).vector(picture.image)
        if not np.isfinite(vector).all():
            raise UnreadableError("the model gave NaN or infinity")
        return unit_vector(vector)


class _Model:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise UsageError(f"There is no model file {path}.")
        try:
            self._session = session_for(path)
            self._read_interface()
            self.vector(Image.radial_gradient("L").convert("RGB"))
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise ExemplaError(f"Cannot use {path} as a model: {reason_for(error)}") from error
        # Large models keep their weights in files beside them, which the model names.
        digest = hashlib.sha256()
        for part in (path, *_weights_beside(path)):
            with part.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        self.key = f"{KEY}:{digest.hexdigest()}"
        self.pixels = max(Extractor.pixels, 2 * self._size[0] * self._size[1])

    def _read_interface(self) -> None:
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or len(inputs[0].shape) != 4 or inputs[0].type not in _INPUT_TYPES:
            found = ", ".join(f"{given.name} {given.type} {given.shape}" for given in inputs)
            raise ValueError(f"it must take one batch of RGB images, and takes {found}")
        self._input, shape = inputs[0], inputs[0].shape
        self._channels_last = shape[3] == 3 and shape[1] != 3
        height, width = shape[1:3] if self._channels_last else shape[2:]
        self._size = _fixed_or(width, _DEFAULT_SIDE), _fixed_or(height, _DEFAULT_SIDE)
        self._batch = _fixed_or(shape[0], 1)
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = next((name for name in _POOLED_OUTPUTS if name in outputs), outputs[0])
        metadata = self._session.get_modelmeta().custom_metadata_map
        self._mean, self._deviation = (
            np.array(metadata[name].split(","), np.float32) if name in metadata else default
            for name, default in (("mean", IMAGENET_MEAN), ("std", IMAGENET_DEVIATION))
        )

    def vector(self, image: Image.Image) -> Floats:
        levels, dtype = np.asarray(ImageOps.fit(image, self._size)), _INPUT_TYPES[self._input.type]
        if dtype != "u1":
            levels = (levels / np.float32(255) - self._mean) / self._deviation
        batch = np.stack(
            [levels if self._channels_last else levels.transpose(2, 0, 1)] * self._batch
        )
        (output,) = self._session.run([self._output], {self._input.name: batch.astype(dtype)})
        if output.ndim == 4:  # A feature map.
            return np.asarray(output[0].mean(axis=(0, 1) if self._channels_last else (1, 2)))
        if output.ndim == 3 and output.shape[2] > 1:  # Tokens, the class token first.
            return np.asarray(output[0, 0])
        return np.asarray(output.reshape(self._batch, -1)[0])


_loaded = lru_cache(maxsize=4)(_Model)


def _weights_beside(path: Path) -> list[Path]:
    import onnx

    tensors = onnx.load(path, load_external_data=False).graph.initializer
    names = {
        entry.value
        for tensor in tensors
        for entry in tensor.external_data
        if entry.key == "location"
    }
    return [path.parent / name for name in sorted(names)]


def _fixed_or(dimension: Any, default: int) -> int:
    return dimension if isinstance(dimension, int) and dimension > 0 else default
