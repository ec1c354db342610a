"""Routes that summarise a caller's ranked list: of ids, vectors or images."""

import io
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query, Request, UploadFile

from exempla._base.arrays import Floats, Ints
from exempla._base.errors import MissingError, UsageError
from exempla._base.text import printable
from exempla.api import Library
from exempla.features import index_key
from exempla.matching.texts import parted, text_numbers, with_texts
from exempla.photos.photo import Photo
from exempla.tasks.result_page import pick_page
from exempla.tasks.snapshot import Snapshot
from exempla.web import models
from exempla.web.bodies import array_in, vectors_in
from exempla.web.limits import MOST_ITEMS, MOST_WIDTH
from exempla.web.service import Served, Service

router = APIRouter(prefix="/api/summarize", tags=["Summarise results"])
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_VECTORS = {"schema": models.VectorsRequest.model_json_schema()}
_Choices = Annotated[models.ByPosition, Query()]


@router.post("/ids")
async def summarize_ids(body: models.IdsRequest, service: Served) -> models.Picks:
    """Pick a page from photos that are in the index. Picks come back in rank order."""
    return await service.quick.run(_of_ids, body, service)


@router.post(
    "/vectors",
    openapi_extra={"requestBody": {"required": True, "content": {"application/json": _VECTORS}}},
)
async def summarize_vectors(request: Request, service: Served) -> models.Picks:
    """Pick a page from your own vectors, by Euclidean distance. `/npy` is much quicker."""
    body = await request.body()
    return await service.quick.run(lambda: _of_vectors(*vectors_in(body)))


@router.post(
    "/npy",
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/octet-stream": _BINARY}}
    },
)
async def summarize_npy(request: Request, choices: _Choices, service: Served) -> models.Picks:
    """Like `/vectors`, with a NumPy .npy file as the body, a row for each item."""
    body = await request.body()
    return await service.quick.run(lambda: _of_vectors(array_in(body), choices))


@router.post("/images")
async def summarize_images(
    images: list[UploadFile], choices: _Choices, service: Served
) -> models.Picks:
    """Pick a page from up to 1,000 uploaded images, the best first. They are not stored."""
    return await service.slow.run(_of_images, images, choices, service)


def _of_ids(body: models.IdsRequest, service: Service) -> models.Picks:
    ids = list(dict.fromkeys(body.ids))
    # What was shown and has since left the list is still to be complemented.
    ids += sorted(set(body.already_shown).difference(ids))
    vectors, units = _vectors_and_bursts(list(map(bytes.fromhex, ids)), service)
    place_of = {name: at for at, name in enumerate(ids)}
    shown = [place_of[name] for name in body.already_shown]
    rank_of = {name: rank for rank, name in reversed(list(enumerate(body.ids)))}
    texts = _texts(body, len(body.ids))
    texts = texts and [texts[rank_of[name]] if name in rank_of else "" for name in ids]
    picks = [
        models.Pick(
            exemplar=ids[group[0]],
            rank=rank_of[ids[group[0]]],
            members=[ids[at] for at in group.tolist()],
        )
        for group in _page(vectors, body, shown, texts, units)
    ]
    return models.Picks(groups=picks)


def _vectors_and_bursts(digests: list[bytes], service: Service) -> tuple[Floats, Ints | None]:
    """Of served photos. Others that some command has indexed have only their vectors."""

    def of_served(now: Snapshot) -> tuple[Floats, Ints] | None:
        known = now.collection.position_of
        if not all(map(known.__contains__, digests)):
            return None
        positions = np.array([known[digest] for digest in digests])
        return now.vectors[positions], now.summarizer().shot_of[positions]

    library = service.library
    if library and not library.unread and (served := library.answer(of_served)):
        return served
    stored = service.index.values(index_key(service.embedder), digests)
    if missing := [digest for digest in digests if digest not in stored]:
        raise MissingError(f"{len(missing)} ids are not indexed, such as {missing[0].hex()}.")
    packed = bytearray().join(map(stored.__getitem__, digests))
    return np.frombuffer(packed, "<f4").reshape(len(digests), -1), None


def _of_vectors(array: Any, choices: models.ByPosition) -> models.Picks:
    if not (
        array.ndim == 2
        and array.dtype.kind in "biuf"
        and 0 < len(array) <= MOST_ITEMS
        and 0 < array.shape[1] <= MOST_WIDTH
    ):
        raise UsageError(
            f"Send up to {MOST_ITEMS} rows of up to {MOST_WIDTH} numbers, "
            f"not {array.dtype} of shape {array.shape}."
        )
    with np.errstate(over="ignore"):
        vectors: Floats = array.astype(np.float32)
    return _by_position(
        _page(vectors, choices, choices.already_shown, _texts(choices, len(vectors)))
    )


def _of_images(
    images: list[UploadFile], choices: models.ByPosition, service: Service
) -> models.Picks:
    if any(rank >= len(images) for rank in choices.already_shown):
        raise UsageError(f"already_shown must be positions from 0 to {len(images) - 1}.")
    texts = _texts(choices, len(images))
    uploads = [io.BytesIO(image.file.read()) for image in images]
    library = Library(
        uploads, features=service.embedder, index=service.index, decisions=None, progress=False
    )
    ranks = np.array([photo.index for photo in library.photos])
    shown = np.flatnonzero(np.isin(ranks, choices.already_shown)).tolist()
    units = library.answer(lambda now: now.summarizer().shot_of[now.input_order])
    groups = _page(library.vectors, choices, shown, texts and [texts[at] for at in ranks], units)
    picks = _by_position([ranks[group] for group in groups])
    reasons = dict(library.skipped)
    picks.skipped = [
        models.Unread(name=printable(images[rank].filename), reason=printable(reason))
        for rank in range(len(images))
        if (reason := reasons.get(str(Photo(rank, None))))
    ]
    return picks


def _texts(choices: models.Choosing, count: int) -> list[str]:
    if choices.texts and len(choices.texts) != count:
        raise UsageError(f"There are {count} items and {len(choices.texts)} texts. Each needs one.")
    return choices.texts


def _page(
    vectors: Floats,
    choices: models.Choosing,
    shown: list[int],
    texts: list[str],
    units: Ints | None = None,
) -> list[Ints]:
    if texts and choices.text_weight:
        vectors = with_texts(vectors, texts, choices.text_weight)
        units = None if units is None else parted(units, text_numbers(texts))
    return pick_page(vectors, choices.k, choices.relevance, shown, units)


def _by_position(groups: list[Ints]) -> models.Picks:
    lists = [group.tolist() for group in groups]
    return models.Picks(
        groups=[models.Pick(exemplar=group[0], rank=group[0], members=group) for group in lists]
    )
