import io
from datetime import date, datetime
from pathlib import Path

import pillow_heif
import pytest
from pictures import encoded, picture, tags

import exempla
from exempla.photos.decoding import decode, read_capture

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
    assert read_capture(file, "a") == decode(file, "a", 1000).capture == (*expected, expected[0])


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
    assert [path.stem for path in sorted(Path("out").iterdir())] == [
        f"00{number}_{name}"
        for number, name in enumerate(["old", "early", "late", "august", "none", "unset"], 1)
    ]


def test_wrong_dates_and_empty_times_are_explained(run, library):
    assert run("scenes", library, "--since", "14/07/2026").exit_code == 2
    assert run("scenes", library, "--since", "2026", "--until", "2025").exit_code == 2
    with pytest.raises(exempla.ExemplaError, match=r"no photo from that time\. 2 photos have no"):
        exempla.summarize(library, features="color", since=date(2030, 1, 1))
