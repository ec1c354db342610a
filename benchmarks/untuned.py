"""Inputs that nothing was tuned on."""

import random
import shutil
import string

import numpy as np
import pillow_heif
from PIL import Image, ImageDraw

from benchmarks.fsap import compared
from benchmarks.harness import data, exempla, faster, usual_script
from benchmarks.inputs import blobs, camera_photos, scratch, web_photos


def duplicates():
    folder, photo = scratch("duplicates"), min(web_photos(100).iterdir())
    for number in range(500):
        shutil.copy(photo, folder / f"{number}.jpg")
    return folder


def screenshots():
    folder, chance = scratch("screenshots"), random.Random(0)
    for number in range(200):
        draw = ImageDraw.Draw(screen := Image.new("RGB", (1920, 1080), "white"))
        draw.rectangle((0, 0, 300, 1080), chance.choice(["navy", "teal", "gray", "maroon"]))
        for line in range(chance.randint(5, 30)):
            words = "".join(
                chance.choices(string.ascii_lowercase + " " * 6, k=chance.randint(20, 110))
            )
            draw.text((340, 30 + 34 * line), words, "black", font_size=24)
        screen.save(folder / f"{number}.png")
    return folder


def heic_files():
    folder = scratch("heic")
    for path in camera_photos(24).iterdir():
        heif = pillow_heif.from_pillow(Image.open(path))
        heif.save(folder / f"{path.stem}.heic", quality=50, enc_params={"preset": "ultrafast"})
    return folder


def one_scene():
    folder, chance = scratch("one-scene"), random.Random(0)
    whole = Image.open(min(data("camera").glob("*.jpg"))).resize((800, 600))
    for number in range(500):
        left, top = chance.uniform(0, 160), chance.uniform(0, 120)
        frame = whole.rotate(chance.uniform(-1, 1)).crop((left, top, left + 640, top + 480))
        frame.save(folder / f"{number}.jpg", quality=85)
    return folder


def rows():
    for work, folder in (
        ("500 duplicates", duplicates()),
        ("200 PNG screenshots", screenshots()),
        ("24 HEIC files of 8 megapixels", heic_files()),
        ("500 takes of one scene", one_scene()),
    ):
        for command in ("summarize", "scenes"):
            ours = exempla(command, folder)
            note = f", {len(ours.value['groups'])} in the result, {ours.gigabytes:.2f} GB"
            yield faster(
                f"`{command}`, {work}",
                ours.seconds,
                "script",
                usual_script(folder).seconds,
                note=note,
            )

    noise = np.random.default_rng(0).standard_normal((10_000, 512), "f")
    yield compared("points of noise, d = 512", noise, 100, "FasterPAM", None, 0.01)
    yield compared(
        "points in one cluster, d = 16", blobs(10_000, 16, 1, "f"), 100, "FasterPAM", None, 0.01
    )
