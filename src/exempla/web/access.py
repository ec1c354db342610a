"""Who may use the server: the token, and where a script finds one that was made for it."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exempla._base.errors import ExemplaError, UsageError


class Access:
    """The user's own `token`, or else a new one if it `is_needed`."""

    def __init__(self, token: str | None = None, *, is_needed: bool = False) -> None:
        if token and not re.fullmatch(r"[\w.~-]{8,}", token, re.ASCII):
            raise UsageError("A token must be 8 or more letters, digits and . _ ~ -")
        self.is_users_own = bool(token)
        self.token = token or (secrets.token_urlsafe(24) if is_needed else "")
        self._single_use = ""

    def single_use_token(self) -> str:
        """For the browser's command line, which other users of the machine can read."""
        self._single_use = secrets.token_urlsafe(24)
        return self._single_use

    def is_token(self, given: str) -> bool:
        return _are_equal(given, self.token)

    def admits_link(self, given: str) -> bool:
        if _are_equal(given, self._single_use):
            self._single_use = ""
            return True
        return self.is_token(given)

    @contextmanager
    def in_file(self, path: Path) -> Iterator[None]:
        """The token is in this file, for its owner alone, until the block ends."""
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                file.write(self.token)
        except OSError as error:
            raise ExemplaError(f"Cannot write {path}: {error.strerror}.") from error
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def _are_equal(given: str, secret: str) -> bool:
    return bool(secret) and secrets.compare_digest(given.encode(errors="replace"), secret.encode())
