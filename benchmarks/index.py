"""Rescanning a large library in which nothing has changed."""

from benchmarks.harness import Row, exempla, python, seconds, timed
from benchmarks.inputs import scratch, tiny_photos

WALK = """import os, sys
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        os.stat(os.path.join(folder, name))
"""


def rows():
    library = tiny_photos(100_000)

    def rescan():
        return exempla("index", library, "--features", "color", index=scratch("library-index"))

    rescan()
    ours, walk = timed(rescan).seconds, timed(lambda: python("-c", WALK, library)).seconds
    yield Row(
        "`exempla index` on 100,000 unchanged files",
        seconds(ours),
        f"walk and stat {seconds(walk)}",
        f"{ours / walk:.1f}× as long",
        "3× at most",
        ours <= 3 * walk,
    )
