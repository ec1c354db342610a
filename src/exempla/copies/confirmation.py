"""Whether one file is a copy of another: whether nothing would be lost without it."""

import math
from typing import Any

import numpy as np
from PIL import ImageChops

from exempla._base.arrays import Mask
from exempla.copies.changes import change_between, resized_like
from exempla.copies.quantisation import Kin, kin_to
from exempla.features import provenance, quality
from exempla.photos.encoding import Extra
from exempla.photos.picture import Picture
from exempla.quality import measures

_NEVER_COMPARED = Extra.FRAMES | Extra.ATTACHMENTS | Extra.SENSOR_DATA
_CLEARLY = 0.05  # Of a file's length.
_ROWS, _RUN = 200, 16  # That are searched for noise, and the pixels that are judged together.
_LEAST_NOISE = 2  # Levels.
_FINELY_SAVED = 10  # Levels by which a pixel changes at most, with steps too fine to tell by.


def are_other_exposures(first: Any, second: Any) -> Mask:
    """By their provenance records. Many programs drop the parts of a second when they save."""
    times = first["exposed"], second["exposed"]
    seconds = [time.astype("M8[s]") for time in times]
    are_exact = (times[0] != seconds[0]) & (times[1] != seconds[1])
    differ = np.where(are_exact, times[0] != times[1], seconds[0] != seconds[1])
    return np.asarray(differ & ~np.isnat(times[0]) & ~np.isnat(times[1]))


def can_replace(original: Any, copy: Any) -> Mask:
    """Whether, by their provenance records, `copy` holds nothing that `original` lacks."""
    return np.asarray(
        ~are_other_exposures(original, copy)
        & (copy["extras"] & (~original["extras"] | int(_NEVER_COMPARED)) == 0)
        # A still is not a copy of the animation that it opens.
        & (original["extras"] & int(Extra.FRAMES) == 0)
        & (np.isnat(copy["exposed"]) | ~np.isnat(original["exposed"]))
        & (copy["has_place"] <= original["has_place"])
    )


def originals_among(first: Picture, second: Picture) -> tuple[bool, bool]:
    """Whether each is an original of the other. Both are, if nothing tells them apart.

    The smaller one is decoded in full.
    """
    if math.prod(first.size) > math.prod(second.size):
        return originals_among(second, first)[::-1]
    if change_between(first.image, second.image) > 1:
        return False, False
    one, two = (
        np.frombuffer(provenance.Provenance().extract(each), provenance.RECORD)
        for each in (first, second)
    )
    can_lead = bool(can_replace(one, two)[0]), bool(can_replace(two, one)[0])
    lead = (_lead_at_one_size if first.size == second.size else _lead_of_smaller)(
        first, second, can_lead[0] - can_lead[1]
    )
    if lead is None:
        return False, False
    return can_lead[0] and lead >= 0, can_lead[1] and lead <= 0


def _lead_of_smaller(small: Picture, large: Picture, by_tags: int) -> int | None:
    """1 if `large` is a mere enlargement, -1 if it is the original, and None in doubt.

    A mistake would cost the larger file, so an enlargement takes two signs.
    """
    if (kin := kin_to(small, large)) is Kin.SOURCE:
        return -1
    seems_so = by_tags >= 0 and _seems_enlarged(small, large)
    signs = (kin is Kin.DESCENDANT) + seems_so + (by_tags > 0)
    if signs > 1 or (signs and _is_made_from(small, large)):
        return 1
    return None if seems_so else -1


def _is_made_from(small: Picture, large: Picture) -> bool:
    """Whether enlarging `small` gives `large` again, as nearly as it was saved."""
    if (kin := kin_to(large, small)) is not Kin.UNKNOWN:
        return kin is not Kin.OTHER
    gaps = ImageChops.difference(resized_like(small.grey, large.grey), large.grey)
    return bool(np.asarray(gaps).max() <= _FINELY_SAVED)


def _lead_at_one_size(first: Picture, second: Picture, by_tags: int) -> int | None:
    """1 if the first is the original, -1 if the second is, 0 if either, and None in doubt."""
    to_first, to_second = kin_to(first, second), kin_to(second, first)
    steps = first.encoding.steps, second.encoding.steps
    by_noise = -_added_noise(first, second)
    if to_first is to_second is Kin.OTHER:
        # Neither was saved from the other. With the same steps, they may be two exposures.
        return None if steps[0] == steps[1] else by_tags or by_noise or None
    leads = {Kin.SOURCE: -1, Kin.DESCENDANT: 1}
    are_mutual = to_first in leads and to_second in leads
    signs = (
        # If each can be had from the other, the finer steps hold nothing more.
        sum(steps[0]) - sum(steps[1])
        if are_mutual
        else leads.get(to_first, 0) - leads.get(to_second, 0),
        by_tags,
        by_noise,
        # Had a JPEG been made from the other file, its quantisation would have shown that.
        (to_first is Kin.OTHER) - (to_second is Kin.OTHER),
        first.encoding.tags - second.encoding.tags,
        int(math.log((first.file_length + 1) / (second.file_length + 1)) / _CLEARLY),
    )
    return next((int(np.sign(sign)) for sign in signs if sign), 0)


def _added_noise(first: Picture, second: Picture) -> int:
    """1 if the first is the second with noise, -1 for the reverse, or else 0.

    Noise differs as much in plain parts as in busy ones, and compression mostly in busy ones.
    """
    step = max(1, first.grey.height // _ROWS)
    ours, theirs = (np.asarray(each.grey)[::step].astype(np.float32) for each in (first, second))
    if ours.shape != theirs.shape or ours.shape[1] <= _RUN:
        return 0
    slopes = np.diff([ours, theirs])[..., : (ours.shape[1] - 1) // _RUN * _RUN].reshape(2, -1, _RUN)
    detail, gaps = np.abs(slopes).mean(axis=2), np.abs(slopes[0] - slopes[1]).mean(axis=1)
    order = np.argsort(detail.min(axis=0))
    plain, busy = order[: 1 + len(order) // 3], order[-1 - len(order) // 3 :]
    if gaps[plain].mean() < max(0.7 * gaps[busy].mean(), _LEAST_NOISE):
        return 0
    return int(np.sign(detail[0, plain].mean() - detail[1, plain].mean()))


def _seems_enlarged(small: Picture, large: Picture) -> bool:
    """Resampling weakens the finest detail, and makes little beyond it.

    A shrunken copy that was sharpened has more of the finest, and its original has more beyond.
    """
    spectra = np.stack([quality.spectrum_of(np.asarray(each.grey)) for each in (small, large)])
    edge = math.sqrt(math.prod(small.size)) / 2
    ours, theirs = measures.detail(spectra, edge * 0.7, edge * 0.98).sum(axis=1)
    beyond = measures.detail(spectra, edge * 1.02, edge * 1.43).sum(axis=1)[1]
    if ours < 3 * measures.NOISE:  # Its finest detail is then only its compression's.
        return False
    return bool(theirs <= ours and not (2 * theirs > ours and beyond > 0.62 * theirs))
