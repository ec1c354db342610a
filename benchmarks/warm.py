"""Commands on an indexed library, against release 0.1.0, which is taken from the history."""

import subprocess
from pathlib import Path
from statistics import median

from benchmarks.harness import data, exempla, faster
from benchmarks.inputs import scratch

RELEASE = "9905eb5"
RUNS = 7


def released_source():
    root, folder = Path(__file__).parents[1], scratch("release")
    archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=root)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder / "src"


def rows():
    sides = {"ours": {}, "released": {"PYTHONPATH": str(released_source())}}

    def seconds_of(side, command, *more):
        arguments = command, data("collections/corel"), *more, "--out", scratch(f"report-{side}")
        return exempla(*arguments, index=scratch(f"warm-{side}"), **sides[side]).seconds

    for work, arguments, target in (
        ("`summarize`, 1,000 indexed photos, again", lambda run: ["summarize"], 2),
        ("The same with a new k each time", lambda run: ["summarize", "-k", 21 + run], None),
        ("`scenes`, again", lambda run: ["scenes"], None),
    ):
        # The first turn fills the index and compiles.
        turns = [[seconds_of(side, *arguments(run)) for side in sides] for run in range(1 + RUNS)]
        ours, theirs = map(median, zip(*turns[1:], strict=True))
        yield faster(work, ours, "0.1.0", theirs, target)
