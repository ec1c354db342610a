"""Faults that are planted in Corel, and who finds them."""

import random
import shutil
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import clutter
from benchmarks.audit_script import cleanlab_issues
from benchmarks.copies import EDITS
from benchmarks.harness import Row, at_least, data, exempla, faster, memory, python, seconds
from benchmarks.inputs import INDEX, scratch
from exempla import Library

LEAKS = {
    "resized": lambda image: image.resize((image.width * 2 // 3, image.height * 2 // 3)),
    **{
        name: EDITS[name]
        for name in ("squashed", "cropped to half", "trimmed", "flipped", "grey", "brightened")
    },
}
SEEDS = (1, 2, 3)


@cache
def planted(seed, size=80):
    """`size` of each class in train and 20 in test. A planted file's name starts with its fault."""
    rng, folder = random.Random(seed), scratch(f"audit-{seed}-{size}")
    classes, sound = sorted(path.name for path in data("collections/corel").iterdir()), []

    def place(part, label, name):
        (folder / part / label).mkdir(parents=True, exist_ok=True)
        return folder / part / label / name

    misfiled = set(rng.sample(range(10 * size), round(0.4 * size)))
    for number, label in enumerate(classes):
        paths = rng.sample(sorted(data(f"collections/corel/{label}").iterdir()), size + 20)
        for at, path in enumerate(paths[:size]):
            if number * size + at in misfiled:
                other = rng.choice([each for each in classes if each != label])
                shutil.copy(path, place("train", other, f"wrong-{label}-{path.name}"))
            else:
                sound.append(shutil.copy(path, place("train", label, path.name)))
        for path in paths[size:]:
            shutil.copy(path, place("test", label, path.name))
    for path in rng.sample(sorted(data("collections/captioned").iterdir()), size // 4):
        shutil.copy(path, place("train", rng.choice(classes), f"foreign-{path.name}"))
    others = [
        lambda path=path: Image.open(path).convert("RGB")
        for path in sorted(data("scenes/holidays").rglob("*.jpg"))
    ]
    for number in range(6):
        made = (clutter.blank, clutter.smear)[number % 2](100 * seed + number, others)
        made.convert("RGB").save(place("train", rng.choice(classes), f"spoilt-{number}.jpg"))
    for number, path in enumerate(rng.sample(sound, 10 * len(LEAKS))):
        name, edit = list(LEAKS.items())[number % len(LEAKS)]
        edit(Image.open(path)).save(
            place("test", path.parent.name, f"leak-{name}-{path.name}"), quality=85
        )
    return folder


def fault(path):
    return Path(path).name.partition("-")[0] if "-" in Path(path).name else ""


@cache
def audited(seed):
    return exempla(
        "audit", planted(seed) / "train", "--against", planted(seed) / "test", index=INDEX
    ).value


def rows():
    for part in (labels_and_outliers, other_labels, leaks, per_folder, large):
        yield from part()


def labels_and_outliers():
    counts = Counter()
    for seed in SEEDS:
        library = Library(planted(seed) / "train", progress=False)
        paths = np.array([photo.path for photo in library.photos])
        labels = [Path(path).parent.name for path in paths]
        wrong, outliers = cleanlab_issues(library.vectors, labels, "label", "outlier")
        counts.update(faults := Counter(map(fault, paths)))
        ours = (
            [each["path"] for each in audited(seed)[key]] for key in ("wrong_labels", "outliers")
        )
        theirs = paths[wrong["is_label_issue"]], paths[np.argsort(outliers["outlier_score"])]
        for side, (flagged, ranked) in {"ours": ours, "theirs": theirs}.items():
            counts[side, "flags"] += len(flagged)
            counts[side, "wrong"] += list(map(fault, flagged)).count("wrong")
            ranked = [path for path in ranked if fault(path) != "spoilt"]
            counts[side, "foreign"] += list(map(fault, ranked[: 2 * faults["foreign"]])).count(
                "foreign"
            )
        counts["suggested"] += sum(
            f"wrong-{at['suggested']}-" in at["path"] for at in audited(seed)["wrong_labels"]
        )
        counts["bad files"] += [fault(at["path"]) for at in audited(seed)["bad_files"]].count(
            "spoilt"
        )

    for work, (ours, theirs), least in (
        (
            f"Wrong labels found, of {counts['wrong']}",
            (counts[side, "wrong"] / counts["wrong"] for side in ("ours", "theirs")),
            0.95,
        ),
        (
            "Flags that are right",
            (counts[side, "wrong"] / counts[side, "flags"] for side in ("ours", "theirs")),
            0.75,
        ),
        (
            f"Foreign images within twice their number, of {counts['foreign']}",
            (counts[side, "foreign"] / counts["foreign"] for side in ("ours", "theirs")),
            0.9,
        ),
    ):
        yield at_least(work, ours, least, f"cleanlab {theirs:.1%}", ".1%")
    yield Row(
        "Found with the right suggestion", f"{counts['suggested']} of {counts['ours', 'wrong']}"
    )
    yield Row("Blank frames and smears found", f"{counts['bad files']} of {counts['spoilt']}")


def other_labels():
    """Small classes, which are scenes or albums."""
    for name in ("scenes/objects", "scenes/buildings", "scenes/viewpoints", "albums"):
        library, counts = Library(data(name), progress=False), Counter()
        true = [Path(photo.path).parent.name for photo in library.photos]
        for rng in map(random.Random, range(10)):
            labels = list(true)
            for at in (wrong := set(rng.sample(range(len(true)), round(0.04 * len(true))))):
                labels[at] = rng.choice(sorted(set(true) - {true[at]}))
            flagged = {each.photo.index for each in library.audit(labels).wrong_labels}
            counts.update(wrong=len(wrong), flags=len(flagged), found=len(flagged & wrong))
        found, right = (counts["found"] / counts[key] for key in ("wrong", "flags"))
        yield Row(
            f"Wrong labels in `{name}`: found, and flags that are right",
            f"{found:.0%}, {right:.0%}",
        )


def leaks():
    folder = planted(SEEDS[0])
    peer = python("-m", "benchmarks.audit_script", folder)
    cold = exempla(
        "audit", folder / "train", "--against", folder / "test", "--out", scratch("audit-report")
    )

    def is_found(path, of):
        return fault(path) == "leak" and "/train/" in of and path.endswith(f"-{Path(of).name}")

    count = 10 * len(LEAKS)
    theirs = {
        name: len({path for own in sets for path in own for of in own if is_found(path, of)})
        / count
        for name, sets in peer.value.items()
    }
    found = [each for seed in SEEDS for each in audited(seed)["leaks"]]
    true = [each for each in found if is_found(each["path"], each["of"])]
    least = max(0.97, (1 + max(theirs.values())) / 2)
    peers = ", ".join(f"{name} {share:.1%}" for name, share in theirs.items())
    yield at_least(
        f"Leaks found, of {len(SEEDS) * count}",
        len(true) / (len(SEEDS) * count),
        least,
        peers,
        ".1%",
    )
    others = [each for each in found if fault(each["path"]) != "leak"]
    scenes = sum(len(audited(seed)["shared_scenes"]) for seed in SEEDS)
    yield Row(
        f"Of {len(SEEDS) * 200} other test photos: called a leak; a shared scene",
        f"{len(others)}; {scenes}",
    )
    yield faster(
        "1,096 photos, empty index",
        cold.seconds,
        "script, cleanlab and cleanvision",
        peer.seconds,
        2,
    )


def per_folder():
    picks, paths = [], []
    for folder in (planted(seed, size) / "train" for seed in SEEDS for size in (50, 80)):
        picks += exempla("summarize", folder, "--per-folder", "-k", 10, index=INDEX).value["picks"]
        paths += folder.rglob("*.jpg")
    ours, usual = (np.mean([bool(fault(path)) for path in each]) for each in (picks, paths))
    yield Row(
        "Planted images among ten picks for each class",
        f"{ours:.1%}",
        f"in the data {usual:.1%}",
        target="no more",
        met=ours <= usual,
    )


@cache
def made_up(count):
    """Empty files in 1,000 classes, and unit vectors of 384 in a blob for each, 4% in another's."""
    folder, rng = scratch(f"labelled-{count}"), np.random.default_rng(0)
    vectors = np.lib.format.open_memmap(folder / "vectors.npy", "w+", np.float32, (count, 384))
    centres, size = rng.standard_normal((1000, 384), "f"), count // 1000
    for label in range(1000):
        (own := folder / "photos" / f"{label:03}").mkdir(parents=True)
        blobs = np.where(np.arange(size) % 25, label, (label + rng.integers(1, 1000, size)) % 1000)
        rows = centres[blobs] + rng.standard_normal((size, 384), "f")
        vectors[label * size :][:size] = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        for number in range(size):
            (own / f"{number:04}.jpg").touch()
    return folder


def large():
    runs = [
        exempla("audit", folder / "photos", "--embeddings", folder / "vectors.npy")
        for folder in map(made_up, (10**5, 10**6))
    ]
    flagged = Counter(
        int(Path(each["path"]).stem) % 25 == 0 for each in runs[1].value["wrong_labels"]
    )
    outliers = sum(each["confident"] for each in runs[1].value["outliers"])
    growth = runs[1].seconds / runs[0].seconds
    yield Row(
        "1,000,000 given vectors",
        seconds(runs[1].seconds),
        f"100,000: {seconds(runs[0].seconds)}",
        f"{growth:.1f}× as long",
        "12× at most",
        growth <= 12,
    )
    yield memory("The same, peak memory", runs[1], 6)
    yield Row(
        "The same, wrong labels found of 40,000; other flags; confident outliers",
        f"{flagged[True]:,}; {flagged[False]:,}; {outliers:,}",
    )
