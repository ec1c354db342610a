"""The small JPEG that reports show. It carries no metadata."""

import io

from PIL import Image

from exempla.features import Extractor
from exempla.photos.picture import Picture, size_within


class Thumbnail(Extractor):
    key = "thumbnail-1"

    def extract(self, picture: Picture) -> bytes:
        return jpeg_of(picture.image, self.pixels)


def jpeg_of(image: Image.Image, pixels: int, quality: int = 78) -> bytes:
    width, height = size_within(image.size, pixels)
    encoded = io.BytesIO()
    # JPEG cannot hold a longer side.
    image.resize((min(width, 65_000), min(height, 65_000))).save(
        encoded, "JPEG", quality=quality, optimize=True
    )
    return encoded.getvalue()
