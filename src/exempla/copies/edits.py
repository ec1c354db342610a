"""Whether one picture is another that was cropped, flipped, turned, squashed, greyed or toned.

An edit is judged on thumbnails. It is never offered for deletion, so no proof in full is needed.
"""

import io
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from exempla._base.arrays import Floats, Pixels
from exempla.copies.changes import change_between
from exempla.features.keypoints import Keypoints, keypoints_of, mirrored
from exempla.features.thumbnail import Thumbnail
from exempla.matching import PairMeasure
from exempla.matching.alignment import ROTATION_MAPS, laid_over, to_frame, to_pixels
from exempla.matching.geometry import consistent, keypoint_matches, points_of

_SIDE = 24  # Of the miniatures by which whole frames are tried.
_FEWEST_MATCHES = 10
_SLACK = 0.012  # Of a frame: how far an edit's edges may seem to tilt or to stick out.
_MOST_CHANGE = 2  # Times a copy's, as both thumbnails were compressed and one was warped.
_LEAST_TONING = 3  # Levels.
_GREY = 1.5  # Levels between the channels.
_CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])
_FLIP = np.array([[-1, 0, 1], [0, 1, 0], [0, 0, 1]])
_WHOLE_FRAMES = [*ROTATION_MAPS, *(ROTATION_MAPS @ _FLIP)]


class Version(NamedTuple):
    image: Image.Image
    keypoints: Any


def _version_of(thumbnail: bytes, keypoints: bytes) -> Version:
    return Version(Image.open(io.BytesIO(thumbnail)).convert("RGB"), keypoints_of(keypoints))


def _sources_among(first: Version, second: Version) -> tuple[bool, bool]:
    """Whether each could have been edited into the other."""
    for mapping in _maps(first, second):
        misfits = np.array(
            [
                _misfit(first.image, second.image, np.linalg.inv(mapping)),
                _misfit(second.image, first.image, mapping),
            ]
        )
        if np.isfinite(misfits.min()):
            # What brightening has clipped cannot be had back, so one way fits clearly better.
            forwards, backwards = (misfits <= 1.3 * misfits.min()).tolist()
            return forwards, backwards
    return False, False


def _maps(first: Version, second: Version) -> Iterator[Floats]:
    """The likely maps from the first frame to the second: the whole frame, and then a part."""
    import cv2

    ours, theirs = (
        np.asarray(each.image.convert("L").resize((_SIDE, _SIDE)), np.float32)
        for each in (first, second)
    )
    ours, theirs = ours - ours.mean(), theirs - theirs.mean()
    fits = [np.nansum(ours * laid_over(theirs, ours.shape, whole)) for whole in _WHOLE_FRAMES]
    if max(fits) > 0.8 * np.linalg.norm(ours) * np.linalg.norm(theirs):
        yield _WHOLE_FRAMES[np.argmax(fits)]
    flipped = mirrored(first.keypoints, first.image.width)
    for keypoints, flip in ((first.keypoints, np.eye(3)), (flipped, _FLIP)):
        matches = consistent(keypoint_matches(keypoints, second.keypoints))
        if len(matches.sizes) < _FEWEST_MATCHES:
            continue
        starts, ends = points_of(matches.starts), points_of(matches.ends)
        fitted, inliers = cv2.estimateAffine2D(starts, ends, ransacReprojThreshold=1.5)
        if fitted is not None and inliers.sum() >= _FEWEST_MATCHES and np.linalg.det(fitted[:, :2]):
            between_pixels = np.vstack([fitted, [0, 0, 1]])
            yield to_frame(second.image.size) @ between_pixels @ to_pixels(first.image.size) @ flip


def _misfit(source: Image.Image, edit: Image.Image, mapping: Floats) -> float:
    """How far `edit` is from the best edit of `source`, as a share of its contrast, or infinity.

    `mapping` is from the edit's frame to the source's.
    """
    corners, axes = (mapping @ _CORNERS)[:2], np.sort(np.abs(mapping[:2, :2]), axis=1)
    if np.abs(corners - 0.5).max() > 0.5 + _SLACK or axes[:, 0].max() > _SLACK:
        return np.inf
    # At half the size of the coarser one, where the warp has left no trace.
    pixels = min(edit.width * edit.height, source.width * source.height * axes[:, 1].prod())
    scale = np.sqrt(pixels / (edit.width * edit.height)) / 2
    size = max(round(edit.width * scale), 8), max(round(edit.height * scale), 8)
    laid = laid_over(np.asarray(source), (edit.height, edit.width), mapping, beyond=None)
    ours, theirs = (
        np.asarray(image.resize(size))[2:-2, 2:-2] for image in (Image.fromarray(laid), edit)
    )
    toned = _toned(ours, theirs)
    is_reshaped = abs(np.log(source.width * edit.height / (source.height * edit.width))) > _SLACK
    is_reframed = is_reshaped or np.abs(mapping - np.eye(3)).max() > _SLACK
    # With no edit to see, these are two pictures that differ too finely for thumbnails to show.
    if not is_reframed and np.abs(toned - ours.astype(float)).mean() < _LEAST_TONING:
        return np.inf
    change = change_between(Image.fromarray(toned), Image.fromarray(theirs), resampled=True)
    misfit = (toned - theirs.astype(float)).std() / (theirs.std() + 1)
    return float(misfit) if change <= _MOST_CHANGE else np.inf


def _toned(source: Pixels, target: Pixels) -> Pixels:
    """`source` through the curve for each channel that brings it nearest to `target`."""
    colours, wanted = source.reshape(-1, 3), target.reshape(-1, 3)
    if np.ptp(wanted, axis=1).mean() < _GREY < np.ptp(colours, axis=1).mean():
        mix = np.linalg.lstsq(colours.astype(float), wanted[:, 1].astype(float))[0]
        grey = (colours @ mix).round().clip(0, 255).astype(np.uint8)
        colours = np.stack([grey] * 3, axis=1)
    channels = []
    for ours, theirs in zip(colours.T, wanted.T, strict=True):
        counts = np.bincount(ours // 8)
        knots = [np.bincount(ours // 8, levels)[counts > 0] for levels in (ours, theirs)]
        channels.append(np.interp(ours, *(knots / counts[counts > 0])))
    return np.stack(channels, axis=1).round().astype(np.uint8).reshape(source.shape)


# For a pair: 1 or 0 for whether the first was edited into the second, and the same for the reverse.
EDITS = PairMeasure("edits-1", [Thumbnail(), Keypoints()], _version_of, _sources_among, width=2)
