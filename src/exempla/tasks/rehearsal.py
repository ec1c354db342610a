"""Run the usual kernels on made-up features, so that they are compiled when photos need them.

As a program it fills Numba's cache on disk for another process.
"""

import numpy as np

from exempla.cluster.graph import everyone
from exempla.features import keypoints, unit_vector
from exempla.features.codes import WORDS
from exempla.features.dinov2 import Dinov2, Patches
from exempla.index.shelf import Shelf
from exempla.matching.auto import Auto
from exempla.matching.grouping import scene_centres
from exempla.matching.takes import bursts
from exempla.tasks.pages import pick_page


def rehearse_summaries() -> None:
    pick_page(np.random.default_rng(0).random((600, 8), np.float32), 20, 0, ())


def rehearse_scenes() -> None:
    rng, held = np.random.default_rng(0), {}
    for number in range(12):
        points = np.zeros(8, keypoints.RECORD)
        points["place"], points["frame"] = everyone(8), 1
        held[rng.bytes(32)] = {
            Dinov2.key: unit_vector(2 + rng.random(8)),
            Patches.key: np.random.default_rng(number // 3).bytes(100 * 8 * WORDS),
            keypoints.Keypoints.key: points.tobytes(),
        }
    shelf, matcher = Shelf(list(held), held), Auto()
    bursts(shelf)
    scene_centres(matcher, shelf, matcher.links(shelf), lambda pairs: np.zeros(len(pairs)), 0.5)


if __name__ == "__main__":
    rehearse_summaries()
    rehearse_scenes()
