import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pictures import encoded, sample, view
from PIL import Image, ImageDraw, ImageFilter, ImageOps

import exempla
from benchmarks.copies import cropped
from benchmarks.strangers import with_watermark
from exempla.quality.criteria import CRITERIA, reason_for


def focused(on_subject, left):
    mask, blurs = Image.new("L", (170, 200)), (1.7, 0) if on_subject else (0, 1.7)
    ImageDraw.Draw(mask).ellipse((2, 2, 168, 198), 255)
    frame = ImageOps.fit(sample("gravel"), (533, 400)).filter(ImageFilter.GaussianBlur(blurs[0]))
    subject = ImageOps.fit(sample("chelsea"), mask.size).filter(ImageFilter.GaussianBlur(blurs[1]))
    frame.paste(subject, (left, 110), mask)
    return frame


def lettered(photo):
    return with_watermark(photo, 1, 0).resize(photo.size)


# The better take, the worse one, and why.
RIVALS = {
    "subject": lambda: (focused(True, 180), focused(False, 180), "The sharpest"),
    "subject aside": lambda: (focused(True, 70), focused(False, 70), "The sharpest"),
    "lettering": lambda: (
        photo := ImageOps.contain(sample("coffee"), (640, 640)),
        lettered(photo),
        "The only unmarked one of 2 takes",
    ),
    "lettering on a busy part": lambda: (
        photo := sample("gravel"),
        lettered(photo),
        "The only unmarked one of 2 takes",
    ),
    "soft with lettering": lambda: (
        view("coffee", 0),
        lettered(view("coffee", 1, blur=1)),
        "The sharpest",
    ),
    "sideways": lambda: (
        view("astronaut", 0),
        view("astronaut", 1).rotate(90, expand=True),
        "The only upright one of 2 takes",
    ),
    "corner": lambda: (
        sample("astronaut").reduce(2),
        cropped(sample("astronaut"), 0, 0, 0.55, 0.55),
        "The most complete",
    ),
}


@pytest.mark.parametrize("case", RIVALS)
def test_the_better_take_leads_for_its_reason(dinov2, case):
    better, worse, reason = RIVALS[case]()
    files = [io.BytesIO(encoded(take, quality=90)) for take in (worse, better)]
    (group,) = exempla.group_scenes(files).groups
    assert (group.exemplar.index, group.reason[: len(reason)]) == (1, reason)


def test_a_sharp_take_on_its_side_beats_a_blurred_upright_one(dinov2):
    takes = view("astronaut", 0, blur=2.5), view("astronaut", 1).rotate(90, expand=True)
    assert [photo.index for photo in exempla.group_scenes(takes).exemplars] == [1]


@pytest.mark.parametrize("name", ["grass", "gravel"])
def test_texture_is_not_taken_for_noise(dinov2, name):
    takes = view(name, 0, blur=0.7), view(name, 1)
    assert [photo.index for photo in exempla.group_scenes(takes).exemplars] == [1]


def test_reasons_count_copies_and_truncated_takes_truly(dinov2):
    whole, other = encoded(view("coffee", 0), quality=90), encoded(view("coffee", 1), quality=90)
    small = encoded(Image.open(io.BytesIO(whole)).reduce(2))
    cut = encoded(view("coffee", 2), quality=90)
    cut = cut[: len(cut) * 9 // 10]

    def reason(*files):
        return exempla.group_scenes(map(io.BytesIO, files)).groups[0].reason

    assert reason(whole, small) == "The original, with 1 copy"
    assert reason(whole, whole, small) == "The original, with 2 copies"
    assert reason(whole, small, cut) == "The only intact one of 2 takes"
    assert "intact" not in reason(whole, other, cut).lower()


@given(
    st.integers(2, 5).flatmap(
        lambda n: arrays(float, (n, len(CRITERIA)), elements=st.floats(-1, 0))
    )
)
def test_a_reason_claims_only_what_is_true(scores):
    scores = scores[np.argsort(-scores.sum(axis=1))]
    reason = reason_for(scores).lower()
    assert reason.endswith(f" {len(scores)} takes")
    for criterion, column in zip(CRITERIA, scores.T, strict=True):
        if criterion.words in reason:
            assert column.min() < column[0] >= column.max() - 0.02
