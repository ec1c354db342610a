"""Which of the photos in some sources count, before any is decoded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

from exempla._base.errors import ExemplaError
from exempla.collection.dates import read_dates
from exempla.collection.feature_cache import FeatureCache
from exempla.collection.in_memory import MemoryPhoto
from exempla.collection.inputs import Input, Listed, find_inputs
from exempla.collection.scope import Scope
from exempla.collection.twins import Twin, namesakes, share_a_time
from exempla.photos.files import PhotoFile, Skipped
from exempla.photos.names import split_path

_MOST_LISTED = 10


@dataclass
class Selection:
    """`files` and `images` go by their places in `inputs`."""

    inputs: list[Input]
    files: dict[int, PhotoFile] = field(default_factory=dict)
    images: dict[int, MemoryPhoto] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    undated: int = 0
    unread: int = 0  # Left for later.
    twins: list[Twin] = field(default_factory=list)  # By their names.
    # The RAW files among those that share their twin's time, and so are not in `files`.
    unread_raws: dict[int, PhotoFile] = field(default_factory=dict)

    def name_order(self, index: int) -> tuple[int, str, int]:
        """A sort key that puts `a.jpg` before `a (1).jpg` and `Copy of a.jpg`."""
        if file := self.files.get(index):
            return len(split_path(file.path)[1]), file.path, 0
        return 0, "", index


def select(
    sources: Sequence[Listed], scope: Scope, cache: FeatureCache, *, as_listed: bool = False
) -> Selection:
    """A path that is listed twice counts the first time. Only files are chosen by their dates."""
    selection = Selection(find_inputs(sources, scope, cache.progress, as_listed=as_listed))
    first_with: dict[str, int] = {}
    for index, item in enumerate(selection.inputs):
        if isinstance(item, Skipped):
            selection.skipped.append(item)
        elif isinstance(item, MemoryPhoto):
            selection.images[index] = item
        elif first_with.setdefault(item.path, index) == index:
            selection.files[index] = item
    if scope.is_dated:
        dates = read_dates(cache, list(selection.files.values()))
        selection.undated = sum(taken is None for taken in dates.values())
        # The unreadable go on, to be listed with their cause.
        selection.files = {
            index: file
            for index, file in selection.files.items()
            if file.path not in dates or scope.includes(dates[file.path])
        }
    if not as_listed:
        selection.twins = namesakes(selection.files)
        for raw, _ in compress(
            selection.twins, share_a_time(cache, selection.files, selection.twins)
        ):
            selection.unread_raws[raw] = selection.files.pop(raw)
    return selection


class NoPhotosError(ExemplaError):
    """No photo is left. `skipped` has the files that could not be read."""

    def __init__(self, message: str, skipped: Sequence[Skipped] = (), unread: int = 0) -> None:
        super().__init__(message)
        self.skipped, self.unread = skipped, unread


def no_photos(selection: Selection, scope: Scope) -> NoPhotosError:
    skipped = sorted(set(selection.skipped))
    causes = [f"{path}: {reason}" for path, reason in skipped[:_MOST_LISTED]]
    more = [f"and {len(skipped) - _MOST_LISTED} more"] if len(skipped) > _MOST_LISTED else []
    found = "Found no photo that can be read." if skipped else "Found no photos."
    if scope.is_dated:
        found = " ".join(["Found no photo from that time.", *undated_note(selection.undated)])
    return NoPhotosError("\n  ".join([found, *causes, *more]), skipped, selection.unread)


def undated_note(count: int) -> list[str]:
    photos = "1 photo has" if count == 1 else f"{count:,} photos have"
    return [f"{photos} no capture date, and so no place in the chosen time."] if count else []
