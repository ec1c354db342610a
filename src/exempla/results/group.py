"""A group of photos, which results are made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from exempla.photos.photo import Photo


@dataclass(frozen=True)
class Group:
    """An exemplar and the photos that it stands for."""

    members: tuple[Photo, ...]  # The exemplar first. Then the nearest, or in a scene the best.
    # From each member that repeats another's picture, to that other.
    copies: Mapping[Photo, Photo] = field(hash=False)
    distances: tuple[float, ...] = ()  # In a summary, from each member's vector to the exemplar's.
    reason: str = ""  # In a scene, why the exemplar is the best shot.
    # The best shots of other scenes that may show the same thing, the likeliest first.
    related: tuple[Photo, ...] = ()
    kinds: Mapping[Photo, str] = field(
        default_factory=dict, hash=False
    )  # Of all that are no photo.
    previews: tuple[Photo, ...] = ()  # In a summary, a few other members that show its variety.
    subgroups: tuple[Group, ...] = ()  # Of a summary's large group: its own summary.
    folder: str = ""  # In a summary for each folder, its own, as a relative path.

    @property
    def exemplar(self) -> Photo:
        return self.members[0]

    def duplication(self, photo: Photo) -> str:
        """Whether it is an "exact" duplicate of an earlier member, a "near" one, or neither."""
        if photo not in self.copies:
            return ""
        is_exact = photo.digest and photo is not self._first_with[photo.digest]
        return "exact" if is_exact else "near"

    @cached_property
    def files(self) -> dict[Photo, list[Photo]]:
        """The members with identical files counted once: from the first of them, to all."""
        files: dict[Photo, list[Photo]] = {}
        for photo in self.members:
            first = self._first_with[photo.digest] if photo.digest else photo
            files.setdefault(first, []).append(photo)
        return files

    @cached_property
    def _first_with(self) -> dict[bytes, Photo]:
        return {photo.digest: photo for photo in reversed(self.members)}

    def __len__(self) -> int:
        return len(self.members)

    def __repr__(self) -> str:
        return f"<Group of {len(self)} for {self.exemplar}>"
