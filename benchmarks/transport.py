"""The Earth Mover's Distance against POT, on the signatures of real photos."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise

import numpy as np
import ot
from PIL import Image
from scipy.spatial.distance import cdist

from benchmarks.harness import Row, data, faster, seconds, timed
from exempla._base.threads import thread_count
from exempla.features.keypoints import sift
from exempla.features.signatures import Representatives
from exempla.matching.paper import Semd
from exempla.photos.picture import picture_of
from exempla.transport import emd, nearest_emd, pairwise_emd

SEMD = Semd()


def histograms(descriptors):
    return descriptors / descriptors.sum(axis=1, keepdims=True, dtype=float)


def scaled(first, second):
    """Equations 2 and 3, as a user of POT would write them."""
    plain = cdist(first, second, "cityblock") / 2
    return np.where(plain < SEMD.alpha, 0, np.where(plain > SEMD.beta, SEMD.worst * plain, plain))


def by_pot(pair):
    first, second = pair
    return ot.emd2(first[0], second[0], scaled(first[1], second[1]), numItermax=10**7)


def single_solves(size, sets, target):
    problems = []
    for pair in pairwise(sets):
        (a, first), (b, second) = (
            (weights[:size] / weights[:size].sum(), points[:size]) for weights, points in pair
        )
        problems.append((a, b, scaled(first, second)))
    ours = timed(lambda: [emd(*problem) for problem in problems])
    theirs = timed(lambda: [ot.emd2(*problem, numItermax=10**7) for problem in problems])
    gap = np.abs(np.subtract(ours.value, theirs.value)).max()
    row = faster(
        f"One solve, {size:,} points a side",
        ours.seconds / len(problems),
        "POT",
        theirs.seconds / len(problems),
        target,
        f", within {gap:.0e}",
    )
    row.met &= gap < 1e-9
    return row


def rows():
    images = [Image.open(path) for path in sorted(data("scenes/viewpoints").rglob("*.jpg"))]
    maker, pictures = (
        Representatives(),
        [picture_of(image, Representatives.pixels) for image in images],
    )
    found = timed(lambda: list(map(maker.keypoints_of, pictures)))
    made = timed(lambda: list(map(maker.signature_of, found.value)))
    plain = [
        (each["count"] / each["count"].sum(), histograms(each["descriptor"])) for each in made.value
    ]
    prepared = list(map(SEMD.prepared, made.value))

    large = [sift(image, 10**6, most=1000).descriptors for image in images[::12]]
    large = [(np.ones(1000), histograms(each)) for each in large if len(each) == 1000]
    for size, sets, target in ((20, plain, 2), (170, plain, 2), (1000, large, 1)):
        yield single_solves(size, [each for each in sets if len(each[0]) >= size], target)

    with ThreadPoolExecutor(thread_count()) as pool:
        ours = timed(lambda: pairwise_emd(prepared, SEMD.ground))
        theirs = timed(lambda: list(pool.map(by_pot, combinations(plain, 2))))
        yield faster(
            f"All pairs of {len(plain)} photos, with ground distances",
            ours.seconds,
            "POT in threads",
            theirs.seconds,
            2,
        )
        queries = range(0, len(plain), 8)
        ours = timed(
            lambda: [set(nearest_emd(prepared[at], prepared, SEMD.ground, 10)[0]) for at in queries]
        )
        theirs = timed(
            lambda: [
                set(
                    np.argsort(list(pool.map(by_pot, ((plain[at], other) for other in plain))))[:10]
                )
                for at in queries
            ]
        )
    same = ours.value == theirs.value
    row = faster(
        "The nearest ten",
        ours.seconds / len(queries),
        "POT in threads",
        theirs.seconds / len(queries),
        4,
        ", the same ten" if same else ", another ten",
    )
    row.met &= same
    yield row

    share = made.seconds / found.seconds
    yield Row(
        "A signature from keypoints",
        seconds(made.seconds / len(images)),
        f"their SIFT {seconds(found.seconds / len(images))}",
        f"{share:.0%}",
        "25% at most",
        share <= 0.25,
    )
