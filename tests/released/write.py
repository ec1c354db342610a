"""Write an index and decisions with an earlier release, for test_released_formats.py.

PYTHONPATH=CHECKOUT_OF_9905eb5/src python tests/released/write.py /photos tests/released/9905eb5
"""

import hashlib
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np


def write_photos(folder):
    """Three red ones and three blue. They take no codec, so their bytes never change."""
    folder.mkdir(exist_ok=True)
    y, x = np.indices((48, 64))
    for number in range(6):
        pattern = 60 * ((x // (3 + number) + y // (9 - number)) % 2) + x * y % (20 + number)
        levels = pattern[..., None] + ([150, 0, 0] if number < 3 else [0, 0, 150])
        (folder / f"{number}.ppm").write_bytes(b"P6 64 48 255\n" + levels.astype("u1").tobytes())
    return sorted(folder.iterdir())


def main(photos, target):
    os.environ["EXEMPLA_CACHE_DIR"] = os.environ["EXEMPLA_DATA_DIR"] = str(target)
    import exempla
    from exempla import decisions

    digests = [hashlib.sha256(path.read_bytes()).digest() for path in write_photos(photos)]
    exempla.summarize(photos, 2, features="color")
    exempla.summarize(photos, 2)
    exempla.group_scenes(photos, matcher="semd")
    for action, *numbers in (
        *(("keep", 0), ("reject", 1), ("reject", 2), ("clear", 2)),
        *(("cover", 5), ("merge", 4, 5), ("split", 3)),
    ):
        decisions.decide(action, *(digests[number] for number in numbers))
    for lock in target.glob("*.lock"):
        lock.unlink()
    with closing(sqlite3.connect(target / "index.sqlite")) as connection:
        connection.execute("VACUUM")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
