import io
import json
import struct
import zlib
from datetime import date, datetime
from pathlib import Path

import pillow_heif
import pytest
from pictures import encoded, picture, tags
from PIL import Image

import exempla
from exempla.photos.capture import DateSource
from exempla.photos.decoding import decode, read_capture
from exempla.photos.names import date_in_name

DATES = {
    "late": "2026:07:31 23:59:59",
    "early": "2026:07:01 00:00:00",
    "august": "2026:08:01 00:00:00",
    "old": "2019:12:31 12:00:00",
    "unset": "0000:00:00 00:00:00",
    "none": None,
}


@pytest.fixture
def library(tmp_path):
    for seed, (name, taken) in enumerate(DATES.items()):
        picture(seed).save(tmp_path / f"{name}.jpg", exif=tags(taken))
    return tmp_path


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
def test_time_and_place_are_read_from_the_header(kind):
    pillow_heif.register_heif_opener()
    exif = tags("2026:07:14 18:30:05", (-33.5, -70.25)).tobytes()
    file = io.BytesIO(encoded(picture(0), kind, exif=exif))
    expected = datetime(2026, 7, 14, 18, 30, 5), (-33.5, -70.25)
    assert (
        read_capture(file, "a")
        == decode(file, "a", 1000).capture
        == (*expected, expected[0], DateSource.EXIF)
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--since", "2026-07", "--until", "2026-07"], ["early", "late"]),
        (["--since", "2026-07-31"], ["late", "august"]),
        (["--until", "2019"], ["old"]),
        (["--until", "2026-07-01T00:00"], ["old", "early"]),
    ],
)
def test_only_the_chosen_time_is_decoded(run, library, options, expected):
    document = run.json("summarize", library, *options, "--order", "time")
    assert [Path(group["exemplar"]).stem for group in document["groups"]] == expected
    assert (document["stats"]["decoded"], document["stats"]["undated"]) == (len(expected), 2)
    assert any("2 photos have no capture date" in note for note in document["notes"])


def test_by_time_the_undated_come_last_and_exports_are_numbered(run, library):
    run.json("summarize", library, "--order", "time", "--export", "out")
    assert [path.stem for path in sorted(Path("out").glob("*.jpg"))] == [
        f"00{number}_{name}"
        for number, name in enumerate(["old", "early", "late", "august", "none", "unset"], 1)
    ]


def test_wrong_dates_and_empty_times_are_explained(run, library):
    assert run("scenes", library, "--since", "14/07/2026").exit_code == 2
    assert run("scenes", library, "--since", "2026", "--until", "2025").exit_code == 2
    with pytest.raises(exempla.ExemplaError, match=r"no photo from that time\. 2 photos have no"):
        exempla.summarize(library, features="color", since=date(2030, 1, 1))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("IMG-20220314-WA0007.jpg", "2022-03-14 00:00:00"),
        ("Screenshot_20220315-101500.png", "2022-03-15 10:15:00"),
        ("Screenshot_2022-03-15-10-15-00-123_com.app.jpg", "2022-03-15 10:15:00"),
        ("Screenshot 2022-03-15 at 1.05.09\u202fPM.png", "2022-03-15 13:05:09"),
        ("Bildschirmfoto 2022-03-15 um 10.15.00.png", "2022-03-15 10:15:00"),
        ("PXL_20220315_101500123.MP.jpg", "2022-03-15 10:15:00"),
        ("IMG20220315101500.jpg", "2022-03-15 10:15:00"),
        ("2022-03-15 beach.jpg", "2022-03-15 00:00:00"),
        ("2001112345_a20011123f.jpg", "None"),
        ("20011123.jpg", "None"),
        ("IMG_20221345.jpg", "None"),
        ("IMG_2022.jpg", "None"),
    ],
)
def test_dates_in_names(name, expected):
    assert str(date_in_name(name)) == expected


def takeout(seconds, north=0.0):
    place = {"latitude": north, "longitude": north / 4}
    return json.dumps({"photoTakenTime": {"timestamp": str(seconds)}, "geoData": place})


def test_each_source_of_a_date_gives_way_to_a_surer_one(tmp_path, run):
    edited, name = Image.Exif(), "IMG_20050505_050505"
    edited[0x0132] = "2006:06:06 06:06:06"
    xmp = b'<rdf:Description photoshop:DateCreated="2002-02-02T02:02+01:00"/>'
    element = "<exif:DateTimeOriginal>2003-03-03T03:03:03</exif:DateTimeOriginal>"
    picture(0).save(tmp_path / f"{name}_0.jpg", exif=tags("2001:01:01 24:01:01"), xmp=xmp)
    picture(1).save(tmp_path / f"{name}_1.jpg", exif=edited, xmp=xmp)
    for seed in (2, 3, 4):
        picture(seed).save(tmp_path / f"{name}_{seed}.jpg", exif=edited)
    picture(5).save(tmp_path / "plain.jpg", exif=edited)
    (tmp_path / f"{name}_2.xmp").write_text(element)
    for seed in range(4):
        (tmp_path / f"{name}_{seed}.jpg.json").write_text(takeout(1081051444, 48.0 * (seed == 3)))
    (tmp_path / f"{name}_4.jpg.json").write_text("[damaged")
    photos = exempla.Library(tmp_path, features=False).photos
    assert [(str(photo.taken), photo.taken_from) for photo in photos] == [
        ("2001-01-01 00:01:01", "exif"),
        ("2002-02-02 02:02:00", "xmp"),
        ("2003-03-03 03:03:03", "xmp"),
        ("2004-04-04 04:04:04", "takeout"),
        ("2005-05-05 05:05:05", "name"),
        ("2006-06-06 06:06:06", "edit"),
    ]
    assert [photo.place for photo in photos] == [None] * 3 + [(48, 12), None, None]
    (group,) = run.json("summarize", tmp_path, "--since", 2004, "--until", 2004)["groups"]
    assert (group["taken_from"], group["place"] is None) == ("takeout", False)
    (tmp_path / f"{name}_3.jpg.json").write_text(takeout(1200000000))
    assert exempla.Library(tmp_path, features=False).photos[3].taken.year == 2008


@pytest.mark.parametrize(
    ("photo", "described"),
    [
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(2).jpg", "a.jpg(2).json"),
        ("a(2).jpg", "a(2).jpg.json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("x" * 30 + ".jpg", "x" * 30 + ".jpg.supplementa.json"),
        ("x" * 30 + "(1).jpg", "x" * 30 + ".jpg.supplementa(1).json"),
        ("x" * 41 + ".jpg", "x" * 41 + ".jpg..json"),
        ("x" * 44 + ".jpg", "x" * 44 + ".j.json"),
        ("x" * 47 + ".jpg", "x" * 46 + ".json"),
    ],
)
def test_takeouts_shortened_and_numbered_names(tmp_path, photo, described):
    picture(0).save(tmp_path / photo)
    (tmp_path / described).write_text(takeout(1081051444))
    (tmp_path / "a.jpg(1).json").write_text(takeout(1200000000))
    assert exempla.Library(tmp_path, features=False).photos[0].taken.year == 2004


def test_a_png_may_have_its_tags_after_its_pixels():
    exif = tags("2026:07:14 18:30:05")
    exif[0x0112] = 6
    chunk, plain = b"eXIf" + exif.tobytes()[6:], encoded(picture(0), "PNG")
    late = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    file = io.BytesIO(plain[:-12] + late + plain[-12:])
    decoded = decode(file, "a", 1000)
    assert (decoded.size, decoded.capture.taken.day) == ((180, 240), 14)
    assert read_capture(file, "a") == decoded.capture
    assert exempla.Library(Image.open(file), features=False).photos[0].taken.day == 14


@pytest.mark.parametrize("suffix", ["orf", "rw2", "raf", "cr3"])
def test_a_raw_files_date_needs_no_libraw(suffix, monkeypatch):
    monkeypatch.setattr("rawpy.imread", lambda _: pytest.fail("it was opened"))
    exif, flat = tags("2026:07:14 18:30:05"), Image.Exif()
    exif.endian, flat[0x9003] = "<", "2026:07:14 18:30:05"
    content = {
        "orf": b"IIRO" + exif.tobytes()[10:],
        "rw2": b"IIU\0" + exif.tobytes()[10:],
        "raf": b"FUJIFILMCCD-RAW ".ljust(148, b"\0") + encoded(picture(0), exif=exif),
        "cr3": b"\0\0\0\x18ftypcrx ".ljust(40, b"\0") + b"CMT2" + flat.tobytes()[6:],
    }[suffix]
    assert read_capture(io.BytesIO(content), f"a.{suffix}").taken == datetime(
        2026, 7, 14, 18, 30, 5
    )
