"""Camera rolls made from the reference photos: with clutter, and with dates and places."""

import random
from datetime import datetime, timedelta

from PIL import ExifTags, Image

from benchmarks.clutter import CLUTTER
from benchmarks.fit_probes import photos
from benchmarks.hard_photos import hard_photo
from benchmarks.harness import data
from benchmarks.inputs import scratch

# The probes for kinds were fitted on none of these, and on no seed below 1,000.
REAL = "scenes/holidays", "albums", "scenes/campus", "brackets"
# For each stop of a trip: its day, its hour, and where it is.
_STOPS = [
    *((0, 16, (41.8902, 12.4922)), (1, 9, (41.9022, 12.4539)), (1, 15, (41.8551, 12.5209))),
    *((2, 10, (43.7731, 11.256)), (3, 9, (43.723, 10.3966)), (3, 12, (43.8429, 10.5027))),
    *((3, 19, (43.8669, 10.2502)), (4, 10, (44.1069, 9.7293)), (5, 9, (45.4642, 9.19))),
    *((5, 17, (45.9876, 9.2613)), (6, 11, (45.439, 10.9944)), (7, 9, (45.4341, 12.3388))),
    (7, 16, (45.4853, 12.4167)),
]
_SCENES = 1, 1, 1, 1, 2, 2, 3, 4, 6, 10, 15, 20, 20
TROUBLES = "none", "no places", "undated photos", "a stuck clock", "two cameras an hour apart"


def made_up(name, make, count):
    folder, sources = scratch(f"made-up {name}"), photos(REAL[0]) + photos(REAL[1])
    for seed in range(count):
        make(seed, sources).save(folder / f"{seed}.jpg", quality=88)
    return folder


def cluttered_roll():
    """Its folders by name: those of clutter, and those of photos."""
    clutter = {f"real {name}": data(f"clutter/{name}") for name in ("receipts", "screenshots")}
    clutter |= {f"made-up {kind}s": made_up(kind, make, 60) for kind, make in CLUTTER.items()}
    hard = {"hard": made_up("hard photos", hard_photo, 200)}
    return clutter, {name: data(name) for name in REAL} | hard


def _tags(taken, place):
    tags = Image.Exif()
    if taken:
        tags[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{taken:%Y:%m:%d %H:%M:%S}"}
    if place:
        tags[ExifTags.IFD.GPSInfo] = {1: "N", 2: (place[0], 0, 0), 3: "E", 4: (place[1], 0, 0)}
    return tags


def trip(seed, trouble):
    """A folder of holiday photos, and each file's stop, or None for those from elsewhere.

    Only the tags differ from the reference photos, and names say nothing.
    """
    rng, folder, stop_of = random.Random(seed), scratch(f"trip-{seed}-{trouble}"), {}
    scenes = sorted(data(REAL[0]).iterdir())
    rng.shuffle(scenes)

    def add(path, stop, taken, place):
        stop_of[target := folder / f"{len(stop_of)}.jpg"] = stop
        Image.open(path).save(target, quality="keep", exif=_tags(taken, place))

    for stop, count in enumerate(rng.sample(_SCENES, len(_SCENES))):
        day, hour, centre = _STOPS[stop]
        for number in range(count):
            start = datetime(2026, 7, 6, hour) + timedelta(day, minutes=3 * number)
            place = [degrees + rng.gauss(0, 0.002) for degrees in centre]
            for take, path in enumerate(sorted(scenes.pop().iterdir())):
                is_other = trouble.startswith("two cameras") and take % 2
                taken = start + timedelta(seconds=9 * take + 3600 * is_other)
                add(path, stop, taken, None if is_other or trouble == "no places" else place)
    if trouble in {"undated photos", "a stuck clock"}:
        for path in (path for scene in scenes[:30] for path in sorted(scene.iterdir())):
            add(path, None, datetime(2000, 1, 1) if trouble == "a stuck clock" else None, None)
    return folder, stop_of
