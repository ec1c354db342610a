"""What a worker does with one photo. It is the same in a thread and on another machine."""

import hashlib
import io
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from PIL import Image

from exempla._base.progress import unwatched
from exempla.features import Extractor, index_key
from exempla.index.store import FileRecord
from exempla.photos.decoding import OwnOutputError, UndecodableError, decode
from exempla.photos.files import PhotoFile, UnreadableError, reason_for
from exempla.photos.opening import opened
from exempla.photos.picture import Picture, picture_of

# From a file's digest, which is known only once it is open, to the keys that the index lacks.
type Lacking = Callable[[bytes], Container[str]]


class Failure(NamedTuple):
    reason: str  # Empty for a picture that Exempla made, which is left out without a word.
    is_lasting: bool = False  # Whether the same file must fail again.


class FileOutcome(NamedTuple):
    record: FileRecord | None = None  # None if the file could not be hashed.
    features: Mapping[str, bytes] = {}
    failure: Failure | None = None


def extract_from_file(
    extractors: Sequence[Extractor], job: tuple[PhotoFile, Lacking]
) -> FileOutcome:
    """Hash a file, and decode it only if the index lacks any of these features."""
    (file, lacking), record = job, None
    try:
        # One open file gives the digest and the pixels, so that both are of the same content.
        with opened(file) as (content, stamp, device):
            digest = hashlib.file_digest(content, "sha256").digest()
            record = FileRecord(file.path, stamp, device, digest, content.seek(0, io.SEEK_END))
            keys = lacking(digest)
            wanted = [each for each in extractors if index_key(each) in keys]
            features = extracted(wanted, partial(decode, content, file.path))
        return FileOutcome(record, features)
    except (OSError, UnreadableError) as error:
        reason = "" if isinstance(error, OwnOutputError) else reason_for(error)
        return FileOutcome(record, failure=Failure(reason, isinstance(error, UndecodableError)))


def extract_from_jpeg(
    extractors: Sequence[Extractor], job: tuple[bytes, bytes, Container[str]]
) -> dict[str, bytes]:
    """The job is a photo's digest, its stored JPEG, and the keys that the index lacks."""
    _, jpeg, keys = job
    wanted = [each for each in extractors if index_key(each) in keys]
    return extracted(wanted, partial(picture_in, jpeg))


def extracted(
    extractors: Sequence[Extractor], picture_at: Callable[[int, bool], Picture]
) -> dict[str, bytes]:
    """Features by key. `picture_at` is asked once for each size, with or without a preview."""
    picture_at, features = cache(picture_at), {}
    for extractor in extractors:
        picture = picture_at(extractor.pixels, extractor.takes_preview)
        extractor.prepare(unwatched)  # Another machine may have no model yet.
        features[index_key(extractor)] = extractor.extract(picture)
    return features


def picture_in(jpeg: bytes, pixels: int, _takes_preview: bool) -> Picture:
    return picture_of(Image.open(io.BytesIO(jpeg)), pixels)
