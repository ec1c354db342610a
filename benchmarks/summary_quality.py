"""Whether a summary is worth printing: no clutter, every event, no repeats, every subject."""

import random
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import rolls
from benchmarks.harness import Row, at_least, data
from exempla import FastSparseAffinityPropagation, Library


def rows():
    yield from _clutter()
    yield from _trips()
    yield from _repeats()
    yield from _subjects()


def _library(sources):
    return Library(sources, progress=False)


@cache
def _script_vectors(paths):
    from benchmarks.usual_script import embed

    return embed(paths)[0]


def _script_picks(paths, k):
    from kmedoids import fasterpam
    from sklearn.metrics import pairwise_distances

    distances = pairwise_distances(_script_vectors(paths := tuple(sorted(paths))))
    return [paths[at] for at in fasterpam(distances, k, random_state=0).medoids]


def _picks(library, k):
    return list(map(Path, library.summarize(k).exemplars))


def _clutter():
    clutter, photos = rolls.cluttered_roll()
    library = _library([*clutter.values(), *photos.values()])
    aside = {Path(each.photo) for each in library.summarize().set_aside}

    def among(folders):
        return [path for path in map(Path, library.photos) if set(folders) & set(path.parents)]

    for name, folder in clutter.items():
        found = [path in aside for path in among([folder])]
        yield Row(f"Set aside, of {len(found)} {name}", f"{np.mean(found):.0%}")
    unwanted = among(clutter.values())
    yield at_least(
        "Set aside, of all that clutter",
        len(aside & {*unwanted}) / len(unwanted),
        0.95,
        shown=".1%",
    )
    hard = photos.pop("hard")
    for name, paths in {
        "real photos": among(photos.values()),
        "made-up hard photos": among([hard]),
    }.items():
        wrong = len(aside.intersection(paths))
        share = wrong / len(paths)
        yield Row(
            f"Set aside, of {len(paths)} {name}",
            f"{wrong} ({share:.1%})",
            target="0.5% or less",
            met=share <= 0.005,
        )
    counts = [len({*_picks(library, k)} & {*unwanted}) for k in (8, 24, 60)]
    theirs = [
        len({*_script_picks(map(Path, library.photos), k)} & {*unwanted}) for k in (8, 24, 60)
    ]
    yield Row(
        "Clutter among 8, 24 and 60 picks",
        _listed(counts),
        _listed(theirs),
        target="0",
        met=not any(counts),
    )


def _trips():
    for seed, trouble in enumerate(rolls.TROUBLES):
        folder, stop_of = rolls.trip(seed, trouble)
        ours, theirs = (
            len(set(map(stop_of.get, picks)) - {None})
            for picks in (_picks(_library(folder), 16), _script_picks(stop_of, 16))
        )
        work = (
            "Stops of 13 that 16 picks cover" if trouble == "none" else f"The same with {trouble}"
        )
        yield Row(work, str(ours), str(theirs), target="13", met=ours == 13)


def _repeats():
    for name, counts in {"holidays": (24, 60, 120), "viewpoints": (8, 16, 24)}.items():
        library = _library(data(f"scenes/{name}"))
        paths = list(map(Path, library.photos))
        ours, theirs = (
            [k - len({path.parent for path in pick(among, k)}) for k in counts]
            for pick, among in ((_picks, library), (_script_picks, paths))
        )
        yield Row(
            f"Second picks of a scene among {_listed(counts)}, {name}",
            _listed(ours),
            _listed(theirs),
        )


def _subjects():
    corel = data("collections/corel")
    groups = _library(corel).summarize(20).groups
    subjects = len({Path(group.exemplar).parent for group in groups})
    yield at_least("Corel, k = 20: subjects with an exemplar", subjects, 10, shown="d")
    agree = [
        Path(photo).parent == Path(group.exemplar).parent
        for group in groups
        for photo in group.members
    ]
    yield at_least(
        "Corel, k = 20: photos with their exemplar's subject", np.mean(agree), 0.985, shown=".1%"
    )
    ours, by_look = [], []
    for seed in range(20):
        rng, folders = random.Random(seed), sorted(corel.iterdir())
        small = rng.sample(folders, 5)
        paths = [
            path
            for folder in folders
            for path in rng.sample(sorted(folder.iterdir()), 10 if folder in small else 100)
        ]
        library = _library(paths)
        for k in (10, 20):
            centres = (
                FastSparseAffinityPropagation(n_clusters=k)
                .fit(library.vectors)
                .cluster_centers_indices_
            )
            plain = [Path(library.photos[at]) for at in centres]
            for found, picks in ((ours, _picks(library, k)), (by_look, plain)):
                found += [any(pick.parent == folder for pick in picks) for folder in small]
    yield Row(
        "Subjects a tenth the size of the others that get an exemplar, k = 10 and 20",
        f"{np.mean(ours):.1%}",
        f"FSAP alone {np.mean(by_look):.1%}",
        target="no fewer",
        met=sum(ours) >= sum(by_look),
    )


def _listed(counts):
    return ", ".join(map(str, counts))
