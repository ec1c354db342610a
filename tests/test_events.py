import csv
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import picture, sample, tags, view
from PIL import ImageEnhance, ImageFilter
from scipy.sparse.csgraph import connected_components

import exempla
from exempla.decisions import Decisions
from exempla.features.time_and_place import RECORD
from exempla.matching.events import find_events
from exempla.photos.capture import DateSource
from exempla.photos.gazetteer import towns_at

START = datetime(2026, 7, 6, 9)
ROME, FLORENCE, PISA = (41.8902, 12.4922), (43.7731, 11.256), (43.723, 10.3966)


def events_of(*photos):
    """Each photo is its minutes from the start, or None, and its place, or None."""
    rows = [
        (
            "NaT" if minutes is None else START + timedelta(minutes=minutes),
            place or np.nan,
            DateSource.EXIF,
        )
        for minutes, place in photos
    ]
    return find_events(np.array(rows, RECORD))


def save(folder, name, image, minutes=None, place=None):
    taken = minutes is not None and f"{START + timedelta(minutes=minutes):%Y:%m:%d %H:%M:%S}"
    image.save(folder / f"{name}.jpg", exif=tags(taken, place))


def stops_of(summary):
    return [photo.name.split("-")[0] for photo in summary.exemplars]


@given(st.lists(st.integers(0, 3000), min_size=1, max_size=25))
def test_without_places_events_are_the_chains_of_short_gaps(minutes):
    found = events_of(*((each, None) for each in minutes))["event"]
    _, expected = connected_components(np.abs(np.subtract.outer(minutes, minutes)) <= 90)
    assert (np.equal.outer(found, found) == np.equal.outer(expected, expected)).all()
    assert (np.diff(found[np.argsort(minutes)]) >= 0).all()


def test_stops_survive_a_second_camera_and_photos_with_no_place_or_date():
    # The second camera's photos of Florence come after the first one's of Pisa.
    found = events_of(
        (0, FLORENCE), (5, None), (50, PISA), (60, FLORENCE), (110, PISA), (None, ROME), (900, None)
    )
    assert found["event"].tolist() == [0, 0, 1, 0, 1, -1, 2]
    assert found["is_guess"].tolist() == [False, True, *[False] * 5]


def test_a_night_belongs_to_its_evening_and_a_stuck_clock_to_nothing():
    found = events_of((880, None), (920, None), (1500, None), (9000, None), *[(0, None)] * 40)
    assert found["day"].tolist() == [0, 0, 1, 2, *[-1] * 40]
    assert found["period"][:4].tolist() == [0, 0, 0, 1]


def test_a_place_gets_its_town_and_not_its_district(tmp_path, monkeypatch):
    monkeypatch.setenv("EXEMPLA_MODEL_DIR", str(tmp_path))
    places = {
        "Paris": (48.853, 2.3499),
        "Versailles": (48.8049, 2.1304),
        "Berlin": (52.5163, 13.3777),
        "Sydney": (-33.8568, 151.2153),
        "Tromsø": (69.65, 18.96),
        "": (0, -140),
    }
    assert towns_at(np.array([*places.values()])) == [*places]
    (kept,) = tmp_path.iterdir()
    assert towns_at(np.array([PISA])) == ["Pisa"]
    kept.write_bytes(b"damaged")
    assert towns_at(np.array([PISA])) == ["Pisa"]


@pytest.fixture
def journey(tmp_path):
    """A varied day in Rome, and on the next two short stops whose photos look much like it."""
    for seed in range(40):
        save(
            tmp_path, f"rome-{seed}", picture(seed, ["red", "green", "blue"][seed % 3]), seed, ROME
        )
    for name, minutes, place in (("florence", 1440, FLORENCE), ("pisa", 1500, PISA)):
        for take in range(2):
            save(tmp_path, f"{name}-{take}", picture(minutes + take, "red"), minutes + take, place)
    return tmp_path


@pytest.mark.parametrize("method", ["fsap", "ap", "kcenters"])
def test_every_event_gets_a_pick_and_days_come_first(journey, method):
    library = exempla.Library(journey, features="color")
    for k in (3, 5):
        assert set(stops_of(library.summarize(k, method=method))) == {"rome", "florence", "pisa"}
    assert stops_of(library.summarize(2, method=method)).count("rome") == 1
    assert "pisa" not in stops_of(library.summarize(3, never=journey.glob("pisa*")))


def test_decisions_leave_each_event_its_pick(journey):
    library = exempla.Library(journey, features="color")
    picks = library.summarize(5).exemplars
    other = next(photo for photo in library.photos if "rome" in photo.name and photo not in picks)
    Decisions().add("keep", other.digest)
    Decisions().add("reject", next(photo.digest for photo in picks if "pisa" in photo.name))
    assert sorted(stops_of(library.summarize(5))) == ["florence", "pisa", *["rome"] * 3]


@pytest.mark.parametrize("minutes", [None, -(10**6)])
def test_many_photos_with_no_sound_date_keep_most_picks(tmp_path, minutes):
    for seed in range(120):
        save(tmp_path, f"other-{seed}", picture(seed, size=(60, 45)), minutes)
    for seed in range(16):
        save(tmp_path, f"day-{seed}", picture(200 + seed, size=(60, 45)), seed // 2 * 1440)
    assert stops_of(exempla.summarize(tmp_path, 8, features="color")).count("other") >= 6


def test_the_outputs_tell_the_trip(journey, run, page):
    save(journey, "undated-0", picture(99))
    outputs = "--order", "time", "--csv", "rows.csv", "--single-file", "one.html"
    document = run.json(
        "summarize", journey, "-k", 6, "--keep", journey / "undated-0.jpg", *outputs
    )
    places = [(event["place"], len(event["members"])) for event in document["events"]]
    assert places == [("Rome", 40), ("Florence", 2), ("Pisa", 2)]
    assert [(group["event"], group["place"]) for group in document["groups"][-3:]] == [
        (2, "Florence"),
        (3, "Pisa"),
        (None, None),
    ]
    with open("rows.csv", encoding="utf-8-sig") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    row = rows["pisa-0.jpg"]
    assert (row["event"], row["place"], float(row["latitude"])) == ("3", "Pisa", PISA[0])
    assert all((row["exemplar"] == "True") == (not float(row["distance"])) for row in rows.values())

    page.goto(Path("one.html").absolute().as_uri())
    assert page.locator("h2").all_inner_texts() == [
        "Monday 6 July 2026 · Rome",
        "Tuesday 7 July 2026 · Florence, Pisa",
        "Undated",
    ]
    assert not any(str(part)[:5] in page.content() for part in (*ROME, *PISA))


@pytest.mark.parametrize("is_dated", [True, False])
def test_one_scene_gets_one_pick_while_others_have_none(tmp_path, dinov2, is_dated):
    whole = sample("coffee")
    for step in range(8):
        frame = whole.crop((40 * step, 40, 40 * step + 300, 340))
        save(tmp_path, f"pan-{step}", frame, step / 60 if is_dated else None)
    for seed in range(5):
        save(tmp_path, f"other-{seed}", picture(seed), 5 + seed if is_dated else None)
    assert stops_of(exempla.summarize(tmp_path, 6)).count("pan") == 1


@pytest.mark.parametrize(
    "spoil",
    [
        lambda photo: photo.filter(ImageFilter.GaussianBlur(2)),
        lambda photo: ImageEnhance.Brightness(photo).enhance(0.3),
    ],
)
def test_of_two_photos_that_are_as_typical_the_better_is_picked(spoil):
    for take in range(4):
        photos = [spoil(view("coffee", take)), view("astronaut", take)]
        assert exempla.summarize(photos, 1, features="color").exemplars[0].index == 1


def test_a_card_shows_the_variety_in_its_group(album):
    (group,) = exempla.summarize(album, 1, features="color").groups
    shown = {photo.name.split("-")[0] for photo in (group.exemplar, *group.previews)}
    assert (shown, len(group.previews)) == ({"red", "green", "blue"}, 4)
