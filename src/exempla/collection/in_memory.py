"""Photos that are given as images and not as files. They leave no trace on disk."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from numpy.typing import NDArray
from PIL import Image

from exempla.collection.extraction import extracted, picture_in
from exempla.features import Extractor, index_key
from exempla.photos.decoding import decode
from exempla.photos.files import UnreadableError, reason_for
from exempla.photos.picture import Picture, image_of, picture_of

type GivenImage = Image.Image | NDArray[Any] | io.BytesIO


@dataclass(eq=False)
class MemoryPhoto:
    """An image with all that was computed of it, which for a file would be in the index."""

    image: GivenImage
    digest: bytes = b""  # Empty until it is read.
    features: dict[str, bytes] = field(default_factory=dict)  # By `index_key`.

    def compute(self, extractors: Sequence[Extractor]) -> None:
        """Those features that it lacks. The extractors all have the same source."""
        if not (lacking := [each for each in extractors if index_key(each) not in self.features]):
            return
        picture_at: Callable[[int, bool], Picture] = partial(picture_from_memory, self.image)
        if source := lacking[0].source:
            self.compute([source])
            picture_at = partial(picture_in, self.features[index_key(source)])
        self.features |= extracted(lacking, picture_at)

    def content(self) -> bytes:
        return self.image.getvalue() if isinstance(self.image, io.BytesIO) else self.image.tobytes()


def picture_from_memory(image: GivenImage, pixels: int, takes_preview: bool = False) -> Picture:
    if isinstance(image, io.BytesIO):  # A file's content.
        return decode(io.BytesIO(image.getvalue()), "", pixels, takes_preview)
    try:
        return picture_of(image if isinstance(image, Image.Image) else image_of(image), pixels)
    except (OSError, ValueError, ZeroDivisionError) as error:  # Pillow loads a file only now.
        raise UnreadableError(reason_for(error)) from error
