"""`exempla serve` as a process: its page in Chromium, and its API under Schemathesis."""

import subprocess
import sys
import zipfile
from importlib.util import find_spec

import httpx2
import pytest
from pictures import encoded, picture, view
from processes import serving, until


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)  # A first run compiles.
    return expect


def is_loaded(image):
    return image.evaluate("image => image.complete && image.naturalWidth > 0")


def test_the_overview_leads_to_any_photo_and_keeps_its_place(page, expect, tmp_path):
    for seed in range(450):
        name = f"<b onclick='x'>{seed}" if sys.platform == "linux" else seed
        picture(seed, "red" if seed < 400 else "blue", (64, 48)).save(tmp_path / f"{name}.png")
    with serving(tmp_path, "--features", "color") as address:
        page.goto(address)
        cards, heading = page.locator(".card"), page.locator("#heading")
        expect(cards).to_have_count(20)
        page.get_by_role("slider", name="Exemplars").fill("2")
        expect(cards).to_have_count(2)
        size = cards.first.locator("b").inner_text()
        cards.first.click()
        expect(heading).to_have_text(size)
        expect(cards).to_have_count(24)
        cards.first.click()
        page.locator(".tiles .frame").nth(1).click()
        page.reload()
        expect(page.locator("#viewer-place")).to_contain_text("2 of")
        until(lambda: is_loaded(page.locator("#stage img").last))
        for _ in range(2):
            page.go_back()
        expect(heading).to_have_text(size)
        page.keyboard.press("Escape")
        expect(cards).to_have_count(2)
        assert page.locator("[onclick], img:not([alt])").count() == 0

        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        background = "getComputedStyle(document.body).backgroundColor"
        light = page.evaluate(background)
        page.emulate_media(color_scheme="dark")
        assert page.evaluate(background) != light


def test_scenes_are_picked_by_keyboard_and_the_picks_outlive_a_rename(page, expect, run, trip):
    def press(key, told, on=None):
        if on:
            page.locator(f'[data-id]:has(> img[alt="{on}"], > * > img[alt="{on}"])').focus()
        page.keyboard.press(key)
        expect(page.locator("#toast")).to_contain_text(told)

    with serving(trip) as address:
        page.goto(address)
        page.get_by_role("link", name="Scenes").click()
        heading, takes = page.locator("#heading"), page.locator(".takes figcaption > .quiet")
        expect(heading).to_have_text("5 scenes")
        expect(page.locator(".card").first).to_contain_text("sharpest")
        page.locator(".card").first.click()
        expect(takes).to_have_count(4)
        press("x", "Rejected: coffee-0.jpg", on="coffee-0.jpg")
        expect(takes.last).to_have_text("coffee-0.jpg")
        press("u", "Undone")
        expect(takes.first).to_have_text("coffee-0.jpg")
        press("c", "Made the cover", on="coffee-2.jpg")
        expect(takes.first).to_have_text("coffee-2.jpg")
        press("s", "Split off", on="coffee-3.jpg")
        expect(takes).to_have_count(3)
        page.keyboard.press("Escape")
        expect(heading).to_have_text("6 scenes")
        press("m", "other scene", on="astronaut-0.jpg")
        press("m", "Merged", on="coins-0.jpg")
        expect(heading).to_have_text("5 scenes")
        press("k", "Kept", on="rocket-0.jpg")
        with page.expect_download() as download:
            page.get_by_text("Download picks").click()
        picked = zipfile.ZipFile(download.value.path()).namelist()
        assert len(picked) == 5
        assert {"coffee-2.jpg", "coffee-3.jpg", "rocket-0.jpg"} < set(picked)

    moved = trip.rename(trip.with_name("moved"))
    run("cache", "clear")
    picks = run.json("scenes", moved, features=())["picks"]
    assert sorted(picks) == sorted(str(next(moved.rglob(name))) for name in picked)


def test_the_dial_and_more_like_this(page, expect, trip):
    with serving(trip) as address:
        page.goto(f"{address}#view=scenes")
        expect(page.locator("#heading")).to_have_text("5 scenes")
        with page.expect_response("**/api/scenes?strictness=1&*"):
            page.get_by_role("slider", name="Strictness").fill("1")
        page.get_by_role("slider", name="Strictness").fill("0.5")
        expect(page.locator("#view")).to_have_attribute("aria-busy", "false")
        page.locator(".card").first.focus()
        page.keyboard.press("l")
        expect(page.locator("#about")).to_have_text("3 photos of the same scene")
        page.evaluate(
            """(content) => {
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([new Uint8Array(content)], "cat.jpg"));
                dispatchEvent(new DragEvent("drop", { dataTransfer }));
            }""",
            list(encoded(view("chelsea", 7))),
        )
        expect(page.locator("#heading")).to_have_text("Like cat.jpg")
        expect(page.locator("#about")).to_have_text("2 photos of the same scene")


def test_the_empty_and_failed_states_and_the_docs_load_offline(page, expect, tmp_path):
    asked, models = [], tmp_path / "models"
    page.on("request", lambda request: asked.append(request.url))
    with serving(EXEMPLA_MODEL_DIR=str(models), HF_HUB_OFFLINE="1") as address:
        page.goto(address)
        page.get_by_role("link", name="See the API").click()
        expect(page.get_by_text("/api/summarize/npy").first).to_be_visible()
        assert httpx2.post(
            f"{address}api/summarize/vectors", json={"vectors": [[1]]}, timeout=120
        ).is_success
    assert all(url.startswith((address, "data:")) for url in asked)
    assert not models.exists()
    with serving(tmp_path, "--features", "color") as address:
        page.goto(address)
        expect(page.get_by_text("Found no photos.")).to_be_visible()


@pytest.mark.skipif(not find_spec("schemathesis"), reason="Schemathesis is not installed")
def test_no_input_gives_a_server_error(album):
    with serving(album, "--features", "color") as address:
        until(lambda: httpx2.get(f"{address}api/health").json()["state"] == "ready")
        checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
        options = (
            "--checks",
            checks,
            "--max-examples",
            "25",
            "--seed",
            "0",
            "--request-timeout",
            "120",
        )
        phases = "--phases", "coverage,fuzzing", "--suppress-health-check", "all"
        command = sys.executable, "-m", "schemathesis.cli", "run", f"{address}openapi.json"
        result = subprocess.run([*command, *options, *phases], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
