"""Picking on the page, as a user would, with every answer delayed."""

import os
import shutil
import time
import zipfile

import numpy as np
import pytest
from pictures import encoded, picture, tags, view
from PIL import Image
from processes import serving, until

SIZES = {"desktop": (1280, 800), "phone": (375, 667)}
DELAYING = """{
    const usual = window.fetch;
    window.delay = 80;
    window.pending = 0;
    window.fetch = async (url, options) => {
        const counts = !url.includes("health");
        window.pending += counts;
        try {
            const response = await usual(url, options);
            await new Promise((done) => setTimeout(done, counts * window.delay));
            return response;
        } finally {
            setTimeout(() => (window.pending -= counts), 30);
        }
    };
}"""
LONG_NAME = "a_very_long_name_with_no_spaces_" * 4


@pytest.fixture(scope="module")
def site(tmp_path_factory, dinov2):
    """Scenes of 30, 4 and 3 takes, 60 photos alone, a copy, a blank and an unreadable file."""
    top = tmp_path_factory.mktemp("site")
    (photos := top / "photos").mkdir()
    for day, (scene, takes) in enumerate({"astronaut": 30, "coffee": 4, "rocket": 3}.items(), 1):
        for take in range(takes):
            exif = tags(f"2026:07:0{day} 10:{take:02}:00", (41.89, 12.49))
            view(scene, take, blur=1.5 * bool(take)).save(photos / f"{scene}-{take}.jpg", exif=exif)
    for seed in range(60):
        picture(seed).save(photos / f"lone-{seed}.jpg")
    view("chelsea", 0).save(photos / f"{LONG_NAME}.jpg")
    shutil.copy(photos / "lone-0.jpg", photos / "lone-0 (1).jpg")
    Image.new("RGB", (240, 180)).save(photos / "black.jpg")
    (photos / "empty.jpg").touch()
    folders = {"EXEMPLA_CACHE_DIR": str(top / "index"), "EXEMPLA_DATA_DIR": str(top / "data")}
    with serving(photos, **folders) as server:
        yield server.ready(), top


class User:
    def __init__(self, page, site, expect):
        (self.server, self.top), self.page, self.expect = site, page, expect
        self.items, self.toast = page.locator("#view [data-id]"), page.locator("#toast")
        self.heading, self.viewed = page.locator("#heading"), page.locator("#viewer-name")
        self.ids = {each["name"]: each["id"] for each in self.server.api.get("photos").json()}
        page.add_init_script(DELAYING)

    def open(self, place=""):
        self.page.goto("about:blank")
        self.page.goto(f"{self.server.link}#{place}")
        self.expect(self.items.first).to_be_visible()
        self.settle()

    def open_scene(self, name):
        self.open(f"view=scene&of=scenes&id={self.ids[name]}")

    def settle(self):
        until(lambda: not self.page.evaluate("window.pending"))

    def item(self, name):
        return self.page.locator(f'#view [data-id="{self.ids[name]}"]')

    def press(self, *keys, on=None, told=None):
        if on:
            self.item(on).locator("a").focus()
        for key in keys:
            self.page.keyboard.press(key)
        if told:
            self.expect(self.toast).to_contain_text(told)
        self.settle()

    def names(self):
        return self.items.evaluate_all("all => all.map(node => node.querySelector('img').alt)")

    def verdicts(self):
        stored = self.server.api.get("verdicts").json()
        return {name: stored[id] for name, id in self.ids.items() if id in stored}

    def scrolled(self):
        return self.page.evaluate("scrollY")

    def downloaded(self):
        with self.page.expect_download() as download:
            self.page.get_by_text("Download picks").click()
        return sorted(zipfile.ZipFile(download.value.path()).namelist())


@pytest.fixture
def desktop(page, site, expect):
    for file in (site[1] / "data").glob("decisions*"):
        file.unlink()
    expect.set_options(timeout=15_000)
    return User(page, site, expect)


@pytest.fixture(params=SIZES)
def user(desktop, request):
    desktop.page.set_viewport_size(
        dict(zip(("width", "height"), SIZES[request.param], strict=True))
    )
    return desktop


def test_the_viewer_stays_on_its_photo_and_skips_none(user):
    user.open_scene("coffee-0.jpg")
    names = user.names()
    user.press("Enter", on=names[0])
    user.press("k", told="Kept")
    user.expect(user.viewed).to_have_text(names[0])
    user.expect(user.page.locator("#viewer .verdict")).to_have_text("Kept")
    user.press("ArrowRight", "x", "ArrowRight", "x", "ArrowRight")
    user.expect(user.viewed).to_have_text(names[3])
    assert user.verdicts() == {names[0]: "keep", names[1]: "reject", names[2]: "reject"}


def test_nothing_moves_in_a_scenes_grid_and_a_double_click_decides_once(user):
    user.open_scene("astronaut-0.jpg")
    names = user.names()
    user.press("x", on=names[0])
    (
        button := user.item(names[6]).get_by_role("button", name="Reject")
    ).scroll_into_view_if_needed()
    before = button.bounding_box()
    button.dblclick()
    user.settle()
    assert (user.names(), button.bounding_box()) == (names, before)
    assert user.verdicts() == dict.fromkeys([names[0], names[6]], "reject")


def test_going_back_returns_to_the_same_place(user):
    user.open("view=scenes&of=scenes")
    for leave in (
        lambda: user.press("Escape"),
        user.page.locator("#back").click,
        user.page.go_back,
    ):
        user.items.nth(40).scroll_into_view_if_needed()
        before, box = user.scrolled(), user.items.nth(40).bounding_box()
        user.page.mouse.click(box["x"] + 50, box["y"] + box["height"] / 2)
        user.expect(user.heading).to_contain_text("take")
        leave()
        user.expect(user.heading).to_contain_text("scenes")
        assert user.items.nth(40).bounding_box() == pytest.approx(box, abs=1)
        assert before > 0


def test_closed_photos_are_no_steps_of_the_browsers_back(user):
    user.open("k=3")
    user.items.first.click()
    user.expect(user.page.locator(".tiles")).to_be_visible()
    for at in range(3):
        user.items.nth(at).click()
        user.press("ArrowRight", "Escape")
        user.expect(user.viewed).to_be_hidden()
    user.page.go_back()
    user.expect(user.page.locator(".card")).to_have_count(3)


def test_the_slider_ends_where_it_was_dragged_and_keys_work_afterwards(user):
    user.open()
    user.page.evaluate("window.delay = 400")
    box = (slider := user.page.get_by_role("slider", name="Exemplars")).bounding_box()
    left, width, middle = box["x"] + 8, box["width"] - 16, box["y"] + box["height"] / 2
    user.page.mouse.move(left + 0.19 * width, middle)
    user.page.mouse.down()
    for k in range(24, 61, 4):
        user.page.mouse.move(left + (k - 1) / 99 * width, middle)
        time.sleep(0.1)
    wanted = int(slider.input_value())
    user.page.mouse.up()
    user.expect(user.items).to_have_count(wanted)
    user.settle()
    assert int(slider.input_value()) == wanted == pytest.approx(60, abs=2)
    user.page.evaluate("window.delay = 80")
    user.press("k", told="Kept")
    size = user.items.first.locator("b").inner_text()
    user.items.first.click()
    user.expect(user.heading).to_have_text(size)


def test_a_search_that_was_left_takes_nothing_over(user):
    user.open()
    user.page.evaluate("window.delay = 600")
    user.page.keyboard.press("l")
    user.page.evaluate("window.delay = 0")
    user.page.get_by_role("link", name="Scenes").click()
    user.settle()
    user.expect(user.heading).to_contain_text("scenes")


def test_each_tab_undoes_its_own_and_sees_the_others(user, browser, site):
    other = User(browser.new_page(), site, user.expect)
    for each, name in ((user, "coffee-1.jpg"), (other, "coffee-2.jpg")):
        each.open_scene(name)
        each.press("x", on=name, told="Rejected")
    user.expect(user.item("coffee-2.jpg")).to_contain_text("Rejected")
    user.press("u", told="Undone: rejected coffee-1.jpg")
    user.press("u", told="Nothing to undo")
    user.expect(other.item("coffee-1.jpg")).not_to_contain_text("Rejected")
    assert user.verdicts() == {"coffee-2.jpg": "reject"}
    other.page.close()


def test_a_held_undo_is_one_step_and_can_be_redone(user):
    user.open_scene("coffee-0.jpg")
    for take in (1, 2, 3):
        user.press("x", on=f"coffee-{take}.jpg")
    for _ in range(5):
        user.page.keyboard.down("u")
    user.page.keyboard.up("u")
    user.settle()
    assert len(user.verdicts()) == 2
    user.press("Control+Shift+Z", told="Redone: rejected coffee-3.jpg")
    assert len(user.verdicts()) == 3


def test_escape_ends_a_merge_that_was_begun(user):
    user.open("view=scenes&of=scenes")
    count = user.items.count()
    user.press("m", "Escape", on="coffee-0.jpg")
    user.press("m", on="rocket-0.jpg")
    user.expect(user.page.locator("#merging")).to_contain_text("rocket-0.jpg")
    assert user.items.count() == count
    user.press("m", on="astronaut-0.jpg", told="Merged")
    user.expect(user.items).to_have_count(count - 1)


def test_the_picks_and_the_download_are_those_being_made(user):
    user.open_scene("coffee-0.jpg")
    user.press("k", on="coffee-2.jpg", told="Kept")
    user.press("l", on="coffee-0.jpg")
    user.expect(user.heading).to_have_text("Like coffee-0.jpg")
    downloaded = user.downloaded()
    assert {"coffee-0.jpg", "coffee-2.jpg", "rocket-0.jpg", "black.jpg"} < set(downloaded)
    user.page.get_by_role("link", name=f"Picks {len(downloaded)}").click()
    user.expect(user.heading).to_have_text(f"{len(downloaded)} picks")
    assert sorted(user.names()) == downloaded


def test_a_search_counts_and_shows_all_its_matches_and_its_query(user):
    user.open()
    query = {"name": "new.jpg", "mimeType": "image/jpeg", "buffer": encoded(view("astronaut", 99))}
    user.page.set_input_files("#file", query)
    user.expect(user.page.locator("#about")).to_have_text("30 photos of the same scene")
    user.expect(user.items).to_have_count(30)
    user.expect(user.page.get_by_alt_text("new.jpg")).to_be_visible()
    user.expect(user.page.get_by_text("1 file skipped")).to_be_visible()


def test_a_decision_has_an_effect_or_says_why_not(user):
    user.open_scene("coffee-0.jpg")
    user.press("k", on="coffee-1.jpg")
    user.press("c", on="coffee-2.jpg", told="Made the cover")
    user.expect(user.item("coffee-2.jpg")).to_contain_text("Best shot")
    user.press("m", on="coffee-1.jpg")
    user.press("m", on="coffee-3.jpg", told="in one scene already")
    user.press("s", on="coffee-0.jpg", told="Split off")
    user.expect(user.heading).to_have_text("3 takes")
    user.open_scene("coffee-0.jpg")
    user.press("s", told="the only picture in its scene")
    user.open("k=1")
    user.press("Enter")
    user.press("c", on="lone-3.jpg", told="a photo that you kept leads its group")


def test_takes_are_compared_side_by_side(user):
    user.open_scene("coffee-0.jpg")
    for name in ("coffee-0.jpg", "coffee-1.jpg"):
        user.press("t", on=name)
    user.press("v")
    sheets = user.page.locator("#compare .sheet")
    user.expect(sheets).to_have_count(2)
    user.press("z")
    shift = "sheet => sheet.style.translate"
    before = [sheets.nth(at).evaluate(shift) for at in range(2)]
    assert before[0] != before[1]  # They are framed differently.
    box = user.page.locator("#compare .pane").first.bounding_box()
    user.page.mouse.move(x := box["x"] + box["width"] / 2, y := box["y"] + box["height"] / 2)
    user.page.mouse.down()
    user.page.mouse.move(x - 60, y - 30, steps=3)
    user.page.mouse.up()
    assert all(sheets.nth(at).evaluate(shift) != before[at] for at in range(2))
    user.page.keyboard.down("f")
    user.expect(sheets).to_have_count(3)
    user.page.keyboard.up("f")
    user.expect(sheets).to_have_count(2)
    user.press("ArrowRight", "x", told="Rejected: coffee-1.jpg")
    user.press("Escape")
    user.expect(sheets.first).to_be_hidden()


def test_the_alignment_is_that_of_the_crops(desktop):
    ids = [desktop.ids[f"coffee-{take}.jpg"] for take in range(3)]
    maps = np.array(desktop.server.api.get("alignment", params={"id": ids}).json())
    corners = np.array([np.random.default_rng(take).uniform(0.02, 0.18, 2) for take in range(3)])
    assert maps @ [0.5, 0.5, 1] == pytest.approx(0.5 + (corners[0] - corners) / 0.8, abs=0.02)


def test_a_review_goes_on_where_it_stopped(user):
    user.open("view=scenes&of=scenes")
    user.page.get_by_role("link", name="Review", exact=True).click()
    for takes in (30, 4):
        user.expect(user.heading).to_have_text(f"{takes} takes")
        user.press("a", told="Accepted")
    user.open("view=scenes&of=scenes")
    user.expect(user.page.locator("#about")).to_contain_text("2 of")
    user.page.get_by_role("link", name="Review", exact=True).click()
    user.expect(user.heading).to_have_text("3 takes")


def test_a_related_scene_merges_with_one_key(desktop):
    scenes = desktop.server.api.get("scenes", params={"strictness": 1}).json()["scenes"]
    related = next(scene for scene in scenes if "related" in scene["about"])
    desktop.open(f"view=scene&of=scenes&strictness=1&id={related['photos'][0]['id']}")
    desktop.press("j", told="Merged")
    assert desktop.items.count() > related["size"]


def test_duplicates_what_is_set_aside_and_days(desktop):
    page, expect = desktop.page, desktop.expect
    desktop.open("view=duplicates")
    expect(desktop.items).to_contain_text(["lone-0 (1).jpg"])
    desktop.press("Enter")
    expect(page.locator("#viewer-about")).to_contain_text("photos · 240 × 180 · ")
    desktop.open("view=aside")
    assert desktop.names() == ["black.jpg"]
    desktop.press("k", told="Kept: black.jpg. Note: it takes the place of")
    for place in ("", "view=scenes&of=scenes"):
        desktop.open(place)
        page.get_by_role("button", name="By day").click()
        expect(page.locator("#view h2").first).to_have_text("Wednesday 1 July 2026 · Rome")
        expect(page.locator("#view h2").last).to_have_text("Undated")


def test_a_phone_shows_everything_at_a_size_for_fingers(desktop):
    page = desktop.page
    page.set_viewport_size({"width": 360, "height": 640})
    too_small = """() => [...document.querySelectorAll("button, a, input, summary")]
        .filter((node) => node.checkVisibility())
        .filter((node) => Math.min(node.offsetWidth, node.offsetHeight) < 44)
        .map((node) => node.outerHTML)"""
    desktop.open_scene(f"{LONG_NAME}.jpg")
    for key in ("k", "l", "Enter"):
        desktop.press(key)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate(too_small) == []
        assert page.locator("#about").evaluate("node => node.scrollWidth <= node.clientWidth")
    desktop.press("x", told="Rejected")
    toast, footer = (page.locator(each).bounding_box() for each in ("#toast", "#viewer footer"))
    assert 68 <= toast["y"] < toast["y"] + toast["height"] <= footer["y"]


def test_failures_are_told_in_plain_words(browser, site, expect):
    user = User(page := browser.new_page(), site, expect)  # Its console will have errors.
    user.open_scene("rocket-0.jpg")
    page.route(f"**/{user.ids['rocket-1.jpg']}/large", lambda route: route.fulfill(status=404))
    user.press("Enter", on="rocket-1.jpg")
    expect(page.get_by_text("The file cannot be loaded. This is its thumbnail.")).to_be_visible()
    page.route("**/api/decisions?*", lambda route: route.abort())
    user.press("x", told="Not saved")
    expect(page.locator("#viewer .verdict")).to_have_count(0)
    user.press("Escape")
    page.set_input_files("#file", {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"a"})
    expect(page.get_by_text("Cannot read notes.txt")).to_be_visible()
    page.route("**/api/health?*", lambda route: None)
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.close()


@pytest.fixture
def firefox():
    """Through Selenium, since Playwright drives only a Firefox of its own."""
    webdriver = pytest.importorskip("selenium.webdriver")
    program, gecko = map(shutil.which, ("firefox", "geckodriver"))
    if not (program and gecko):
        pytest.skip("Firefox or geckodriver is not on the path")
    (options := webdriver.FirefoxOptions()).add_argument("-headless")
    options.binary_location = os.path.realpath(program)
    with webdriver.Firefox(options, webdriver.FirefoxService(gecko)) as firefox:
        yield firefox


def test_the_main_flows_in_firefox(desktop, firefox):
    from selenium.webdriver import ActionChains, Keys

    def press(*keys):
        ActionChains(firefox).send_keys(*keys).perform()

    def sees(selector, text=""):
        script = """return [...document.querySelectorAll(arguments[0])]
            .some((node) => node.checkVisibility() && node.textContent.includes(arguments[1]))"""
        until(lambda: firefox.execute_script(script, selector, text), 15)

    firefox.get(desktop.server.link)
    sees(".card")
    firefox.execute_script(DELAYING)
    firefox.find_element("id", "k").send_keys(*[Keys.RIGHT] * 5)
    sees("#about", "25 exemplars")
    firefox.find_element("link text", "Scenes").click()
    sees("#heading", "scenes")
    press(Keys.RIGHT, Keys.ENTER)
    sees("#heading", "4 takes")
    press(Keys.ENTER)
    sees("#viewer-place", "1 of 4")
    press("k", Keys.RIGHT, "x", Keys.RIGHT, "x", "u")
    sees("#toast", "Undone: rejected")
    sees("#viewer-place", "3 of 4")
    assert sorted(desktop.verdicts().values()) == ["keep", "reject"]
    press(Keys.ESCAPE)
    sees("body:not(:has(dialog[open]))")
    press("v", "z")
    sees("#panes > :nth-child(4) .zoomed")
    press(Keys.ESCAPE)
    sees("body:not(:has(dialog[open]))")
    press("a")
    sees("#heading", "3 takes")
    firefox.back()
    sees("#about", "1 of")
