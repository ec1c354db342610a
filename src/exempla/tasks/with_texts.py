"""A snapshot whose vectors also hold the caller's texts."""

from collections.abc import Mapping
from dataclasses import replace

from exempla.matching.texts import text_numbers, with_texts
from exempla.photos.photo import Photo
from exempla.tasks.snapshot import Snapshot


def with_texts_of(snapshot: Snapshot, texts: Mapping[Photo, str], weight: float) -> Snapshot:
    own = [texts[photo] for photo in snapshot.collection.photos]
    vectors, numbers = with_texts(snapshot.vectors, own, weight), text_numbers(own)
    return Snapshot(
        replace(snapshot.collection, vectors=vectors, text_numbers=numbers, is_part=True)
    )
