"""Join JavaScript modules into one script, since a page that is a file cannot import them."""

import re
from functools import cache
from pathlib import Path

from markupsafe import Markup

_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_EXPORT = re.compile("^export ", re.MULTILINE)


@cache
def bundled(entry: Path) -> Markup:
    """The module after all that it imports. They share one scope, so their names must differ."""
    modules: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in modules:
            source = path.read_text("utf-8")
            for imported in _IMPORT.findall(source):
                add((path.parent / imported).resolve())
            modules[path] = _EXPORT.sub("", _IMPORT.sub("", source))

    add(entry)
    return Markup("\n".join(modules.values()))
