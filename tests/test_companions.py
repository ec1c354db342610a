import os
import shutil
from pathlib import Path

import pytest
from pictures import encoded, picture, raw_file, tags, view
from PIL import ImageOps

import exempla
from exempla.decisions import Decisions

NOON, LATER = "2021:08:24 12:00:00", "2023:01:01 09:00:00"


def photos_in(source):
    photos = exempla.Library(source, features=False).photos
    return {photo.name: [Path(path).name for path in photo.companions] for photo in photos}


@pytest.mark.parametrize(
    ("jpeg", "raw", "is_one_photo"),
    [
        (encoded(picture(0), exif=tags(NOON)), raw_file(picture(0), taken=NOON), True),
        (encoded(picture(0)), raw_file(picture(0)), True),
        (encoded(picture(0)), b"from a camera that LibRaw does not know", True),
        (encoded(picture(0), exif=tags(NOON)), raw_file(picture(1), taken=LATER), False),
        (encoded(picture(0)), raw_file(picture(1)), False),
        (encoded(picture(0), exif=tags(NOON))[:-300], raw_file(picture(0), taken=NOON), False),
    ],
    ids=["one time", "one picture", "unreadable", "years apart", "strangers", "truncated"],
)
def test_a_raw_file_is_a_companion_only_of_its_own_shot(tmp_path, jpeg, raw, is_one_photo):
    (tmp_path / "a.JPG").write_bytes(jpeg)
    (tmp_path / "a.dng").write_bytes(raw)
    expected = {"a.JPG": ["a.dng"]} if is_one_photo else {"a.JPG": [], "a.dng": []}
    assert photos_in(tmp_path) == expected
    assert not exempla.Library(tmp_path, features=False).skipped


def test_a_twin_is_not_decoded_unless_its_jpeg_fails(tmp_path):
    picture(0).save(tmp_path / "a.jpg", exif=tags(NOON))
    (tmp_path / "b.jpg").touch()
    for seed, name in enumerate("ab"):
        (tmp_path / f"{name}.dng").write_bytes(raw_file(picture(seed), taken=NOON))
    assert exempla.summarize(tmp_path, features="color").stats.decoded == 2
    assert photos_in(tmp_path) == {"a.jpg": ["a.dng"], "b.dng": []}


@pytest.mark.parametrize("place", ["folder", "list", "zip", "gztar", "bucket"])
def test_companions_travel_from_anywhere(tmp_path, place, request):
    (folder := tmp_path / "roll").mkdir()
    photos = "IMG_0001.JPG", "IMG_0002.JPG", "PXL_1.RAW-01.COVER.jpg", "a(1).jpg"
    for seed, name in enumerate(photos):
        picture(seed).save(folder / name, exif=tags(NOON))
    (folder / "PXL_1.RAW-02.ORIGINAL.dng").write_bytes(raw_file(picture(2), taken=NOON))
    others = "IMG_0001_HEVC.MOV", "IMG_O0002.aae", "a.jpg.supplemental-metadata(1).json"
    for name in (*others, "IMG_00011.MOV", "metadata.json"):
        (folder / name).write_text(name)
    if place == "bucket":
        (bucket := request.getfixturevalue("bucket")).upload(folder)
        source = bucket.url
    elif place in {"zip", "gztar"}:
        archive = shutil.make_archive(tmp_path / "packed", place, folder)
        source = archive if place == "zip" else f"tar://::{archive}"
    else:
        source = folder if place == "folder" else list(folder.glob("*.[jJd][pPn][gG]"))
    for _ in range(2):
        exempla.summarize(source, features="color").export("out")
    expected = {*photos, *others, "PXL_1.RAW-02.ORIGINAL.dng", ".exempla-export"}
    assert set(os.listdir("out")) == expected


@pytest.mark.parametrize(
    ("original", "edit", "taken"),
    [("IMG_0001.JPG", "IMG_E0001.JPG", NOON), ("cup.jpg", "cup-edited.jpg", None)],
)
def test_the_users_edit_leads_its_original(tmp_path, dinov2, original, edit, taken):
    photo = view("coffee", 0)
    photo.save(tmp_path / original, exif=tags(taken), quality=95)
    worse = ImageOps.grayscale(photo.crop((60, 40, 400, 300)))
    worse.save(tmp_path / edit, exif=tags(taken), quality=40)
    view("rocket", 0).save(tmp_path / "other.jpg")
    library = exempla.Library(tmp_path)
    group = library.group_scenes().groups[0]
    assert ([each.name for each in group.members], group.reason) == ([edit, original], "Your edit")
    assert [each.name for each in library.summarize(2).exemplars] == [edit, "other.jpg"]
    Decisions().add("cover", group.members[1].digest)
    assert library.group_scenes().groups[0].exemplar.name == original


@pytest.mark.parametrize("times", [(NOON, LATER), (None, None)])
def test_a_name_alone_makes_no_edit(tmp_path, dinov2, times):
    view("coffee", 0).save(tmp_path / "IMG_0001.JPG", exif=tags(times[0]))
    view("rocket", 0).save(tmp_path / "IMG_E0001.JPG", exif=tags(times[1]))
    assert len(exempla.group_scenes(tmp_path).groups) == 2
