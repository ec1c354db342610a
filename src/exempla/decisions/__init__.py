"""What the user decided about photos: a log by content, kept apart from the index."""

import os
import sqlite3
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from exempla._base.errors import ExemplaError
from exempla._base.sqlite import NewerSchemaError, migrated, transaction
from exempla.decisions.log import Action, DecisionLog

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


class Decisions:
    """Where the photos that a user kept, rejected or regrouped are recorded.

    Parameters
    ----------
    folder
        By default `EXEMPLA_DATA_DIR`, or else the user's data folder.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        folder = folder or os.environ.get("EXEMPLA_DATA_DIR")
        folder = folder or platformdirs.user_data_path("exempla")
        self.path = Path(folder).expanduser().absolute() / "decisions.sqlite"

    def __repr__(self) -> str:
        return f"Decisions({str(self.path.parent)!r})"

    def read(self) -> DecisionLog:
        if not os.path.exists(self.path):
            return DecisionLog()
        with self._connected() as connection:
            rows = connection.execute("SELECT action, digest, other FROM decisions ORDER BY turn")
            return DecisionLog(tuple(rows))

    def add(self, action: Action, digest: bytes, other: bytes | None = None) -> None:
        """Record a decision about the photo with this `digest`. It is on disk when this returns."""
        with self._connected() as connection:
            connection.execute(
                "INSERT INTO decisions (action, digest, other) VALUES (?, ?, ?)",
                (action, digest, other if action == "merge" else None),
            )

    def undo(self, among: Container[bytes]) -> tuple[Action, bytes] | None:
        """Take back the last decision about one of these digests, and return it."""
        query = "SELECT turn, action, digest FROM decisions ORDER BY turn DESC"
        with self._connected() as connection, transaction(connection):
            for turn, action, digest in connection.execute(query).fetchall():
                if digest in among:
                    connection.execute("DELETE FROM decisions WHERE turn = ?", (turn,))
                    return action, digest
        return None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with migrated(self.path, MIGRATIONS) as connection:
                connection.execute("PRAGMA synchronous = FULL")
                yield connection
        except NewerSchemaError:
            message = f"Your picks in {self.path} are from a newer release. Upgrade."
            raise ExemplaError(message) from None
        except sqlite3.DatabaseError as error:
            raise ExemplaError(
                f"Cannot use your picks in {self.path}: {error}. The file is left as it is. "
                "To go on without it, set EXEMPLA_DATA_DIR to another folder."
            ) from error
