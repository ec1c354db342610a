"""How often the better of two made-up takes of a real photo leads."""

import io
import random

from PIL import Image, ImageDraw, ImageFilter, ImageOps

import exempla
from benchmarks import strangers, takes
from benchmarks.copies import cropped, encoded, noisy
from benchmarks.harness import Row, data

_COUNT = 40


def missed_focus(photo, number):
    """A subject from another photo, anywhere near the middle, and a shallow depth of field."""
    rng = random.Random(number)
    mask = Image.new("L", [round(min(photo.size) * rng.uniform(0.4, 0.6)) for _ in range(2)])
    ImageDraw.Draw(mask).ellipse((2, 2, mask.width - 2, mask.height - 2), 255)
    other = Image.open(rng.choice(sorted(data("collections/captioned").iterdir())))
    subject = ImageOps.fit(other.convert("RGB"), mask.size)
    corner = [round((photo.size[at] - mask.size[at]) * rng.uniform(0.15, 0.85)) for at in (0, 1)]
    for far, near in ((1.7, 0), (0, 1.7)):
        frame = photo.filter(ImageFilter.GaussianBlur(far))
        frame.paste(subject.filter(ImageFilter.GaussianBlur(near)), corner, mask)
        yield frame


def lettered(photo, number):
    return strangers.with_watermark(photo, 3 * number + 1, 0).resize(photo.size)


def other_take(photo, number):
    return takes.reframed(photo, random.Random(number))


# From a photo to its better take and its worse one.
RIVALS = {
    "A sharp subject, against a sharp background": missed_focus,
    "Against a slightly softer take": lambda photo, n: (
        other_take(photo, n + 1000),
        other_take(photo, n).filter(ImageFilter.GaussianBlur(0.7)),
    ),
    "Against the same with lettering": lambda photo, n: (photo, lettered(photo, n)),
    "Against a softer take with lettering": lambda photo, n: (
        photo,
        lettered(other_take(photo, n).filter(ImageFilter.GaussianBlur(0.8)), n),
    ),
    "Against a take on its side": lambda photo, n: (
        other_take(photo, n + 1000),
        other_take(photo, n).rotate(90 + 180 * (n % 2), expand=True),
    ),
    "Against a corner of it": lambda photo, n: (
        photo.resize([round(0.55 * side) for side in photo.size]),
        cropped(photo, 0.45 * (n % 2), 0.45, 0.55 + 0.45 * (n % 2), 1),
    ),
    "Against a noisy take": lambda photo, n: (photo, noisy(other_take(photo, n), 12)),
    "Against a blurred or badly exposed take": lambda photo, n: (photo, takes.spoilt(photo, n)),
}


def rows():
    paths = sorted([*data("scenes/holidays").glob("*/*0.jpg"), *data("albums").rglob("*.jpg")])
    photos = [Image.open(path).convert("RGB") for path in random.Random(1).sample(paths, _COUNT)]
    for work, rivals in RIVALS.items():
        leaders = []
        for number, photo in enumerate(photos):
            files = [io.BytesIO(encoded(take, quality=90)) for take in rivals(photo, number)]
            groups = exempla.group_scenes(files, progress=False).groups
            leaders += [groups[0].exemplar.index] if len(groups) == 1 else []
        yield Row(work, f"{leaders.count(0)} of {len(leaders)}")
    sharp = exempla.group_scenes(data("blur"), progress=False).exemplars
    right = sum(photo.name == "sharp.jpg" for photo in sharp)
    is_met = right == len(sharp) == 5
    yield Row(
        "Real blur: the sharp take leads", f"{right} of {len(sharp)}", target="5 of 5", met=is_met
    )
