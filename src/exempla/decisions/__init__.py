"""What the user decided about photos: a log by content, kept apart from the index."""

import os
import sqlite3
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

import platformdirs

from exempla.database import NewerSchemaError, migrated, transaction
from exempla.errors import ExemplaError

Action: TypeAlias = Literal["keep", "reject", "clear", "cover", "split", "merge"]

# Each step raises the schema's version by one. Add steps, and never edit one.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE decisions (
            turn INTEGER PRIMARY KEY,
            action TEXT NOT NULL,
            digest BLOB NOT NULL,  -- SHA-256 of the photo's file.
            other BLOB,            -- For a merge, a photo of the other scene.
            made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
        )""",
    ),
)


@dataclass(frozen=True)
class Decisions:
    log: tuple[tuple[Action, bytes, bytes | None], ...] = ()

    @cached_property
    def verdicts(self) -> dict[bytes, str]:
        """Each photo that is to "keep" or to "reject". Making it a cover ends its rejection."""
        verdicts: dict[bytes, str] = {}
        for action, digest, _ in self.log:
            if action in {"keep", "reject"}:
                verdicts[digest] = action
            elif action == "clear" or (action, verdicts.get(digest)) == ("cover", "reject"):
                verdicts.pop(digest, None)
        return verdicts

    @property
    def covers(self) -> list[bytes]:
        """In a group, the last one leads."""
        return [digest for action, digest, _ in self.log if action == "cover"]

    @property
    def regroupings(self) -> list[tuple[bytes, bytes | None]]:
        """In order: a photo split off, or its scene merged with another photo's."""
        return [
            (digest, other) for action, digest, other in self.log if action in {"split", "merge"}
        ]


def decisions_path() -> Path:
    folder = os.environ.get("EXEMPLA_DATA_DIR") or platformdirs.user_data_path("exempla")
    return Path(folder).expanduser().absolute() / "decisions.sqlite"


def read_decisions() -> Decisions:
    if not os.path.exists(decisions_path()):
        return Decisions()
    with _connected() as connection:
        rows = connection.execute("SELECT action, digest, other FROM decisions ORDER BY turn")
        return Decisions(tuple(rows))


def decide(action: Action, digest: bytes, other: bytes | None = None) -> None:
    """On disk when it returns."""
    with _connected() as connection:
        connection.execute(
            "INSERT INTO decisions (action, digest, other) VALUES (?, ?, ?)",
            (action, digest, other if action == "merge" else None),
        )


def undo(among: Container[bytes]) -> tuple[Action, bytes] | None:
    """Take back the last decision about one of these photos, and return it."""
    with _connected() as connection, transaction(connection):
        rows = connection.execute("SELECT turn, action, digest FROM decisions ORDER BY turn DESC")
        for turn, action, digest in rows.fetchall():
            if digest in among:
                connection.execute("DELETE FROM decisions WHERE turn = ?", (turn,))
                return action, digest
    return None


@contextmanager
def _connected() -> Iterator[sqlite3.Connection]:
    path = decisions_path()
    try:
        with migrated(path, MIGRATIONS) as connection:
            connection.execute("PRAGMA synchronous = FULL")
            yield connection
    except NewerSchemaError:
        raise ExemplaError(f"Your picks in {path} are from a newer release. Upgrade.") from None
    except sqlite3.DatabaseError as error:
        raise ExemplaError(
            f"Cannot use your picks in {path}: {error}. The file is left as it is. "
            "To go on without it, set EXEMPLA_DATA_DIR to another folder."
        ) from error
