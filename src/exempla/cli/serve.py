"""`exempla serve`."""

import gc
from contextlib import nullcontext
from typing import Annotated

import typer

from exempla.cli import options
from exempla.cli.option_groups import with_option_groups
from exempla.cli.path_lists import paths_of
from exempla.cli.running import compiling_ahead


@with_option_groups
def serve(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE...]", help="The photos. With none, only the API is of use."
        ),
    ] = None,
    *,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="N", help="The port.  [default: 8765, or else any free one]"
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            "--token",
            metavar="TOKEN",
            envvar="EXEMPLA_TOKEN",
            help="What every request must carry. With photos, one is made by default.",
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    features: options.Features = None,
    source_options: options.SourceOptions,
) -> None:
    """Browse and pick in the browser, and summarise search results over HTTP."""
    gc.set_threshold(20_000)  # Requests make cycles, which would otherwise pile up.
    with compiling_ahead() if sources else nullcontext():
        from exempla.web import server
        from exempla.web.service import Service

        service = Service(paths_of(sources or []), features, **source_options.arguments())
        server.serve(service, host, port, token, browser)
