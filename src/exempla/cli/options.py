"""The arguments that several commands share."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any

import typer

from exempla._base.errors import UsageError

DEFAULT_OUT = Path("exempla-report")

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...",
        help="Folders, files, archives, URLs such as s3://bucket/photos, or - for a "
        "list of paths on standard input.",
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
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", file_okay=False, help=f"Where the report goes.  [default: {DEFAULT_OUT}]"
    ),
]
Json = Annotated[
    bool, typer.Option("--json", help="Print the result as JSON, and write only what is asked for.")
]


class ExportKind(StrEnum):
    COPY = auto()
    LINK = auto()
    PRINT = auto()


class Kind(StrEnum):
    PHOTO = auto()
    SCREENSHOT = auto()
    DOCUMENT = auto()
    BLANK = auto()
    SMEAR = auto()


class MatcherName(StrEnum):
    AUTO = auto()
    SEMD = auto()
    KEMD = auto()
    AEMD = auto()


class OrderName(StrEnum):
    SIZE = auto()
    TIME = auto()


MATCHER_HELP = "DINOv2 and geometry, or with no download the scene paper's method or a baseline."
Matcher = Annotated[MatcherName, typer.Option(help=MATCHER_HELP)]
Strictness = Annotated[
    float, typer.Option(min=0, max=1, metavar="0..1", help="How alike a scene's photos must be.")
]
Order = Annotated[
    OrderName, typer.Option(help="Of the groups. By time, exported files are numbered.")
]
About = Annotated[
    str | None,
    typer.Option(
        metavar="WORDS", help="Only the photos that match, as `find` has it. A 1.5 GB download."
    ),
]
SingleFile = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Write the report as one file under 20 MB.")
]
ContactSheet = Annotated[
    Path | None, typer.Option(metavar="FILE.jpg", help="Write the picks as one JPEG or PNG image.")
]
Export = Annotated[
    Path | None,
    typer.Option(metavar="DIR", file_okay=False, help="Put the picks here. Overwrites nothing."),
]
ExportAs = Annotated[
    ExportKind, typer.Option(help="Copies, symbolic links, or JPEGs in sRGB for a printer.")
]
ExportGroups = Annotated[
    bool, typer.Option("--export-groups", help="Export all photos, in a folder for each group.")
]
Xmp = Annotated[
    bool, typer.Option("--xmp", help="Give exported files sidecars with a rating and a keyword.")
]
Csv = Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write a row for each photo.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what would be exported, and write nothing.")
]
List = Annotated[bool, typer.Option("--list", help="Print only the picks' paths, one a line.")]
Null = Annotated[bool, typer.Option("--null", "-0", help="Like --list, for xargs -0.")]


@dataclass
class SourceOptions:
    """Which photos count, and where they are read."""

    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB",
            help="Leave out files and folders whose name or path ends like this. Repeatable.",
        ),
    ] = None
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Only photos taken from 2026, 2026-07 or 2026-07-14 on."),
    ] = None
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only photos taken up to the end of this.")
    ] = None
    kind: Annotated[
        list[Kind] | None,
        typer.Option(
            metavar="|".join(Kind),
            help="Only pictures of this kind, of which none is then set aside. Repeatable.",
        ),
    ] = None
    download: Annotated[
        bool, typer.Option("--download", help="Also read files that are online only.")
    ] = False
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Read photos on this Dask cluster.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        scope = {"since": self.since, "until": self.until, "kind": self.kind}
        return {
            "exclude": self.exclude,
            "download": self.download,
            "executor": self.scheduler,
            **scope,
        }


@dataclass
class MatcherSettings:
    alpha: Annotated[
        float | None,
        typer.Option(
            metavar="NUMBER", help="SEMD: smaller ground distances are 0.  [default: 0.05]"
        ),
    ] = None
    beta: Annotated[
        float | None,
        typer.Option(metavar="NUMBER", help="SEMD: larger ones are scaled.  [default: 0.25]"),
    ] = None
    a: Annotated[
        float | None,
        typer.Option(
            "--scale", metavar="NUMBER", help="SEMD: by this, the paper's a.  [default: 10]"
        ),
    ] = None
    as_printed: Annotated[
        bool,
        typer.Option("--as-printed", help="Take the scene paper's settings, not the best ones."),
    ] = False

    def matchers(self, names: Sequence[str]) -> list[Any]:
        from exempla.matching import matcher_named

        scaling = {"alpha": self.alpha, "beta": self.beta, "a": self.a}
        scaling = {name: value for name, value in scaling.items() if value is not None}
        if scaling and "semd" not in names:
            raise UsageError("--alpha, --beta and --scale are for --matcher semd.")
        if self.as_printed and set(names) <= {"auto"}:
            raise UsageError("--as-printed is for --matcher semd, kemd or aemd.")
        return [
            matcher_named(
                str(name), as_printed=self.as_printed, **(scaling if name == "semd" else {})
            )
            for name in names
        ]
