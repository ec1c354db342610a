"""Copies and edits that are found, and other pictures taken for one, beside cleanvision."""

import random
import shutil
from collections import Counter
from pathlib import Path

from PIL import Image

from benchmarks import pages, takes
from benchmarks.copies import ALTERED, COPIES, EDITS, encoded
from benchmarks.harness import Row, data, exempla, faster, python
from benchmarks.inputs import INDEX, camera_photos, scratch

_COUNT = 60
_PEER = """
import json, sys
from cleanvision import Imagelab
out, sys.stdout = sys.stdout, sys.stderr
lab = Imagelab(data_path=sys.argv[1])
kinds = "exact_duplicates", "near_duplicates"
lab.find_issues({kind: {} for kind in kinds}, verbose=False)
print(json.dumps({"sets": [each for kind in kinds for each in lab.info[kind]["sets"]]}), file=out)
"""
_SUFFIXES = {"PNG": "png", "WebP": "webp", "AVIF": "avif", "HEIC": "heic"}


def cleanvision(folder):
    return python("-c", _PEER, folder)


def originals(seed):
    """Photos of different scenes, and one of 8 megapixels."""
    firsts = [min(scene.iterdir()) for scene in sorted(data("scenes").glob("*/*"))]
    paths = firsts + sorted(data("collections/captioned").iterdir())
    return [*random.Random(seed).sample(paths, _COUNT - 1), min(data("camera").glob("*.jpg"))]


def planted(name, makers, seed):
    """A folder in which `7 original.jpg` lies among its versions, such as `7 grey.jpg`."""
    folder = scratch(name)
    for number, path in enumerate(originals(seed)):
        shutil.copyfile(path, folder / f"{number} original.jpg")
        photo = Image.open(path).convert("RGB")
        for kind, make in makers.items():
            (folder / f"{number} {kind}.{_SUFFIXES.get(kind, 'jpg')}").write_bytes(make(photo))
    return folder


def found_in(sets):
    """By kind, the versions that are in a set with their original."""
    stems = [{Path(path).stem for path in paths} for paths in sets]
    found = {stem for each in stems for stem in each if f"{stem.split()[0]} original" in each}
    return Counter(stem.split(" ", 1)[1] for stem in found if not stem.endswith("original"))


def sets_of(groups):
    return [[group["original"], *(copy["path"] for copy in group["copies"])] for group in groups]


def share_row(work, kinds, ours, theirs, least=0):
    count = _COUNT * len(kinds)
    ours, theirs = (sum(found[kind] for kind in kinds) / count for found in (ours, theirs))
    target = f"{least:.0%} or more" if least else ""
    return Row(work, f"{ours:.1%} of {count}", f"{theirs:.1%}", "", target, ours >= least)


def false_copies(sets):
    """Two sets among the reference photos are true: see docs/performance.md."""
    sets = [paths for paths in sets if not any("/formats/" in path for path in paths)]
    is_true = [
        all("affine-ubc" in path for path in paths)
        or {Path(path).name for path in paths} == {"uffizi.jpg", "03.jpg"}
        for paths in sets
    ]
    return sum(len(paths) - 1 for paths, true in zip(sets, is_true, strict=True) if not true)


def families():
    """Every file is a different picture."""
    folder, photos = scratch("families"), originals(3)
    for family in range(20):
        photo = Image.open(photos[-1 - family]).convert("RGB")
        for number in range(6):
            for name, picture in {
                "form": pages.form(family, number),
                "screen": pages.screenshot(family, number),
                "tripod": takes.tripod_frame(photo, family, number),
            }.items():
                kind = "png" if family % 2 and name != "tripod" else "jpg"
                picture.save(folder / f"{name}-{family}-{number}.{kind}", quality=85)
    return folder


def rows():
    folder = planted("copies", COPIES | ALTERED, 4)
    ours, theirs = exempla("duplicates", folder), cleanvision(folder)
    led = [group for group in ours.value["groups"] if "original" in Path(group["original"]).name]
    found, peers = found_in(sets_of(led)), found_in(theirs.value["sets"])
    print("Copies found of", _COUNT, dict(found))
    work = "Resized, recompressed and converted copies found, with the original leading"
    yield share_row(work, COPIES, found, peers, 0.99)
    yield share_row("The same for noisy and sharpened copies", ALTERED, found, peers)
    timings = [(f"{_COUNT * (len(COPIES | ALTERED) + 1)} files, nearly all copies", ours, theirs)]

    saved = {
        kind: lambda photo, edit=edit: encoded(edit(photo), quality=88)
        for kind, edit in EDITS.items()
    }
    folder = planted("edits", saved, 5)
    groups = exempla("duplicates", folder, "--edits").value["groups"]
    found, peers = found_in(sets_of(groups)), found_in(cleanvision(folder).value["sets"])
    print("Edits found of", _COUNT, dict(found))
    yield share_row("Edits found, with `--edits`", EDITS, found, peers, 0.95)

    for work, folder in {
        "360 forms, screenshots and tripod frames": families(),
        "the reference photos": data("collections").parent,
    }.items():
        groups = exempla("duplicates", folder, "--exclude", "formats", index=INDEX).value["groups"]
        print(*sets_of(groups), sep="\n")
        wrong, peer = map(false_copies, (sets_of(groups), cleanvision(folder).value["sets"]))
        yield Row(f"False copies among {work}", str(wrong), str(peer), "", "0", not wrong)

    for work, folder in {
        "1,000 web-size photos": data("collections/corel"),
        "150 photos of 8 megapixels": camera_photos(150),
    }.items():
        timings.append((work, exempla("duplicates", folder), cleanvision(folder)))
    for work, ours, theirs in timings:
        yield faster(f"{work}, empty index", ours.seconds, "cleanvision", theirs.seconds)
