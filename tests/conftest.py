import json
import os
import re
import shutil
import signal
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from object_store import bucket, object_store  # noqa: F401 - Fixtures.
from pictures import picture, view
from typer.testing import CliRunner

from exempla import ExemplaError
from exempla._base.progress import unwatched
from exempla.cli import app
from exempla.features import embedder_named
from exempla.features.dinov2 import model as dinov2_model
from exempla.features.siglip import Siglip
from exempla.features.siglip.model import is_installed

# No deadline, because a first call compiles.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_configure(config):
    # Two processes that compile one kernel for different types at once can mix up its cache.
    if worker := os.environ.get("PYTEST_XDIST_WORKER"):
        own = config.cache.mkdir(f"numba-{worker}")
        if compiled := os.environ.get("PRECOMPILED"):
            shutil.copytree(compiled, own, dirs_exist_ok=True)
        os.environ["NUMBA_CACHE_DIR"] = str(own)


@pytest.fixture(scope="session")
def shared_data():
    """Real photos, which may not be redistributed and so lie beside the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is absent")
    return folder


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """For each test its own index, decisions and working folder."""
    folder = tmp_path_factory.mktemp("cache") / "index"
    monkeypatch.setenv("EXEMPLA_CACHE_DIR", str(folder))
    monkeypatch.setenv("EXEMPLA_DATA_DIR", str(folder.with_name("data")))
    monkeypatch.chdir(tmp_path_factory.mktemp("work"))
    return folder


@pytest.fixture
def album(tmp_path):
    """Eight red photos, six green and four blue."""
    folder = tmp_path / "album"
    folder.mkdir()
    for seed, tint in enumerate(["red"] * 8 + ["green"] * 6 + ["blue"] * 4):
        picture(seed, tint).save(folder / f"{tint}-{seed:02}.jpg", quality=92)
    return folder


@pytest.fixture
def trip(tmp_path, dinov2):
    """Scenes of four, three and two takes, and two photos alone. Only each first take is sharp."""
    folder = tmp_path / "trip"
    for scene, takes in {
        "coffee": 4,
        "rocket": 3,
        "chelsea": 2,
        "astronaut": 1,
        "coins": 1,
    }.items():
        (folder / scene).mkdir(parents=True)
        for take in range(takes):
            view(scene, take, blur=1.5 * bool(take)).save(
                folder / scene / f"{scene}-{take}.jpg", quality=90
            )
    return folder


@pytest.fixture
def run():
    """The command, in this process. `run.json` gives its document, with no download."""

    def invoke(*arguments, stdin=None):
        return CliRunner().invoke(
            app, list(map(str, arguments)), input=stdin, catch_exceptions=False
        )

    def as_json(*arguments, stdin=None, features=("--features", "color")):
        result = invoke(*arguments, "--json", *features, stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    invoke.json = as_json
    return invoke


def prepared(model):
    """A real model. Its download may fail outside CI."""
    try:
        model.prepare(unwatched)
    except ExemplaError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return model


@pytest.fixture(scope="session")
def dinov2():
    """Many tests embed the same pictures, so the model's output for each input is kept."""
    model, session_of = prepared(embedder_named("dinov2")), dinov2_model.built_session

    @lru_cache(maxsize=500)
    def output(shape, content):
        patches = np.frombuffer(content, np.uint8).reshape(shape)
        return session_of(path).run(None, {"patches": patches})

    def run(_, inputs):
        return output(inputs["patches"].shape, inputs["patches"].tobytes())

    def remembering(asked):
        return SimpleNamespace(run=run) if asked == path else session_of(asked)

    path = dinov2_model._model_path()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dinov2_model, "built_session", remembering)
        yield model


@pytest.fixture(scope="session")
def siglip(dinov2):
    if not (is_installed() or os.environ.get("CI")):
        pytest.skip("the model for words is 1.5 GB. Set CI=1 to download it")
    return prepared(Siglip())


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the path")
    with playwright.sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield driver.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)  # A first run compiles.
    return expect


@pytest.fixture
def page(browser):
    """A page that fails its test on any console error."""
    page, errors = browser.new_page(), []
    page.set_default_timeout(20_000)

    def note(message):
        # A server says 409 for as long as it is reading, and 422 to words that match nothing. It
        # stops before its page is closed.
        if message.type == "error" and not re.search(
            "409|422|ERR_(CONNECTION|EMPTY|SOCKET)", message.text
        ):
            errors.append(message.text)

    page.on("console", note)
    page.on("pageerror", errors.append)
    yield page
    page.close()
    assert not errors


@pytest.fixture(autouse=True, scope="session")
def interruptible():
    """A shell's background job ignores Ctrl-C, and so would the processes that it starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
