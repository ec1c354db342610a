"""The files that could go with nothing lost, by their originals."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from exempla._base.text import counted, in_bytes
from exempla.photos.photo import Photo
from exempla.results.group import Group
from exempla.results.grouping import Grouping


@dataclass(frozen=True, repr=False)
class CopyGroup(Group):
    """An original, and then its copies and edits."""

    edits: frozenset[Photo] = frozenset()
    bytes: Mapping[Photo, int] = field(default_factory=dict, hash=False)  # Of each member's file.

    @property
    def original(self) -> Photo:
        return self.exemplar

    @property
    def spare_bytes(self) -> int:
        """The space that its copies take. Edits do not count."""
        return sum(self.bytes[copy] for copy in self.copies if copy not in self.edits)

    def duplication(self, photo: Photo) -> str:
        """What it is to the original: an "exact" copy, a "near" one, an "edit", or itself."""
        if photo not in self.copies:
            return ""
        is_exact = photo.digest == self.original.digest
        return "edit" if photo in self.edits else "exact" if is_exact else "near"


@dataclass(frozen=True, kw_only=True)
class Duplicates(Grouping):
    kind, noun = "duplicates", "original"

    groups: tuple[CopyGroup, ...]  # Those whose copies take the most space first.

    @property
    def copies(self) -> list[Photo]:
        """The files that could go with nothing lost. No edit is among them."""
        return [copy for group in self.groups for copy in group.copies if copy not in group.edits]

    @property
    def bytes(self) -> int:
        """The space that `copies` take."""
        return sum(group.spare_bytes for group in self.groups)

    @property
    def headline(self) -> str:
        copies, edits = len(self.copies), sum(len(group.edits) for group in self.groups)
        found = (
            f"{counted(copies, 'copy', 'copies')} ({in_bytes(self.bytes)})"
            if copies
            else "No copies"
        )
        found += f" and {counted(edits, 'edit')}" if edits else ""
        return f"{found} among {counted(self.stats.photos, 'photo')}"
