import io

import numpy as np
import pillow_heif
import pytest
from pictures import encoded, gap, sample, view
from PIL import Image, ImageFilter

import exempla
from exempla.photos.decoding import decode


def heic(image, thumbnails=(320,), **options):
    pillow_heif.register_heif_opener()
    quick = {"quality": 70, "enc_params": {"preset": "ultrafast"}}
    return encoded(
        image.resize((1024, 768)), "HEIF", thumbnails=list(thumbnails), **quick | options
    )


def quickly(content):
    return decode(io.BytesIO(content), "a.heic", 120_000, takes_preview=True)


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_a_thumbnail_gives_the_picture_of_a_full_decode(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    content = heic(sample("coffee"), exif=tags.tobytes())
    quick, full = quickly(content), decode(io.BytesIO(content), "a.heic", 120_000)
    assert (quick.is_preview, full.is_preview) == (True, False)
    assert (quick.size, quick.image.size) == (full.size, full.image.size)
    assert gap(quick.image, full.image) < 9


def test_an_iphones_thumbnail_is_used(shared_data):
    content = (shared_data / "formats/pillow_heif/arrow.heic").read_bytes()
    assert quickly(content).is_preview
    assert gap(quickly(content).image, decode(io.BytesIO(content), "", 120_000).image) < 4


def test_a_thumbnail_that_is_small_or_flat_or_in_a_cut_file_is_not_trusted():
    assert not quickly(heic(sample("coffee"), [160])).is_preview
    assert not quickly(heic(Image.new("RGB", (8, 8), "navy"))).is_preview
    assert not quickly(heic(sample("coffee"))[:-200]).is_preview


def test_only_takes_that_are_close_are_decoded_in_full(tmp_path, dinov2, monkeypatch):
    def blurred(name, radius):
        return view(name, 0).resize((1024, 768)).filter(ImageFilter.GaussianBlur(radius))

    noise = np.random.default_rng(0).integers(-3, 4, (768, 1024, 1))
    for name, radii in {"coffee": (0, 6), "astronaut": (0, 0.5), "rocket": (0,)}.items():
        for take, radius in enumerate(radii):
            levels = (np.asarray(blurred(name, radius)) + noise).clip(0, 255).astype(np.uint8)
            tags = Image.Exif()
            tags[0x8769] = {0x9003: f"2026:07:14 10:00:0{take}"}
            content = heic(Image.fromarray(levels), exif=tags.tobytes())
            (tmp_path / f"{name}-{take}.heic").write_bytes(content)
    library = exempla.Library(tmp_path)
    assert library.summarize(3).stats.decoded == 5
    scenes = library.group_scenes()
    assert [photo.name[-6] for photo in scenes.picks] == ["0"] * 3
    assert scenes.stats.decoded == 5 + 2


def test_a_jpeg_made_from_a_heic_is_its_copy(tmp_path):
    for name in ("coffee", "astronaut", "rocket", "chelsea"):
        (tmp_path / f"{name}.heic").write_bytes(content := heic(sample(name)))
        Image.open(io.BytesIO(content)).save(tmp_path / f"{name}.jpg", quality=85)
    assert [photo.name[-4:] for photo in exempla.duplicates(tmp_path).copies] == [".jpg"] * 4
