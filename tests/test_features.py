import os
import subprocess
import sys

import numpy as np
import pytest
from models import mean_colour_model
from pictures import picture
from PIL import Image
from scipy import stats

import exempla
from exempla.features import embedder_named
from exempla.features.dinov2.model import REPOSITORY, REVISION
from exempla.features.transformer import quantised
from exempla.photos.picture import picture_of


def vector(extractor, image):
    return np.frombuffer(extractor.extract(picture_of(image, extractor.pixels)), "<f4")


def test_colour_moments_match_scipy():
    image = picture(3)
    channels = np.asarray(image.convert("HSV")).reshape(-1, 3) / 255
    expected = [channels.mean(axis=0), channels.std(axis=0), np.cbrt(stats.moment(channels, 3))]
    np.testing.assert_allclose(
        vector(embedder_named("color"), image), np.ravel(expected), atol=1e-6
    )


def test_dinov2_matches_the_transformers_reference(dinov2):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    reference = transformers.AutoModel.from_pretrained(REPOSITORY, revision=REVISION).eval()
    images = [
        picture(seed, size=size) for seed, size in enumerate([(224, 168), (168, 224), (336, 112)])
    ]
    expected = []
    for image in images:
        pixels = (np.asarray(image) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        with torch.inference_mode():
            token = reference(torch.tensor(pixels).float().permute(2, 0, 1)[None]).pooler_output[0]
        expected.append(token.numpy() / token.norm().item())
    cosines = np.array([vector(dinov2, image) for image in images]) @ np.transpose(expected)
    assert cosines.diagonal().min() > 0.98
    assert cosines[~np.eye(3, dtype=bool)].max() < 0.95


@pytest.mark.parametrize("size", [(1, 1), (20_000, 6), (2, 3000)])
def test_dinov2_takes_any_shape(dinov2, size):
    assert np.linalg.norm(vector(dinov2, Image.new("RGB", size, "teal"))) == pytest.approx(1)


def test_adjacent_weights_cannot_saturate_sixteen_bits():
    weights = np.random.default_rng(0).normal(size=(500, 64)).astype(np.float32)
    steps, scales = quantised(weights)
    assert np.abs(steps[:, ::2].astype(int) + steps[:, 1::2]).max() * 255 < 2**15
    assert np.abs(steps * scales[:, None] - weights).max() <= scales.max() / 2 + 1e-6


def test_a_failed_download_says_why_and_names_the_other_features(album, tmp_path):
    offline = {
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "EXEMPLA_MODEL_DIR": str(tmp_path / "models"),
    }
    result = subprocess.run(
        [sys.executable, "-m", "exempla", "summarize", album, "--json"],
        env=os.environ | offline,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert f"Cannot download {REPOSITORY}" in result.stderr
    assert "--features color" in result.stderr


def test_onnx_runtime_starts_with_its_telemetry_off(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    script = """if True:
        import os, sys
        def watch(event, arguments):
            if event == "import" and arguments[0] == "onnxruntime":
                print(os.environ.get("ORT_DISABLE_TELEMETRY"))
        sys.addaudithook(watch)
        from exempla.features import embedder_named
        embedder_named(sys.argv[1])
    """
    model = mean_colour_model(tmp_path / "own.onnx", [1, 3, 8, 8], [2, 3])
    assert subprocess.check_output([sys.executable, "-c", script, model], text=True).split() == [
        "1"
    ]


@pytest.mark.parametrize(
    ("shape", "axes"), [(["n", 3, "h", "w"], [2, 3]), ([2, 32, 48, 3], [1, 2])]
)
def test_an_own_model_gets_normalised_pixels_in_its_layout(tmp_path, shape, axes):
    model = embedder_named(mean_colour_model(tmp_path / "own.onnx", shape, axes))
    expected = (np.array([1, 0, 0.2]) - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    found = vector(model, Image.new("RGB", (90, 60), (255, 0, 51)))
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-3)


def test_an_edited_model_gets_no_stale_vectors(album, tmp_path):
    decoded = []
    for side in (8, 8, 16):
        model = mean_colour_model(tmp_path / "own.onnx", [1, 3, side, side], [2, 3])
        summary = exempla.summarize(album, 3, features=model)
        assert list(map(len, summary.groups)) == [8, 6, 4]
        decoded.append(summary.stats.decoded)
    assert decoded == [18, 0, 18]


def test_an_unfit_model_is_refused_with_the_cause(tmp_path):
    (tmp_path / "junk.onnx").write_bytes(b"junk")
    with pytest.raises(exempla.ExemplaError, match=r"Cannot use .*junk\.onnx"):
        embedder_named(tmp_path / "junk.onnx")
    with pytest.raises(exempla.ExemplaError, match="one batch of RGB images"):
        embedder_named(mean_colour_model(tmp_path / "flat.onnx", [1, 5], [1]))
