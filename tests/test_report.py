import io
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from pictures import TINTS, picture, view
from PIL import Image

import exempla
from exempla._base.errors import UsageError
from exempla.report.fonts import legible

MARKUP = "<img src=x onerror=alert(1)>'\"&#%.jpg" if os.name == "posix" else "'&#%.jpg"


@pytest.fixture
def summary(album):
    return exempla.summarize(album, 3, features="color")


def loaded(page, selector):
    page.wait_for_function(
        "selector => [...document.querySelectorAll(selector)].every(image => image.naturalWidth)",
        arg=selector,
    )
    return page.locator(selector).count()


@pytest.mark.parametrize("save", ["save_report", "save_single_file"])
@pytest.mark.parametrize("width", [1280, 360])
def test_a_card_opens_onto_its_group_and_a_tile_onto_its_photo(page, album, save, width):
    (album / "green-08.jpg").rename(album / MARKUP)
    summary = exempla.summarize(album, 3, features="color")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(getattr(summary, save)("out.html").as_uri())
    assert page.locator(".caption b").all_inner_texts() == ["8 photos", "6 photos", "4 photos"]
    assert loaded(page, ".card img") == 14

    page.locator(".card").nth(1).click()
    page.wait_for_selector("#tiles a")
    members = [photo.name for photo in summary.groups[1].members]
    assert (
        page.eval_on_selector_all("#tiles img", "images => images.map(image => image.alt)")
        == members
    )
    assert loaded(page, "#tiles img") == 6
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.locator("#tiles a").first.click()
    page.wait_for_selector("#viewer[open]")
    page.keyboard.press("ArrowRight")
    page.get_by_text("2 of 6").wait_for()
    page.reload()
    assert page.inner_text("#viewer-name") == members[1]
    assert loaded(page, "#stage img")
    page.keyboard.press("Escape")
    page.wait_for_selector("#viewer", state="hidden")
    page.click("#back")
    page.wait_for_selector("#overview")
    assert all(url.startswith(("file:", "data:")) for url in requests)


def test_a_long_group_loads_as_it_scrolls(page):
    images = np.random.default_rng(0).integers(0, 256, (600, 8, 8, 3), dtype=np.uint8)
    summary = exempla.summarize(images, 1, embeddings=np.arange(600)[:, None])
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(summary.save_report("out").as_uri())
    assert len(requests) <= 6
    page.click(".card")
    page.wait_for_selector("#tiles a")
    assert page.locator("#tiles a").count() < 300
    page.wait_for_function(
        "() => { scrollTo(0, 1e6); return document.querySelectorAll('#tiles a').length == 600 }"
    )


@pytest.mark.parametrize("save", ["save_report", "save_single_file"])
def test_a_large_group_opens_onto_its_own_exemplars(page, save):
    images = np.random.default_rng(0).integers(0, 256, (250, 8, 8, 3), dtype=np.uint8)
    summary = exempla.summarize(images, 1, features="color")
    parts = summary.groups[0].subgroups
    assert sorted(photo.index for part in parts for photo in part.members) == list(range(250))
    page.goto(getattr(summary, save)("out.html").as_uri())
    page.click(".card")
    page.wait_for_selector("#parts .card")
    assert page.locator("#parts .caption .quiet").all_inner_texts() == [
        part.exemplar.name for part in parts
    ]
    page.locator("#parts .card").nth(1).click()
    page.wait_for_selector("#tiles a")
    assert loaded(page, "#tiles img") == len(parts[1])
    page.locator("#tiles a").first.click()
    page.get_by_text(f"1 of {len(parts[1])}").wait_for()
    page.keyboard.press("Escape")
    page.wait_for_selector("#viewer", state="hidden")
    page.click("#back")
    page.wait_for_selector("#parts .card")


@pytest.mark.parametrize("k", [3, 150])
def test_one_file_keeps_to_its_budget_by_dropping_the_farthest(monkeypatch, k):
    monkeypatch.setattr("exempla.report.embedded._FILE_BYTES", 400_000)
    images = np.random.default_rng(0).integers(0, 256, (150, 150, 200, 3), dtype=np.uint8)
    text = exempla.summarize(images, k, features="color").save_single_file("one.html").read_text()
    assert 300_000 < len(text) < 420_000
    assert text.count('class="card"') == 3 or "groups fit in this file" in text


def test_one_file_names_no_path(album, tmp_path):
    (album / "empty.jpg").touch()
    text = exempla.summarize(album, 3, features="color").save_single_file("one.html").read_text()
    assert "empty.jpg" in text
    assert tmp_path.name not in text


def test_the_contact_sheet_shows_the_exemplars_in_order(summary):
    sheet = Image.open(io.BytesIO(summary.save_contact_sheet("sheet.png").read_bytes()))
    for tint, (x, y) in zip(TINTS, [(0.25, 0.3), (0.75, 0.3), (0.25, 0.75)], strict=True):
        assert sheet.getpixel((int(x * sheet.width), int(y * sheet.height))) == pytest.approx(
            TINTS[tint], abs=60
        )


def test_a_notebook_gets_pictures(summary):
    view = summary._repr_html_()
    assert (view.count("<figure"), view.count("data:image/jpeg")) == (3, 14)


def test_outputs_among_the_photos_are_not_photos(summary, album):
    summary.save_report(album)
    summary.save_contact_sheet(album / "sheet.jpg")
    summary.save_contact_sheet(album / "sheet.png")
    again = exempla.summarize(album, 3, features="color")
    assert (again.stats.photos, again.skipped) == (18, ())


def test_only_our_own_files_are_replaced(summary, album):
    Path("site").mkdir()
    Path("site/index.html").write_text("mine")
    Path("gallery/thumbnails").mkdir(parents=True)
    picture(0).save("gallery/thumbnails/mine.jpg")
    before = (album / "red-00.jpg").read_bytes()
    for save, place in [
        (summary.save_report, "site"),
        (summary.save_report, "gallery"),
        (summary.save_contact_sheet, album / "red-00.jpg"),
        (summary.save_single_file, album / "red-00.jpg"),
    ]:
        with pytest.raises(UsageError, match="Exempla did not make it"):
            save(place)
    assert (album / "red-00.jpg").read_bytes() == before


def test_a_rewritten_report_drops_thumbnails_that_it_no_longer_shows(summary, album):
    summary.save_report("out")
    picture(0).save("out/thumbnails/mine.jpg")
    exempla.summarize(album.glob("blue*"), 2, features="color").save_report("out")
    assert len(list(Path("out/thumbnails").glob("*.jpg"))) == 4 + 1


def test_two_reports_to_one_folder_leave_a_whole_one(album):
    halves = [exempla.summarize(album.glob(f"{tint}*"), 2, features="color") for tint in TINTS]
    for _ in range(10):
        with ThreadPoolExecutor(3) as pool:
            (page,) = set(pool.map(lambda summary: summary.save_report("out"), halves))
        named = set(re.findall(r"thumbnails/(\w+\.jpg)", page.read_text()))
        assert named == {path.name for path in Path("out/thumbnails").glob("*.jpg")}


def test_closed_photos_are_no_steps_of_the_browsers_back(page, summary, expect):
    page.goto(summary.save_report("out").as_uri())
    page.locator(".card").first.click()
    for at in range(3):
        page.locator("#tiles a").nth(at).click()
        page.keyboard.press("Escape")
        expect(page.locator("#viewer")).to_be_hidden()
    page.go_back()
    expect(page.locator("#overview")).to_be_visible()


@pytest.mark.parametrize("save", ["save_report", "save_single_file"])
def test_a_group_opens_without_scripts(browser, summary, save, expect):
    page = browser.new_page(java_script_enabled=False)
    page.goto(getattr(summary, save)("out.html").as_uri())
    page.locator(".card").first.click()
    shown = page.locator("li:has(:target) img:visible")
    expect(shown).to_have_count(8 if save == "save_single_file" else 5 + 8)
    page.close()


def test_what_a_browser_would_show_otherwise_opens_as_its_thumbnail_unstretched(page, tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 3
    picture(0).save(tmp_path / "a.tiff")
    picture(1).save(tmp_path / "b.webp", exif=turned)
    picture(2).save(tmp_path / "c.webp")
    summary = exempla.summarize(tmp_path, 1, features="color")
    address = summary.save_report("out").as_uri()
    for at, photo in enumerate(summary.groups[0].members, 1):
        page.goto(f"{address}#group=1&photo={at}")
        page.get_by_text(f"{at} of 3").wait_for()
        fits = page.eval_on_selector_all(
            "#stage img", "all => all.map(i => getComputedStyle(i).objectFit)"
        )
        assert fits == (["contain"] * 2 if photo.name == "c.webp" else ["scale-down"])
        assert page.get_attribute("#original", "href") == Path(photo).as_uri()


def test_a_report_agrees_with_the_picks(page, trip):
    library = exempla.Library(trip)
    for photo in library.photos:
        if photo.name.startswith(("chelsea", "coins")):
            exempla.Decisions().add("reject", photo.digest)
    page.goto((scenes := library.group_scenes()).save_report("out").as_uri())
    unmarked = page.locator(".card:not(:has(.reject)) .caption .quiet").all_inner_texts()
    assert unmarked == [photo.name for photo in scenes.picks]
    page.locator(".card", has_text="chelsea").click()
    assert page.locator("#tiles .badge").all_inner_texts() == ["Rejected"] * 2


def test_one_file_names_no_home_folder_and_a_skipped_member_by_its_own_name(album, tmp_path):
    (home := tmp_path / "lovelace").mkdir()
    (album / "broken.jpg").touch()
    sources = (
        shutil.make_archive(home / "Trip", "zip", album),
        shutil.copytree(album, home / "Desk"),
    )
    (home / "Desk/broken.jpg").unlink()
    text = exempla.summarize(sources, 3, features="color").save_single_file("one.html").read_text()
    assert ("lovelace" in text, "<li>broken.jpg" in text) == (False, True)


def test_a_search_counts_all_its_matches_and_shows_what_it_skipped(page, tmp_path, dinov2, run):
    for take in range(31):
        view("coffee", take).save(tmp_path / f"{take}.jpg")
    (tmp_path / "empty.jpg").touch()
    assert "30 confident matches" in run("search", tmp_path / "0.jpg", tmp_path).stdout
    page.goto(Path("exempla-report/search/index.html").absolute().as_uri())
    assert "30 confident matches among 31 photos, the best 10 shown" in page.inner_text("#group")
    assert page.get_by_text("1 file skipped").is_visible()


def test_a_letter_that_no_font_has_is_no_box():
    text, font = legible("Москва\U000f1234\U000f1235.jpg", 12)
    assert text == "Москва….jpg"
    assert font.getlength(text) > 0
