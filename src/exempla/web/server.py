"""Listen, and run the application on uvicorn."""

import os
import socket
import threading
import webbrowser
from contextlib import ExitStack, suppress

import uvicorn

from exempla._base.errors import ExemplaError, UsageError
from exempla.photos.files import reason_for
from exempla.web.access import Access
from exempla.web.app import application
from exempla.web.guard import is_loopback
from exempla.web.service import Service

DEFAULT_PORT = 8765


def serve(service: Service, host: str, port: int | None, token: str | None, browser: bool) -> None:
    """Until interrupted. It prints its address once that can be opened."""
    if not token and not is_loopback(host):
        raise UsageError(
            f"Other machines could reach {host}, so it needs a token. Set EXEMPLA_TOKEN."
        )
    access = Access(token, is_needed=service.loader is not None)
    app = application(service, access)
    with _listener(host, port) as listener, ExitStack() as stack:
        name, port = (
            {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host),
            listener.getsockname()[1],
        )
        address = f"http://{f'[{name}]' if ':' in name else name}:{port}/"
        if access.token and not access.is_users_own:
            stack.enter_context(
                access.in_file(file := service.decisions.path.with_name(f"token-{port}"))
            )
            print(f"Exempla is at {address}?token={access.token}\nScripts find the token in {file}")
        else:
            print(f"Exempla is at {address}")
        print(f"Its API is at {address}docs. Ctrl-C stops it.", flush=True)
        if browser:
            opened = f"{address}?token={access.single_use_token()}" if access.token else address
            threading.Thread(target=webbrowser.open, args=[opened], daemon=True).start()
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
