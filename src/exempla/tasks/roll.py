"""A collection as a camera roll: the kinds of its pictures, and its events."""

from functools import cached_property
from typing import Any

import numpy as np

from exempla._base.arrays import Ints, Mask, all_indices, indices_where
from exempla.cluster.graph import components
from exempla.collection import Collection
from exempla.collection.kinds import kinds_of
from exempla.features.time_and_place import TimeAndPlace
from exempla.matching.events import NO_EVENT, find_events
from exempla.photos.gazetteer import towns_at
from exempla.photos.photo import Photo
from exempla.quality.kinds import KINDS
from exempla.results.event import Event
from exempla.tasks.named_edits import named_edits


class Roll:
    """Each array is (n_photos,), and in each a copy follows its original.

    `kinds` are positions in `KINDS`. Whatever is no photo `is_clutter`, unless such pictures are
    most of the collection, or the user chose its kinds. What only may be clutter `is_suspect`.
    `edits` is (n_pairs, 2): the user's edits with their originals.
    """

    def __init__(self, collection: Collection, original_of: Ints, *, with_model: bool) -> None:
        self.collection, self.original_of = collection, original_of
        self._originals = indices_where(original_of == all_indices(len(original_of)))
        found = np.zeros((2, len(original_of)), np.int8)
        if collection.is_read:
            found = collection.remembered.array(
                lambda: np.array(kinds_of(collection.features, with_model=with_model), np.int8),
                *("kinds", with_model),
            )
        self.edits = named_edits(collection, with_model=with_model)
        self.kinds: Ints = found[0, original_of]
        are_wanted = collection.is_chosen_by_kind or np.mean(self.kinds[self._originals] > 0) > 0.5
        self.is_suspect: Mask = (found[1, original_of] > 0) & (not are_wanted)
        self.is_clutter: Mask = self.is_suspect & (self.kinds > 0)

    def with_edits(self, labels: Ints) -> Ints:
        """These (n_photos,) labels, with each edit's group joined to its original's."""
        return np.asarray(components(len(labels), labels[self.edits])[labels])

    def other_kinds(self, photos: Ints) -> dict[Photo, str]:
        """The kind of each of these that is no photo."""
        others = photos[self.kinds[photos] > 0].tolist()
        return {self.collection.photos[at]: KINDS[self.kinds[at]] for at in others}

    @cached_property
    def timeline(self) -> Any:
        """An `events.RECORD` for each photo. Clutter has no event."""
        records = np.full(len(self.kinds), NO_EVENT)
        if self.collection.is_read:
            photos = self._originals[~self.is_clutter[self._originals]]
            if len(photos := photos[~np.isnat(self._captures["taken"][photos])]):
                records[photos] = self.collection.remembered.array(
                    lambda: find_events(self._captures[photos]), "events", photos
                )
        return records[self.original_of]

    @cached_property
    def events(self) -> tuple[Event, ...]:
        labels, photos = self.timeline["event"], self.collection.photos
        if not len(dated := indices_where(labels >= 0)):
            return ()
        taken, places = self._captures["taken"][self.original_of], self._captures["place"]
        dated = dated[np.lexsort((taken[dated], labels[dated]))]
        members = np.split(dated, 1 + np.flatnonzero(np.diff(labels[dated])))
        placed = (own[~np.isnan(places[own, 0])] for own in members)
        middles = {at: own[len(own) // 2] for at, own in enumerate(placed) if len(own)}
        towns = dict(zip(middles, self._towns([*middles.values()]), strict=True))
        return tuple(
            Event(
                number=at + 1,
                start=taken[own[0]].item(),
                end=taken[own[-1]].item(),
                place=photos[middles[at]].place if at in middles else None,
                town=towns.get(at, ""),
                photos=tuple(photos[photo] for photo in own.tolist()),
            )
            for at, own in enumerate(members)
        )

    @property
    def _captures(self) -> Any:
        return self.collection.features.table(TimeAndPlace())

    def _towns(self, photos: list[int]) -> list[str]:
        if not photos:
            return []
        places, remembered = self._captures["place"][photos], self.collection.remembered
        return list(remembered.array(lambda: np.array(towns_at(places)), "towns", places).tolist())
