"""The arguments that several commands share."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

DEFAULT_OUT = Path("exempla-report")

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...",
        help="Folders, files, or - for one path a line on standard input.",
        show_default=False,
    ),
]
Count = Annotated[int, typer.Option("-k", min=1, metavar="K", help="How many exemplars.")]
Features = Annotated[
    str | None,
    typer.Option(
        metavar="dinov2|color|MODEL.onnx",
        help="What describes a photo: DINOv2 (the default, an 88 MB download), colour moments, "
        "or your own model.",
    ),
]
Embeddings = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE.npy",
        help="Your own vectors: a row for each photo as listed, a folder's sorted by path.",
    ),
]
Exclude = Annotated[
    list[str] | None,
    typer.Option(
        metavar="GLOB",
        help="Leave out files and folders whose name or path ends like this. Repeatable.",
    ),
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", file_okay=False, help=f"Where the report goes.  [default: {DEFAULT_OUT}]"
    ),
]
Json = Annotated[
    bool, typer.Option("--json", help="Print the result as JSON, and write only what is asked for.")
]


def paths_of(sources: list[str]) -> list[str]:
    paths = []
    for source in sources:
        if source == "-":
            lines = sys.stdin.buffer.read().removeprefix(b"\xef\xbb\xbf").splitlines()
            paths += [os.fsdecode(line) for line in lines if line.strip()]
        else:
            paths.append(source)
    return paths
