"""What the commands that group photos write and print."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import typer

from exempla._base.errors import ExemplaError, UsageError
from exempla._base.progress import Progress
from exempla._base.text import counted, printable
from exempla.cli import options
from exempla.cli.printing import nearby, print_json, print_paths, print_warnings, tallied

if TYPE_CHECKING:
    from exempla.api import Audit, Duplicates, Found, Matches, Scenes, Summary
    from exempla.export.files import Exported

type _Picked = Summary | Scenes | Matches | Found


@dataclass
class Outputs:
    """Each field is the option of the same name."""

    out: options.Out = None
    single_file: options.SingleFile = None
    contact_sheet: options.ContactSheet = None
    export: options.Export = None
    export_as: options.ExportAs = options.ExportKind.COPY
    export_groups: options.ExportGroups = False
    xmp: options.Xmp = False
    csv: options.Csv = None
    dry_run: options.DryRun = False
    as_list: options.List = False
    null: options.Null = False
    as_json: options.Json = False
    written: dict[str, str] = field(default_factory=dict, init=False)
    # Quoted, since `inspect.signature` would look the name up.
    exported: "list[Exported]" = field(default_factory=list, init=False)  # noqa: UP037

    def check(self, others_asked: bool = False, default_out: Path = options.DEFAULT_OUT) -> None:
        """Refuse before any long work."""
        self.as_list |= self.null
        if self.as_json and self.as_list:
            raise UsageError("Give --json or --list, not both.")
        if not self.export and (self.xmp or self.export_groups or self.export_as != "copy"):
            raise UsageError("--xmp, --export-as and --export-groups need --export DIR.")
        asked = self.single_file, self.contact_sheet, self.export, self.csv, self.as_list
        if not (any(asked) or others_asked or self.as_json):
            self.out = self.out or default_out
        # By name, since each writer takes a while to import.
        for path, check in (
            (self.out, "report.folder:check_folder"),
            (self.single_file, "report.output:check_replaceable"),
            (self.contact_sheet, "report.sheet:check_sheet"),
            (self.csv, "export.tables:check_new"),
        ):
            if path:
                resolve_name(f"exempla.{check}")(path)

    def write(self, result: _Picked, progress: Progress) -> None:
        if self.export:
            self.exported = result.export(
                self.export,
                self.export_as,
                groups=self.export_groups,
                xmp=self.xmp,
                dry_run=self.dry_run,
                progress=progress,
            )
        self.write_reports(result, progress)
        self.save("contact_sheet", self.contact_sheet, result.save_contact_sheet)

    def write_reports(self, result: _Picked | Duplicates | Audit, progress: Progress) -> None:
        self.save("csv", self.csv, result.save_csv)
        self.save("report", self.out, result.save_report, progress=progress)
        self.save("single_file", self.single_file, result.save_single_file, progress=progress)

    def save(self, kind: str, path: Path | None, saver: Any, **arguments: Any) -> None:
        if path and not self.dry_run:
            self.written[kind] = str(saver(path, **arguments))

    def print(self, result: _Picked, print_groups: Callable[[], None]) -> None:
        if self.as_json:
            exported = {"exported": [file._asdict() for file in self.exported]}
            print_json(result.to_dict() | self.written | (exported if self.export else {}))
        elif self.as_list:
            print_paths(result.picks, self.null)
            self._print_set_aside(result)
            if not result.picks:
                typer.echo(f"{result.headline}.", err=True)
        else:
            print_groups()
            self._print_set_aside(result)
            self._print_exported()
            self.print_written()
        failures = [(file.source, file.reason) for file in self.exported if file.reason]
        print_warnings([*failures, *result.skipped], result.notes)
        if failures:
            raise ExemplaError(f"{counted(len(failures), 'file')} could not be exported.")

    def _print_set_aside(self, result: _Picked) -> None:
        if kinds := Counter(aside.kind for aside in result.set_aside):
            told = tallied(kinds)
            typer.echo(f"Set aside: {told}. Use --keep or --kind to pick any.", err=self.as_list)

    def _print_exported(self) -> None:
        for file in self.exported if self.dry_run else ():
            typer.echo(printable(f"{nearby(file.source) or '(sidecar)'} -> {nearby(file.target)}"))
        if self.export:
            counts = Counter(file.status for file in self.exported).most_common()
            told = ", ".join(f"{counted(count, 'file')} {status}" for status, count in counts)
            typer.echo(f"Export: {told or 'nothing'} in {printable(self.export.absolute())}")

    def print_written(self) -> None:
        for kind, place in self.written.items():
            name = "CSV" if kind == "csv" else kind.replace("_", " ").capitalize()
            typer.echo(f"{name}: {printable(place)}")
