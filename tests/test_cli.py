import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import encoded, picture
from PIL import Image

from exempla._base.meter import Pace


def modules_after(code):
    script = f"import sys\ntry: {code}\nfinally: print(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stderr.split()
    )


def test_help_loads_no_numeric_library():
    assert not modules_after("from exempla.cli import app; app(['--help'])") & {
        "numpy",
        "numba",
        "PIL",
        "scipy",
    }


def test_the_estimators_load_no_image_library():
    assert not modules_after("from exempla import AffinityPropagation") & {"PIL", "onnxruntime"}


def test_a_summary_needs_no_main_guard_and_no_heavy_library(album):
    loaded = modules_after(
        f"import exempla; exempla.summarize({str(album)!r}, 3, features='color')"
    )
    assert not loaded & {"sklearn", "torch", "onnxruntime", "matplotlib"}


def test_it_lists_the_exemplars_and_writes_a_report(run, album):
    result = run("summarize", album, "-k", 3, "--features", "color")
    assert [line.split()[0] for line in result.stdout.splitlines()[:4]] == ["Photos", "8", "6", "4"]
    assert f"Report: {Path('exempla-report/index.html').absolute()}" in result.stdout


def test_json_has_the_fixed_keys_and_writes_nothing(run, album):
    document = run.json("summarize", os.path.relpath(album), "-k", 3)
    assert document["stats"] == {"photos": 18, "decoded": 18, "compared": 0, "undated": 0}
    assert document["skipped"] == []
    assert all(
        group["exemplar"] == group["members"][0] and Path(group["exemplar"]).parent == album
        for group in document["groups"]
    )
    assert os.listdir() == []
    assert run.json("summarize", album, "-k", 3) == document | {
        "stats": {"photos": 18, "decoded": 0, "compared": 0, "undated": 0}
    }


def test_a_list_may_have_crlf_a_bom_blank_lines_and_trailing_spaces(run, album):
    paths = sorted(map(str, album.iterdir()), reverse=True)
    np.save("vectors.npy", np.arange(18.0)[:, None] ** 3)
    listing = ("\ufeff" + " \r\n\r\n".join(paths) + "\r\n \r\n").encode()
    document = run.json(
        "summarize", "-", "-k", 1, "--embeddings", "vectors.npy", stdin=listing, features=()
    )
    assert document["groups"][0]["members"][-1] == paths[-1]
    assert document["stats"] == {"photos": 18, "decoded": 0, "compared": 0, "undated": 0}


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["."], 1, "Found no photos"),
        (["absent"], 1, "absent: no such file"),
        ([".", "-k", 0], 2, "-k"),
        ([".", "--method", "x"], 2, "--method"),
        ([".", "--contact-sheet", "a.pdf"], 2, ".jpg or .png"),
    ],
)
def test_exit_codes(run, arguments, code, message):
    result = run("summarize", *arguments, "--features", "color")
    assert (result.exit_code, result.stdout) == (code, "")
    assert message in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse many of these names")
@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from(
            [
                *(bytes([byte]) for byte in b" '\"#%[&\\\n\x1b\xff"),
                b"<script>",
                b"[bold]",
                "写真e\u0301".encode(),
            ]
        ),
        min_size=1,
    )
)
def test_any_name_survives_the_index_the_terminal_json_and_the_report(run, pieces):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, os.fsdecode(b"".join(pieces)[:200] + b".jpg"))
        path.write_bytes(encoded(picture(0)))
        assert run.json("summarize", folder)["groups"][0]["members"] == [str(path)]
        shown = run(
            "summarize",
            folder,
            "--features",
            "color",
            "--out",
            "out",
            "--contact-sheet",
            "sheet.png",
        )
        assert len(shown.stdout.splitlines()) == 6
        assert "\x1b" not in shown.stdout
        assert Path("out/index.html").read_text().count("<script") == 1


def test_evaluate_scores_the_methods_and_plots_them(run, album):
    vectors = np.float32([0, 1, 2, 3, 4, 5, 6, 7, 8, 50, 51, 52, 53, 54, 55, 56, 57, 58])[:, None]
    np.save("vectors.npy", vectors)
    document = run.json(
        "evaluate",
        "exemplars",
        album,
        "-k",
        2,
        "--embeddings",
        "vectors.npy",
        "--out",
        "out",
        features=(),
    )
    scores = {
        row["method"]: (row["sum_of_distances"], row["diversity"]) for row in document["methods"]
    }
    assert scores["fsap"] == scores["ap"] == (40, 50)
    assert scores["kcenters, best"] == (20 + 36, 54)
    assert scores["kcenters, worst"][0] == 36 + 36
    assert Image.open("out/exemplars.png").width > 1000


def test_the_demo_needs_no_photos(run, dinov2):
    pytest.importorskip("skimage")
    listed = run("demo").stdout.splitlines()[1:11]
    assert len({Path(line).name.rpartition("-")[0] for line in listed}) == 10


def test_time_left_follows_the_pace(monkeypatch):
    pace = Pace()
    monkeypatch.setattr("time.monotonic", iter([100, 130]).__next__)
    pace.starts("Reading photos")
    status = pace.status(1000, 4000)
    monkeypatch.undo()
    assert status == "1,000 of 4,000, 0:01:30 left"


def test_precompiling_covers_all_that_a_first_run_needs(trip, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(compiled := tmp_path / "compiled"))
    if done := os.environ.get("PRECOMPILED"):  # CI has run the same, and it takes long.
        shutil.copytree(done, compiled)
    subprocess.run([sys.executable, "-m", "exempla.tasks.precompile"], check=True)
    precompiled = set(compiled.rglob("*.nbc"))
    for command in ("summarize", "scenes"):
        subprocess.run([sys.executable, "-m", "exempla", command, trip], check=True)
    assert set(compiled.rglob("*.nbc")) == precompiled != set()


@pytest.mark.parametrize("form", ['"{}"\r\n', "'{}'\n", "{}\0", " {} \n"])
def test_a_list_of_paths_as_people_make_it(run, album, monkeypatch, form):
    monkeypatch.setenv("HOME", str(album.parent))
    listed = "".join(map(form.format, [album / "red-00.jpg", "~/album/red-01.jpg"]))
    document = run.json("index", "-", stdin=listed)
    assert (document["stats"]["photos"], document["skipped"]) == (2, [])


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_list_that_is_not_utf8_is_called_so(run, album, encoding):
    (album / "red-00.jpg").rename(album / "café.jpg")
    result = run("index", "-", stdin=f"{album}/café.jpg\r\n".encode(encoding))
    assert (result.exit_code, "not UTF-8" in result.stderr) == (2, True)


def test_no_threads_is_a_plain_error(run, album, monkeypatch):
    monkeypatch.setenv("EXEMPLA_THREADS", "0")
    result = run("summarize", album, "--features", "color")
    assert (result.exit_code, "EXEMPLA_THREADS must be" in result.stderr) == (2, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("option", ["--json", "--list"])
def test_a_full_output_is_a_plain_error(album, option):
    command = sys.executable, "-m", "exempla", "summarize", album, "--features", "color", option
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert done.stderr.endswith("Error: Cannot write the output: No space left on device.\n")
