import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import encoded, gap, picture, raw_file, swapped_profile
from PIL import Image, ImageDraw, ImageOps

from exempla.photos.colour import VideoColour, in_srgb
from exempla.photos.decoding import decode
from exempla.photos.files import UnreadableError

ORIGINAL = picture(1)
GREY = ORIGINAL.convert("L")


def read(content, name="photo.jpg"):
    return decode(io.BytesIO(content), name, 120_000)


def heic(image, **options):
    file = io.BytesIO()
    pillow_heif.from_pillow(image).save(file, quality=90, **options)
    return file.getvalue()


def jxl(image):
    pytest.importorskip("pillow_jxl")
    return encoded(image, "JXL")


def in_other_profile(kind):
    return encoded(Image.merge("RGB", ORIGINAL.split()[::-1]), kind, icc_profile=swapped_profile())


SAVES = {
    "progressive": lambda: encoded(ORIGINAL, progressive=True),
    "cmyk": lambda: encoded(ORIGINAL.convert("CMYK")),
    "cmyk tiff": lambda: encoded(ORIGINAL.convert("CMYK"), "TIFF"),
    "palette": lambda: encoded(ORIGINAL.quantize(), "PNG"),
    "opaque alpha": lambda: encoded(ORIGINAL.convert("RGBA"), "PNG"),
    "heic": lambda: heic(ORIGINAL),
    "jxl": lambda: jxl(ORIGINAL),
    "large": lambda: encoded(ORIGINAL.resize((3203, 2402))),
    "broken profile": lambda: encoded(ORIGINAL, icc_profile=b"not a profile"),
    "broken exif": lambda: encoded(ORIGINAL, exif=b"Exif\0\0MM\0*\xff\xff\xff\xff"),
    **{kind: lambda kind=kind: encoded(ORIGINAL, kind) for kind in ("BMP", "PPM")},
    **{
        f"profile {kind}": lambda kind=kind: in_other_profile(kind)
        for kind in ("JPEG", "PNG", "WEBP", "AVIF", "TIFF")
    },
    **{
        f"frames {kind}": lambda kind=kind: encoded(
            ORIGINAL, kind, save_all=True, append_images=[picture(2)]
        )
        for kind in ("MPO", "GIF", "WEBP", "TIFF", "PNG", "AVIF")
    },
}


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("save", SAVES)
def test_one_picture_looks_the_same_however_it_was_saved(save):
    assert gap(read(SAVES[save]()).image, ORIGINAL) < 4


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIC"])
def test_every_orientation_comes_upright(kind, orientation):
    stored = ORIGINAL.copy()
    stored.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    stored, exif = ImageOps.exif_transpose(stored), Image.Exif()
    exif[0x0112] = orientation
    stored.info = {}
    found = read(
        heic(stored, exif=exif.tobytes()) if kind == "HEIC" else encoded(stored, kind, exif=exif)
    )
    assert found.size == ORIGINAL.size
    assert gap(found.image, ORIGINAL) < 4


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_sixteen_bit_grey_keeps_its_levels(kind):
    deep = Image.fromarray(np.asarray(GREY, np.uint16) * 257)
    assert gap(read(encoded(deep, kind)).image, GREY.convert("RGB")) == 0


def test_a_sliver_of_sixteen_bits_is_stretched():
    levels = np.arange(300, 700, dtype=np.uint16).reshape(20, 20)
    assert read(encoded(Image.fromarray(levels), "TIFF")).image.convert("L").getextrema() == (
        0,
        255,
    )


@pytest.mark.parametrize("ink", ["black", "white"])
def test_shapes_held_in_alpha_differ(ink):
    found = []
    for shape in ("ellipse", "rectangle"):
        image, alpha = Image.new("RGB", (64, 64), ink), Image.new("L", (64, 64))
        getattr(ImageDraw.Draw(alpha), shape)((4, 4, 60, 60), 255)
        image.putalpha(alpha)
        found.append(read(encoded(image, "PNG")).image)
    assert gap(*found) > 20


@pytest.mark.parametrize(("transfer", "white"), [(16, 148), (18, 191)])
def test_hdr_greys_map_to_their_sdr_levels(transfer, white):
    """Paper white at 203 nits and a grey card at 26, as ITU-R BT.2408 codes them."""
    coded = Image.fromarray(np.uint8([[white, 97]]))
    shown = np.asarray(in_srgb(coded, None, VideoColour(9, transfer)), int)[0]
    assert shown[0].min() > 235
    assert np.abs(shown[1] - 100).max() < 3


@pytest.mark.parametrize(("name", "orientation"), [("a.DNG", 1), ("a.dng", 6), ("a.jpg", 1)])
def test_camera_raw_is_developed_upright_under_any_name(name, orientation):
    stored = ORIGINAL.transpose(Image.Transpose.ROTATE_90) if orientation == 6 else ORIGINAL
    found = read(raw_file(stored, orientation), name)
    assert found.size == ORIGINAL.size
    assert np.corrcoef(np.ravel(found.image), np.ravel(ORIGINAL))[0, 1] > 0.95


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [(1, 1), (20_000, 200), (3, 9000), (16_320, 12_240)])
def test_extreme_sizes(size, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    found = read(encoded(Image.new("L", size, 90)))
    assert Image.MAX_IMAGE_PIXELS == 1000
    assert found.size == size
    assert found.image.width * found.image.height < 125_000
    assert found.image.getpixel((0, 0)) == (90, 90, 90)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_missing_its_end_is_used_and_flagged(progressive):
    whole = encoded(ORIGINAL, progressive=progressive)
    assert not read(whole).truncated
    assert read(whole[:-60]).truncated
    assert gap(read(whole[:-60]).image, ORIGINAL) < 5


def claiming_size(width, height):
    png = encoded(ORIGINAL, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html>not found</html>", "not in an image format"),
        (encoded(ORIGINAL)[:900], "most of the picture is missing"),
        (encoded(ORIGINAL, "PNG")[:900], "truncated"),
        (claiming_size(20_000, 20_000), "over the limit of 300 megapixels"),
    ],
    ids=["empty", "text", "stub", "png", "bomb"],
)
def test_an_unreadable_file_gives_its_cause(content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(content)


def test_jpeg_xl_names_its_extra(monkeypatch):
    monkeypatch.setattr("exempla.photos.jpeg_xl.find_spec", lambda name: None)
    with pytest.raises(UnreadableError, match=r"\[jxl\]"):
        read(b"\xff\x0a" + bytes(50))


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(["JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "AVIF"]),
    st.integers(0, 400),
    st.binary(min_size=1, max_size=2),
)
def test_damage_gives_a_picture_or_a_cause(kind, position, noise):
    content = bytearray(encoded(ORIGINAL.resize((32, 24)), kind))
    content[position : position + len(noise)] = noise
    try:
        outcome = read(content).image.mode == "RGB"
    except UnreadableError as error:
        outcome = str(error)
    assert outcome


@pytest.fixture(scope="module")
def samples(shared_data):
    found = {}
    for path in (shared_data / "formats").glob("*/*"):
        found[path.name] = read(path.read_bytes(), path.name)
    return found


def test_real_files_have_their_listed_sizes(samples, shared_data):
    table = [
        line.split("|") for line in (shared_data / "formats/README.md").read_text().splitlines()
    ]
    listed = {row[1].strip(): row[3].strip() for row in table if len(row) > 5 and "." in row[1]}
    assert {name: "{}x{}".format(*found.size) for name, found in samples.items()} == listed | {
        "colorchart.dng": "1734x1156"
    }


@pytest.mark.parametrize(
    ("first", "second", "most"),
    [
        *((f"Landscape_{digit}.jpg", "Landscape_1.jpg", 2) for digit in range(9)),
        ("basi2c08.png", "basn2c08.png", 0),
        ("tbbn3p08.png", "tbrn2c08.png", 1),
        ("16bit.MM.cropped.tif", "16bit.cropped.tif", 0),
        ("tiff_strip_cmyk_jpeg.tif", "pil_sample_cmyk.jpg", 4),
        ("colors_hdr_rec2020.avif", "colors_sdr_srgb.avif", 25),
    ],
)
def test_real_twins_look_alike(samples, first, second, most):
    assert gap(samples[first].image, samples[second].image) <= most


@pytest.mark.parametrize(
    ("name", "place", "colour"),
    [
        ("red-at-12-oclock-with-color-profile.jpg", (0.5, 0.0875), (254, 0, 0)),
        ("red-at-12-oclock-with-color-profile-lossy.avif", (0.5, 0.0875), (255, 0, 98)),
        ("pil_sample_cmyk.jpg", (0.5, 0.9), (0, 0, 0)),
        ("multipage.tiff", (0.5, 0.5), (0, 128, 0)),
        ("colors-animated-8bpc.avif", (0.5, 0.5), (0, 0, 0)),
    ],
)
def test_real_colours(samples, name, place, colour):
    image = samples[name].image
    assert image.getpixel(
        (int(place[0] * image.width), int(place[1] * image.height))
    ) == pytest.approx(colour, abs=14)


@pytest.mark.parametrize("name", ["basn0g16.png", "L_12__128x128.heif", "16bit.cropped.tif"])
def test_real_deep_greys_are_gradients(samples, name):
    assert len(np.unique(samples[name].image)) > 100


def test_a_jpeg_xl_is_turned_once():
    """turned.jxl is this picture through `cjxl -j 0`, with the turn in its header."""
    pytest.importorskip("pillow_jxl")
    tags, upright = Image.Exif(), picture(0, size=(96, 72))
    tags[0x0112] = 6
    only_exif = encoded(upright.rotate(90, expand=True), "JXL", exif=tags.tobytes())
    box = b"Exif" + bytes(4) + tags.tobytes()[6:]
    turned = Path(__file__).with_name("turned.jxl").read_bytes()
    both = turned[:32] + (4 + len(box)).to_bytes(4) + box + turned[32:]
    for content in (turned, only_exif, both):
        assert gap(decode(io.BytesIO(content), "a", 120_000).image, upright) < 6


@pytest.mark.parametrize("size", [(64, 64), (240, 180), (17, 9), (9000, 3), (256, 8), (640, 360)])
@pytest.mark.parametrize("use_container", [False, True])
def test_a_jpeg_xl_is_measured_before_it_is_decoded(monkeypatch, size, use_container):
    pytest.importorskip("pillow_jxl")
    content = encoded(Image.new("RGB", size), "JXL", use_container=use_container, effort=1)
    monkeypatch.setattr("exempla.photos.pixel_limit.MOST_PIXELS", 100)
    monkeypatch.delattr("pillow_jxl.JpegXLImagePlugin.Decoder")
    with pytest.raises(UnreadableError, match=f"{size[0]} × {size[1]} pixels"):
        decode(io.BytesIO(content), "a", 1000)


def test_a_cameras_adobe_rgb_needs_no_profile():
    tags = Image.Exif()
    tags[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    # sRGB's pure red and green, in Adobe RGB.
    for stored, shown in (((219, 0, 0), (255, 0, 0)), ((144, 255, 60), (0, 255, 0))):
        content = encoded(Image.new("RGB", (16, 16), stored), exif=tags, quality=100)
        assert decode(io.BytesIO(content), "a", 256).image.getpixel((8, 8)) == pytest.approx(
            shown, abs=14
        )


def test_a_raw_file_that_cannot_be_developed_gives_its_preview_or_a_plain_reason(monkeypatch):
    import rawpy

    class Undevelopable(rawpy.RawPy):
        def postprocess(self, **_):
            raise rawpy.LibRawFileUnsupportedError(b"Unsupported file format")

    def opened(file):
        (raw := Undevelopable()).open_buffer(file)
        return raw

    monkeypatch.setattr(rawpy, "imread", opened)
    file = io.BytesIO(raw_file(picture(0)))
    with pytest.raises(UnreadableError, match=r"RAW: unsupported file format$"):
        decode(file, "a.dng", 10**8)
    preview = rawpy.Thumbnail(rawpy.ThumbFormat.JPEG, encoded(picture(1)))
    Undevelopable.extract_thumb = lambda _: preview
    assert gap(decode(file, "a.dng", 10**8).image, picture(1)) < 4
