"""Failures that a user can act on. The command prints their message, and no traceback."""


class ExemplaError(Exception):
    """There is no result. The message says why, and what to do."""


class UsageError(ExemplaError, ValueError):
    """The arguments do not fit together."""


class MissingError(ExemplaError):
    """A photo that was asked for by its id is not there."""
