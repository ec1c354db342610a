"""The manual's examples run, its links lead somewhere, and its page of commands is current."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from pictures import tags, view
from processes import serving

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def home(trip, monkeypatch):
    """With `Pictures` in it. The model stays where it is."""
    from exempla._base.folders import model_folder

    monkeypatch.setenv("EXEMPLA_MODEL_DIR", str(model_folder()))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(trip.parent))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    pictures = trip.rename(trip.with_name("Pictures"))
    view("coffee", 9).save(pictures / "beach.jpg", exif=tags("2026:07:14 12:00:00"))
    return pictures


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples(page, home):
    exec("\n".join(blocks(page, "python")), {})


@pytest.mark.skipif(
    not (shutil.which("bash") and shutil.which("curl")), reason="needs bash and curl"
)
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name
)
def test_shell_examples(page, home):
    scripts, usual = blocks(page, "sh"), "http://127.0.0.1:8765/"
    with ExitStack() as stack:
        for at, script in enumerate(scripts):
            if usual in script:
                has_photos = "$TOKEN" in script
                server = stack.enter_context(serving(*[home] * has_photos))
                if has_photos:
                    server.ready()
                scripts[at] = script.replace(usual, server.address).replace("$TOKEN", server.token)
        script = "\n".join(scripts)
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
            ]


def test_the_page_of_commands_is_current():
    writer = runpy.run_path(str(ROOT / "docs" / "write_commands.py"))
    assert writer["PAGE"].read_text("utf-8") == writer["page"](), "Run docs/write_commands.py"
