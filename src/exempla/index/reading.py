"""What a worker does with one photo. It is the same in a thread and on another machine."""

import hashlib
import io
from collections.abc import Container, Sequence
from typing import NamedTuple

from PIL import Image

from exempla.features import Extractor
from exempla.index.store import Sighting
from exempla.photos.decoding import OwnOutputError, decode
from exempla.photos.files import PhotoFile, UnreadableError, reason_for
from exempla.photos.opening import opened
from exempla.photos.picture import picture_of
from exempla.progress import unwatched


class Reading(NamedTuple):
    sighting: Sighting | None = None
    features: Sequence[tuple[str, bytes, bytes]] = ()
    failure: str = ""
    is_our_output: bool = False


def read(extractors: Sequence[Extractor], job: tuple[PhotoFile, Container[bytes]]) -> Reading:
    """Hash a file, and extract its features unless its digest is among those that are done."""
    (file, done), sighting, features = job, None, []
    try:
        # One open file gives the digest and the pixels, so that both are of the same content.
        with opened(file) as (content, stamp, device):
            digest = hashlib.file_digest(content, "sha256").digest()
            sighting = Sighting(file.path, stamp, device, digest, content.seek(0, io.SEEK_END))
            for pixels in () if digest in done else {each.pixels for each in extractors}:
                picture = decode(content, file.path, pixels)
                for extractor in extractors:
                    if extractor.pixels == pixels:
                        extractor.prepare(unwatched)
                        features.append((extractor.key, digest, extractor.extract(picture)))
        return Reading(sighting, features)
    except (OSError, UnreadableError) as error:
        return Reading(sighting, (), reason_for(error), isinstance(error, OwnOutputError))


def derive(extractors: Sequence[Extractor], job: tuple[bytes, bytes]) -> list[bytes]:
    """Features from a digest's thumbnail, which spares reading the photo again."""
    picture = picture_of(Image.open(io.BytesIO(job[1])), extractors[0].pixels)
    return [extractor.extract(picture) for extractor in extractors]
