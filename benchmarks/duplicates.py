"""Copies and edits that are found, and other pictures taken for one, beside cleanvision."""

import random
import shutil
from collections import Counter
from pathlib import Path

from PIL import Image

from benchmarks import pages, takes
from benchmarks.copies import COPIES, EDITS, encoded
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


def share_row(work, ours, theirs, count, least):
    met, peer = ours >= least * count, f"{theirs / count:.1%}"
    return Row(work, f"{ours / count:.1%} of {count}", peer, "", f"{least:.0%} or more", met)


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
    folder = planted("copies", COPIES, 1)
    ours, theirs = exempla("duplicates", folder), cleanvision(folder)
    led = [group for group in ours.value["groups"] if "original" in Path(group["original"]).name]
    found, peers = found_in(sets_of(led)), found_in(theirs.value["sets"])
    print("Copies found of", _COUNT, dict(found))
    work = "Copies found, with the original leading"
    yield share_row(work, found.total(), peers.total(), _COUNT * len(COPIES), 0.99)
    timings = [(f"{_COUNT * (len(COPIES) + 1)} files, nearly all copies", ours, theirs)]

    saved = {
        kind: lambda photo, edit=edit: encoded(edit(photo), quality=88)
        for kind, edit in EDITS.items()
    }
    folder = planted("edits", saved, 2)
    groups = exempla("duplicates", folder, "--edits").value["groups"]
    found, peers = found_in(sets_of(groups)), found_in(cleanvision(folder).value["sets"])
    print("Edits found of", _COUNT, dict(found))
    yield share_row(
        "Edits found, with `--edits`", found.total(), peers.total(), _COUNT * len(EDITS), 0.95
    )

    for work, folder in {
        "360 forms, screenshots and tripod frames": families(),
        "the reference photos": data("collections").parent,
    }.items():
        groups = exempla("duplicates", folder, "--exclude", "formats", index=INDEX).value["groups"]
        print(*sets_of(groups), sep="\n")
        wrong = sum(copy["kind"] != "exact" for group in groups for copy in group["copies"])
        peer = sum(len(paths) - 1 for paths in cleanvision(folder).value["sets"])
        yield Row(f"Called near copies, among {work}", str(wrong), str(peer), "", "0", not wrong)

    for work, folder in {
        "1,000 web-size photos": data("collections/corel"),
        "150 photos of 8 megapixels": camera_photos(150),
    }.items():
        timings.append((work, exempla("duplicates", folder), cleanvision(folder)))
    for work, ours, theirs in timings:
        yield faster(f"{work}, empty index", ours.seconds, "cleanvision", theirs.seconds)
