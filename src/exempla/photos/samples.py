"""A small collection for someone with no photos at hand.

It is cut from the pictures that scikit-image ships under CC0 or in the public domain. Their makers
are credited in `skimage.data`.
"""

import random
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageEnhance, ImageOps

from exempla._base.errors import ExemplaError

SAMPLES = (
    *("astronaut.png", "brick.png", "camera.png", "chelsea.png", "coffee.png", "grass.png"),
    *("gravel.png", "hubble_deep_field.jpg", "retina.jpg", "rocket.jpg"),
)


def write_samples(folder: Path) -> None:
    """Write several takes of each picture, framed and exposed differently."""
    package = find_spec("skimage")
    if not package or not package.origin:
        raise ExemplaError(
            "The sample pictures need Exempla's extra [demo]: pip install scikit-image"
        )
    folder.mkdir(parents=True, exist_ok=True)
    for name in SAMPLES:
        chance = random.Random(name)
        with Image.open(Path(package.origin).parent / "data" / name) as file:
            whole = file.convert("RGB")
        for take in range(chance.randint(6, 18)):
            path, zoom = folder / f"{Path(name).stem}-{take + 1:02}.jpg", chance.uniform(0.7, 1)
            left, top = (chance.uniform(0, 1 - zoom) * side for side in whole.size)
            frame = whole.crop((left, top, left + zoom * whole.width, top + zoom * whole.height))
            frame = ImageOps.fit(
                frame, chance.choice([(640, 480), (640, 427), (480, 640)]), centering=(0.5, 0)
            )
            frame = ImageEnhance.Brightness(frame).enhance(chance.uniform(0.85, 1.15))
            if not path.exists():
                frame.save(path, quality=88)
