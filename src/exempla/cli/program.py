"""What holds for every command: how its arguments are read, and how it fails."""

import errno
import os
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from exempla._base.errors import ExemplaError, UsageError
from exempla._base.text import printable_lines


class Program(TyperGroup):
    def main(self, *arguments: Any, **settings: Any) -> Any:
        # On Windows a quoted `--exclude "*.png"` would become the names that it matches.
        settings["windows_expand_args"] = False
        try:
            try:
                return super().main(*arguments, **settings)
            finally:
                sys.stdout.flush()
        except ExemplaError as error:
            message, status = str(error), 2 if isinstance(error, UsageError) else 1
        except OSError as error:
            if error.filename or error.errno not in {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}:
                raise
            message, status = f"Cannot write the output: {error.strerror}.", 1
            # Or Python would try again as it exits, and fail with a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        typer.secho(printable_lines(f"Error: {message}"), err=True, fg="red")
        sys.exit(status)
