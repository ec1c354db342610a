"""Listen, and run the application on uvicorn."""

import os
import re
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from exempla._base.errors import ExemplaError, UsageError
from exempla.photos.files import reason_for
from exempla.web.app import application
from exempla.web.guard import is_loopback
from exempla.web.service import Service

DEFAULT_PORT = 8765


def serve(
    service: Service,
    host: str,
    port: int | None,
    token: str | None,
    announce: Callable[[str], None],
) -> None:
    """Until interrupted. `announce` gets the address once it can be opened."""
    if not token and not is_loopback(host):
        raise UsageError(
            f"Other machines could reach {host}, so it needs a token. Set EXEMPLA_TOKEN."
        )
    if token and not re.fullmatch(r"[\w.~-]{8,}", token, re.ASCII):
        raise UsageError("A token must be 8 or more letters, digits and . _ ~ -")
    app = application(service, token)
    with _listener(host, port) as listener:
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        announce(f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/")
        # No access log, which would show the token.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, timeout_graceful_shutdown=3
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listener(host: str, port: int | None) -> socket.socket:
    # Only a socket that names its protocol gets TCP_NODELAY, without which answers wait 40 ms.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
    try:
        listener.bind((host, DEFAULT_PORT if port is None else port))
        listener.listen(512)
    except OSError as error:
        listener.close()
        if port is None:
            return _listener(host, 0)
        raise ExemplaError(f"Cannot listen on {host}, port {port}: {reason_for(error)}.") from error
    return listener
