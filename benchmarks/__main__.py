"""Run the benchmarks, and write their tables into docs/performance.md.

python -m benchmarks [SUITE...]
"""

import re
import sys
from importlib import import_module
from pathlib import Path

SUITES = (
    *("summarize", "summary_quality", "heic", "warm", "index"),
    *("scenes_quality", "best_shot", "scenes", "duplicates", "words", "audit"),
    *("interfaces", "untuned", "http", "workers"),
    *("exact_ap", "intrinsics", "fsap", "fsap_paper", "transport", "scene_paper"),
)
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def main(names):
    if unknown := set(names) - set(SUITES):
        sys.exit(f"No suite {', '.join(unknown)}. There are: {', '.join(SUITES)}.")
    missed = False
    for name in names or SUITES:
        suite, lines = import_module(f"benchmarks.{name}"), []
        for row in suite.rows():
            if not lines:
                lines = [f"| {' | '.join(row.HEADER)} |", "|" + " --- |" * len(row.HEADER)]
            lines.append(f"| {' | '.join(row.cells())} |")
            print(lines[-1], flush=True)
            missed |= not row.met
        start, end = f"<!-- {name} -->\n", f"\n<!-- /{name} -->"
        before, _, after = re.split(f"{start}(.*){end}", PAGE.read_text("utf-8"), flags=re.DOTALL)
        PAGE.write_text(before + start + "\n".join(lines) + end + after, "utf-8")
    sys.exit(missed)


if __name__ == "__main__":
    main(sys.argv[1:])
