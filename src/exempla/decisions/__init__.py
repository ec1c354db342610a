"""What the user decided about photos: a log by content, kept apart from the index."""

import os
import sqlite3
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from exempla._base.errors import ExemplaError
from exempla._base.sqlite import NewerSchemaError, migrated, transaction
from exempla.decisions.history import History, Row
from exempla.decisions.log import Action, DecisionLog, Entry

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
    # A row may also be an "undo" or a "redo" of the decision whose turn is its target.
    (
        "ALTER TABLE decisions ADD COLUMN author TEXT",  # Such as one tab of a browser.
        "ALTER TABLE decisions ADD COLUMN target INTEGER",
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
            return DecisionLog.of(row.entry for row in _history(connection).standing.values())

    def last_turn(self) -> int:
        """It rises with every decision, undo and redo."""
        if not os.path.exists(self.path):
            return 0
        with self._connected() as connection:
            return int(connection.execute("SELECT max(turn) FROM decisions").fetchone()[0] or 0)

    def add(
        self,
        action: Action,
        digest: bytes,
        other: bytes | None = None,
        *,
        author: str | None = None,
    ) -> None:
        """Record a decision about the photo with this `digest`. It is on disk when this returns."""
        with self._connected() as connection:
            connection.execute(
                "INSERT INTO decisions (action, digest, other, author) VALUES (?, ?, ?, ?)",
                (action, digest, other if action == "merge" else None, author),
            )

    def undo(self, among: Container[bytes], author: str | None = None) -> Entry | None:
        """Take back the last decision about one of these digests, by this `author` or by anyone."""
        return self._revise("undo", among, author)

    def redo(self, among: Container[bytes], author: str | None = None) -> Entry | None:
        """Restore what this `author` last took back, unless they have decided anything since."""
        return self._revise("redo", among, author)

    def _revise(self, action: str, among: Container[bytes], author: str | None) -> Entry | None:
        with self._connected() as connection, transaction(connection):
            history = _history(connection)
            rows = history.undoable(author) if action == "undo" else history.redoable(author)
            if row := next((row for row in rows if row.digest in among), None):
                connection.execute(
                    "INSERT INTO decisions (action, digest, author, target) VALUES (?, ?, ?, ?)",
                    (action, row.digest, author, row.turn),
                )
        return row and row.entry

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


def _history(connection: sqlite3.Connection) -> History:
    query = f"SELECT {', '.join(Row._fields)} FROM decisions ORDER BY turn"
    return History(map(Row._make, connection.execute(query)))
