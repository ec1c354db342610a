"""Rescanning a large library in which nothing has changed."""

import numpy as np
from PIL import Image

from benchmarks.harness import Row, exempla, python, seconds, timed
from benchmarks.inputs import scratch

WALK = """import os, sys
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        os.stat(os.path.join(folder, name))
"""


def rows():
    library, rng = scratch("library"), np.random.default_rng(0)
    for event in range(500):
        folder = library / str(2000 + event // 25) / f"event-{event}"
        folder.mkdir(parents=True)
        for number in range(200):
            Image.fromarray(rng.integers(0, 256, (8, 8, 3), np.uint8)).save(
                folder / f"IMG_{number:04}.png"
            )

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
