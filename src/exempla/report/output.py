"""Write a report's files without ever replacing one that is not ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exempla._base.atomic import write_atomically
from exempla._base.errors import ExemplaError, UsageError
from exempla.photos.files import reason_for
from exempla.photos.formats import is_our_output


def check_replaceable(path: Path) -> None:
    with writing(path):
        if path.is_symlink() or (path.exists() and not _is_ours(path)):
            raise UsageError(f"{path} exists, and Exempla did not make it. Choose another place.")


def write_output(path: Path, content: bytes) -> Path:
    """`content` must carry the output comment near its start."""
    check_replaceable(path)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    return path.absolute()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ExemplaError(
            f"Cannot write {path}: {reason_for(error)}. Choose another place."
        ) from error


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(256)
    return not head or is_our_output(head)  # An empty file is a name reserved for us.
