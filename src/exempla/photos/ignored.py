"""The folders that hold no photos of the user's: a system's, and the caches of photo programs."""

_NAMES = frozenset({
    "@eadir", "@recycle", "@recently-snapshot", "#recycle", "#snapshot", "$recycle.bin", "recycler",
    "system volume information", "lost+found", "__macosx", "trash", "network trash folder",
    "@__thumb", "ipod photo cache",
})  # fmt: skip
_SUFFIXES = ".lrdata", ".lrcat-data"  # Lightroom Classic's previews and masks.
# The libraries of Apple's Photos, iPhoto and Aperture, and of Capture One.
_LIBRARIES = ".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".cocatalog"
_ORIGINALS = frozenset({"originals", "masters"})


def is_ignored(folder: str, parent: str) -> bool:
    """By the folder's name and its parent's, in lower case."""
    if parent.endswith(_LIBRARIES):
        return folder not in _ORIGINALS
    is_cache = (parent, folder) == ("captureone", "cache") or folder.endswith(_SUFFIXES)
    return folder in _NAMES or is_cache
