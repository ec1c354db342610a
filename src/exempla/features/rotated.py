"""Any feature of a picture that is first rotated by right angles."""

from exempla._base.progress import Progress
from exempla.features import Extractor
from exempla.features.thumbnail import Thumbnail, jpeg_of
from exempla.photos.picture import Picture

_TURNING = "Turning sideways photos"


def rotated(extractor: Extractor, degrees: int) -> Extractor:
    """The same feature, of the thumbnail rotated anticlockwise."""
    if not degrees:
        return extractor
    thumbnail = RotatedThumbnail(degrees)
    return thumbnail if extractor.key == Thumbnail.key else _WithSource(extractor, thumbnail)


class RotatedThumbnail(Extractor):
    source, activity = Thumbnail(), _TURNING

    def __init__(self, degrees: int) -> None:
        self.key, self._degrees = f"rotated-1:{degrees}", degrees

    def extract(self, picture: Picture) -> bytes:
        image = picture.image.rotate(self._degrees, expand=True)
        return jpeg_of(image, image.width * image.height, quality=90)


class _WithSource(Extractor):
    activity = _TURNING

    def __init__(self, extractor: Extractor, source: Extractor) -> None:
        self.key, self.dtype, self.pixels = extractor.key, extractor.dtype, extractor.pixels
        self.source, self._extractor = source, extractor

    def prepare(self, progress: Progress) -> None:
        self._extractor.prepare(progress)

    def extract(self, picture: Picture) -> bytes:
        return self._extractor.extract(picture)
