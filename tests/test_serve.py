"""`exempla serve` as a process: who may use it, how it starts, and what it withstands."""

import json
import socket
import subprocess
import sys
import threading
from importlib.util import find_spec

import httpx2
import pytest
import uvicorn
from pictures import picture
from processes import served, serving, until

from exempla import Decisions, Library
from exempla.web.access import Access
from exempla.web.app import application
from exempla.web.service import Service


def test_served_photos_need_the_token_which_only_their_owner_can_read(album):
    with serving(album, "--features", "color") as server:
        (photo, *_), port = server.ready().api.get("photos").json(), server.api.base_url.port
        for path in ("", "api/photos", f"api/photos/{photo['id']}/thumbnail", "api/picks.zip"):
            assert httpx2.get(server.address + path).status_code == 401
        assert httpx2.get(server.link, follow_redirects=True).is_success
        assert server.api.get("photos", headers={"Host": "elsewhere.example"}).status_code == 403
        file = Decisions().path.with_name(f"token-{port}")
        assert (file.read_text(), file.stat().st_mode & 0o077) == (server.token, 0)


def test_the_users_own_token_is_neither_printed_nor_stored(album):
    with serving(album, "--features", "color", EXEMPLA_TOKEN="my-own-token") as server:
        assert (server.token, server.api.get("health").status_code) == ("", 401)
        assert server.api.get("health", headers={"Authorization": "Bearer my-own-token"}).is_success
        assert not list(Decisions().path.parent.glob("token*"))


def test_the_token_on_the_browsers_command_line_works_once():
    access = Access(is_needed=True)
    token = access.single_use_token()
    assert not access.is_token(token)
    assert [access.admits_link(each) for each in (token, token, "", access.token)] == [
        True,
        False,
        False,
        True,
    ]


def test_a_stalled_upload_is_cut_off():
    with (
        serving() as server,
        socket.create_connection(("127.0.0.1", server.api.base_url.port)) as line,
    ):
        line.settimeout(30)
        line.sendall(b"POST /api/summarize/npy HTTP/1.1\r\nHost: localhost\r\n")
        line.sendall(b"Content-Length: 5000\r\n\r\nonly this")
        assert line.recv(100).startswith(b"HTTP/1.1 408")


def test_large_json_is_parsed_by_rows_or_refused():
    rows = [[row % 2 * 100, row, *[0] * 998] for row in range(1500)]
    with served() as client:
        body = json.dumps({"k": 2, "vectors": rows, "already_shown": []}, indent=1)
        groups = client.post("/api/summarize/vectors", content=body).json()["groups"]
        assert sum(len(group["members"]) for group in groups) == 1500
        for path, body, status in (
            ("vectors", json.dumps({"vectors": [[0]] * 10_001}), 422),
            ("vectors", json.dumps({"vectors": [[0]], "already_shown": [0] * 10**6}), 422),
            ("vectors", '{"vectors": [[1], ["a"]]}', 422),
            ("ids", json.dumps({"ids": [[]] * 10**6}), 413),
        ):
            assert client.post(f"/api/summarize/{path}", content=body).status_code == status


def test_new_changed_and_removed_files_show_up(album, page, expect):
    with serving(album, "--features", "color") as server:
        page.goto(f"{server.ready().link}#k=30")
        names = page.locator(".caption .quiet")
        expect(names).to_have_count(18)
        before = names.all_inner_texts()
        (album / "new").mkdir()
        picture(50).save(album / "new/added.jpg")
        expect(names).to_have_text([*before, "added.jpg"])
        (album / before[0]).unlink()
        expect(names).to_have_text([*before[1:], "added.jpg"])
        first = page.locator("#view [data-id]").first
        old = first.get_attribute("data-id")
        picture(51).save(album / before[1])
        expect(first).not_to_have_attribute("data-id", old)


def test_the_overview_comes_before_all_is_read_and_waits_for_a_user_who_is_looking(
    page, expect, tmp_path, monkeypatch
):
    for seed in range(100):
        picture(seed, size=(64, 48)).save(tmp_path / f"{seed}.jpg")
    turns, refresh = threading.Semaphore(0), Library.refresh
    monkeypatch.setattr(Library, "refresh", lambda *given: turns.acquire() and refresh(*given))
    app = application(Service([str(tmp_path)], "color"), Access())
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=[[listener]], daemon=True)).start()
        page.goto(address := f"http://127.0.0.1:{listener.getsockname()[1]}/")
        heading, names = page.locator("#heading"), page.locator(".caption .quiet")
        expect(heading).to_have_text("24 photos")
        expect(page.locator("#reading")).to_have_text("24 photos read, 76 to go")
        assert httpx2.get(f"{address}api/overview").status_code == 409
        turns.release()
        expect(heading).to_have_text("72 photos")
        page.keyboard.press("ArrowRight")
        before = names.all_inner_texts()
        turns.release(9)
        expect(page.locator("#reading")).to_be_empty()
        assert names.all_inner_texts() == before
        page.get_by_role("button", name="Show the newer overview").click()
        expect(heading).to_have_text("100 photos")
        server.should_exit = True
        thread.join()


def test_the_overview_leads_to_any_photo_and_keeps_its_place(page, expect, tmp_path):
    for seed in range(450):
        name = f"<b onclick='x'>{seed}" if sys.platform == "linux" else seed
        picture(seed, "red" if seed < 400 else "blue", (64, 48)).save(tmp_path / f"{name}.png")
    with serving(tmp_path, "--features", "color") as server:
        page.goto(server.ready().link)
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
        until(lambda: page.locator("#stage img").last.evaluate("image => image.naturalWidth"))
        page.go_back()
        expect(page.locator("#viewer")).to_be_hidden()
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


def test_the_empty_and_failed_states_and_the_docs_load_offline(page, expect, tmp_path):
    asked, models = [], tmp_path / "models"
    page.on("request", lambda request: asked.append(request.url))
    with serving(EXEMPLA_MODEL_DIR=str(models), HF_HUB_OFFLINE="1") as server:
        page.goto(server.link)
        page.get_by_role("link", name="See the API").click()
        expect(page.get_by_text("/api/summarize/npy").first).to_be_visible()
        assert httpx2.post(
            f"{server.address}api/summarize/vectors", json={"vectors": [[1]]}, timeout=120
        ).is_success
    assert all(url.startswith((server.address, "data:")) for url in asked)
    assert not models.exists()
    with serving(tmp_path, "--features", "color") as server:
        page.goto(server.link)
        expect(page.get_by_text("Found no photos.")).to_be_visible()


@pytest.mark.skipif(not find_spec("schemathesis"), reason="Schemathesis is not installed")
def test_no_input_gives_a_server_error(album):
    with serving(album, "--features", "color") as server:
        server.ready()
        checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
        options = (
            "--checks",
            checks,
            "--max-examples",
            "10",
            "--seed",
            "0",
            "--header",
            f"Authorization: Bearer {server.token}",
            "--request-timeout",
            "120",
        )
        phases = "--phases", "coverage,fuzzing", "--suppress-health-check", "all"
        command = sys.executable, "-m", "schemathesis.cli", "run", f"{server.address}openapi.json"
        result = subprocess.run([*command, *options, *phases], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
