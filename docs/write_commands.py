"""Write commands.md from the commands themselves: python docs/write_commands.py"""

from collections import Counter
from enum import Enum
from pathlib import Path

import typer.main

from exempla.cli import app

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """# Commands

<!-- Written by write_commands.py. -->

Results go to standard output, and progress and warnings to standard error. The exit code is 0 with
a result, even if files were skipped, 1 with none, and 2 on wrong usage.
[Sorting photos](sorting.md) has examples and the JSON.
"""


def commands(group, names=("exempla",)):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*names, name))
        else:
            yield " ".join((*names, name)), command


def row(parameter):
    default, value = parameter.default, parameter.metavar
    if isinstance(default, Enum):
        value = "|".join(type(default))
    flags = [flag for flag in parameter.opts + parameter.secondary_opts if flag.startswith("-")]
    name = " ".join(filter(None, [", ".join(flags), value])).replace("|", "\\|")
    shown = f" [default: {default}]" * (default is not None and not isinstance(default, bool))
    return f"| `{name}` | {' '.join(parameter.help.split())}{shown} |"


def page():
    everything = dict(commands(typer.main.get_command(app)))
    uses = Counter(row(each) for command in everything.values() for each in command.params)
    header, parts = "| Option | Meaning |\n| --- | --- |\n", [INTRODUCTION]
    for name, command in everything.items():
        arguments = [each.metavar for each in command.params if each.opts[0][0] != "-"]
        parts.append(f"## {' '.join([name, *arguments])}\n\n{command.help}\n")
        if own := [text for text in map(row, command.params) if uses[text] == 1]:
            parts.append(header + "\n".join(own) + "\n")
        flags = [each.opts[0] for each in command.params if uses[row(each)] > 1]
        if shared := ", ".join(f"`{flag}`" for flag in flags if flag[0] == "-"):
            parts.append(f"[Shared options](#shared-options): {shared}.\n")
    shared = "\n".join(text for text, count in uses.items() if count > 1)
    return "\n".join([*parts, f"## Shared options\n\n{header}{shared}\n"])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
