"""Routes that give a photo's pixels. They take an id, and never a path."""

import os
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response

from exempla._base.errors import MissingError
from exempla._base.text import printable
from exempla.export.contents import plain_jpeg
from exempla.features import index_key
from exempla.features.thumbnail import Thumbnail
from exempla.photos.files import PhotoFile, UnreadableError, reason_for, stamp_of
from exempla.photos.remote import is_url
from exempla.web.parameters import PhotoId
from exempla.web.service import Served

_JPEG: dict[int | str, dict[str, Any]] = {
    200: {"content": {"image/jpeg": {}}},
    304: {"description": "Not modified"},
}
_LARGE_PIXELS, _FULL_PIXELS = 16_000_000, 100_000_000

router = APIRouter(prefix="/api/photos", tags=["Pictures"], responses=_JPEG)


@router.get("/{id}/thumbnail", response_class=Response)
def thumbnail(id: PhotoId, request: Request, service: Served) -> Response:
    """About 400 × 300 pixels, of any photo in the index."""

    def jpeg() -> bytes:
        digest = bytes.fromhex(id)
        found = service.index.values(index_key(Thumbnail()), [digest])
        if not found and service.library:
            now = service.library.snapshot
            source = now.collection.features.sources[now.position(digest)]
            found = now.collection.cache.available(Thumbnail(), {digest: source})
        if not found:
            raise MissingError(f"There is no photo {id} in the index.")
        return found[digest]

    return _cached(request, f'"{id}-{Thumbnail.key}"', jpeg)


@router.get("/{id}/large", response_class=Response)
async def large(id: PhotoId, request: Request, service: Served, full: bool = False) -> Response:
    """A served photo of any format as a JPEG of up to 16 megapixels, or if `full` of up to 100."""
    now = service.loaded(early=True).snapshot
    photo = now.collection.photos[now.position(bytes.fromhex(id))]
    file = now.collection.inputs[photo.index]
    assert isinstance(file, PhotoFile)

    def jpeg() -> bytes:
        try:
            if not is_url(file.path) and stamp_of(os.stat(file.path)) != file.stamp:
                raise UnreadableError("it has changed since it was read")
            return plain_jpeg(
                file.path, photo.taken, _FULL_PIXELS if full else _LARGE_PIXELS, quality=88
            )
        except (OSError, UnreadableError) as error:
            raise MissingError(
                f"Cannot show {printable(photo.name)}: {reason_for(error)}."
            ) from error

    return await service.pictures.run(_cached, request, f'"{id}-large"', jpeg)


def _cached(request: Request, tag: str, jpeg: Callable[[], bytes]) -> Response:
    """An id names content, so its picture never changes."""
    headers = {"ETag": tag, "Cache-Control": "private, max-age=31536000, immutable"}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(jpeg(), media_type="image/jpeg", headers=headers)
