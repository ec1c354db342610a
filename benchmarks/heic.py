"""HEIC as phones write it: the speed with and without thumbnails, and what those cost."""

from functools import cache
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps

from benchmarks.harness import Row, data, exempla, faster, usual_script
from benchmarks.inputs import scratch
from exempla import Library
from exempla._base.threads import in_threads
from exempla.evaluation.metrics import bcubed_f1


def _converted(name, paths, size, thumbnails):
    """Grain makes an enlarged photo as slow to decode as a real one. Folders name the scenes."""
    pillow_heif.register_heif_opener()
    folder = scratch(name)
    grain = np.random.default_rng(0).normal(0, 3, (max(size), max(size), 1)).astype(np.int8)

    def convert(path):
        photo = Image.open(path).convert("RGB")
        photo = ImageOps.fit(photo, size if photo.width > photo.height else size[::-1])
        levels = np.asarray(photo, np.int16) + grain[: photo.height, : photo.width]
        (target := folder / path.parent.name / f"{path.stem}.heic").parent.mkdir(exist_ok=True)
        settings = {"quality": 50, "thumbnails": thumbnails, "enc_params": {"preset": "ultrafast"}}
        Image.fromarray(levels.clip(0, 255).astype(np.uint8)).save(target, **settings)

    list(in_threads(convert, paths))
    return folder


@cache
def roll(count, thumbnails=(320,)):
    """Holiday photos of 12 megapixels. Every second scene has one take, as in a half library."""
    scenes = [sorted(scene.iterdir()) for scene in sorted(data("scenes/holidays").iterdir())]
    paths = [path for at, takes in enumerate(scenes) for path in takes[: 1 if at % 2 else None]]
    return _converted(f"roll-{count}-{thumbnails}", paths[:count], (4032, 3024), list(thumbnails))


def rows():
    yield from _speed()
    yield from _agreement()


def _speed():
    for work, folder, targets in (
        ("200 with thumbnails", roll(200), {"summarize": 7, "scenes": 3}),
        ("40 without", roll(40, ()), {"summarize": None}),
    ):
        exempla("scenes", data("blur"))  # Compiles, as happens once.
        for task, target in targets.items():
            ours, script = exempla(task, folder, "--out", scratch("report")), usual_script(folder)
            loop = f"; {script.value['embedding_seconds'] / ours.seconds:.1f}× its loop"
            yield faster(f"`{task}`, {work}", ours.seconds, "script", script.seconds, target, loop)


def _agreement():
    """At a smaller size, since the reference photos hold no more detail."""
    paths = [
        path for name in ("blur", "brackets", "scenes/buildings") for path in data(name).glob("*/*")
    ]
    paths += sorted(data("scenes/holidays").glob("*/*"))[:200]
    leaders, scores = [], []
    for thumbnails in ([320], []):
        folder = _converted(f"small-{thumbnails}", paths, (1024, 768), thumbnails)
        groups = Library(folder, progress=False).group_scenes().groups
        names = [[Path(photo).relative_to(folder) for photo in group.members] for group in groups]
        leaders.append({frozenset(own): own[0] for own in names if len(own) > 1})
        truth = np.unique([str(name.parent) for own in names for name in own], return_inverse=True)[
            1
        ]
        scores.append(bcubed_f1(np.repeat(range(len(names)), list(map(len, names))), truth))
    shared = leaders[0].keys() & leaders[1].keys()
    same = sum(leaders[0][scene] == leaders[1][scene] for scene in shared)
    yield Row("F1 of the scenes", f"{scores[0]:.3f}", f"full decode {scores[1]:.3f}")
    yield Row(
        "The same best shot as from a full decode",
        f"{same} of {len(shared)}",
        target="all",
        met=same == len(shared),
    )
