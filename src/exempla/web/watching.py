"""Notice when photos are added, changed or removed on a local disk."""

import logging
import os
import threading
from collections.abc import Callable, Sequence

from exempla.photos import formats, sidecars
from exempla.photos.remote import is_url

_SUFFIXES = formats.PHOTO_SUFFIXES | sidecars.SUFFIXES | {"zip", "tar"}
_QUIET_MILLISECONDS, _LONGEST_MILLISECONDS = 400, 10_000  # A copy in progress makes many changes.


def watch_sources(
    sources: Sequence[str], on_change: Callable[[], None], stopping: threading.Event
) -> None:
    """Until `stopping` is set. If only files were named, their folders' subfolders are left be."""
    import watchfiles

    paths = {os.path.abspath(os.path.expanduser(path)) for path in sources if not is_url(path)}
    folders = set(filter(os.path.isdir, paths))
    # An editor saves by replacing a file, which only its folder shows.
    parents = set(filter(os.path.isdir, map(os.path.dirname, paths - folders)))
    tops = tuple(os.path.join(folder, "") for folder in folders)

    def matters(change: watchfiles.Change, path: str) -> bool:
        top = next((top for top in tops if path.startswith(top)), None)
        if top is None or f"{os.sep}." in path[len(top) - 1 :]:
            return path in paths
        is_folder = change != watchfiles.Change.modified and "." not in os.path.basename(path)
        return is_folder or formats.suffix_of(path) in _SUFFIXES or os.path.isdir(path)

    if not (places := folders | parents):
        return
    try:
        for _ in watchfiles.watch(
            *places,
            watch_filter=matters,
            step=_QUIET_MILLISECONDS,
            debounce=_LONGEST_MILLISECONDS,
            stop_event=stopping,
            recursive=bool(folders),
            ignore_permission_denied=True,
        ):
            on_change()
    except (OSError, RuntimeError) as error:  # Such as too many folders for the system.
        logging.getLogger("exempla").warning("Changed files show only after a restart: %s", error)
