"""Whether one file is a copy of another: whether nothing would be lost without it."""

import math
from typing import Any

import numpy as np

from exempla.arrays import Mask
from exempla.copies.changes import change_between
from exempla.copies.quantisation import Kin, kin_to
from exempla.features import provenance, quality
from exempla.photos.encoding import Extra
from exempla.photos.picture import Picture
from exempla.quality import measures

_NEVER_COMPARED = Extra.FRAMES | Extra.ATTACHMENTS | Extra.SENSOR_DATA
_CLEARLY = 0.05  # A difference of logarithms.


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
    if change_between(first.image, second.image) > 1:
        return False, False
    one, two = (_record(provenance.Provenance(), provenance.RECORD, p) for p in (first, second))
    can_lead = bool(can_replace(one, two)[0]), bool(can_replace(two, one)[0])
    growth = _sign(math.prod(first.size) - math.prod(second.size))
    lead = _lead_by_quantisation(first, second, growth)
    if not lead and (only := can_lead[0] - can_lead[1]) * growth >= 0:
        lead = only
    if not lead and growth:
        small, large = (second, first) if growth > 0 else (first, second)
        lead = -growth if _is_enlarged(small, large) else growth
    lead = lead or _lead_at_one_size(first, second)
    return can_lead[0] and lead >= 0, can_lead[1] and lead <= 0


def _lead_by_quantisation(first: Picture, second: Picture, growth: int) -> int:
    """1 if the second was made from the first, -1 for the reverse, and 0 if it does not show."""
    to_first = kin_to(first, second) if growth <= 0 else Kin.UNKNOWN
    to_second = kin_to(second, first) if growth >= 0 else Kin.UNKNOWN
    fit = {Kin.SOURCE, Kin.DESCENDANT}
    if to_first in fit and to_second in fit:
        # Each can be had from the other, so the finer steps hold nothing more.
        return _sign(sum(first.encoding.steps) - sum(second.encoding.steps))
    leads = {Kin.SOURCE: -1, Kin.DESCENDANT: 1}
    return leads.get(to_first, 0) - leads.get(to_second, 0)


def _is_enlarged(small: Picture, large: Picture) -> bool:
    """Resampling weakens the finest detail, and makes little beyond it.

    A copy that was shrunk and then sharpened has more of the finest, and its original has it beyond.
    """
    spectra = np.stack([quality.spectrum_of(np.asarray(each.grey)) for each in (small, large)])
    edge = math.sqrt(math.prod(small.size)) / 2
    ours, theirs = measures.detail(spectra, edge * 0.7, edge * 0.98).sum(axis=1)
    beyond = measures.detail(spectra, edge * 1.02, edge * 1.43).sum(axis=1)[1]
    if ours < 3 * measures.NOISE:  # Its finest detail is then only its compression's.
        return False
    return bool(theirs <= ours and not (2 * theirs > ours and beyond > 0.62 * theirs))


def _lead_at_one_size(first: Picture, second: Picture) -> int:
    """By the first of these signs that tells them apart."""
    both = first, second
    qualities = np.concatenate([_record(quality.Quality(), quality.RECORD, p) for p in both])
    are_jpeg = [bool(each.encoding.steps) for each in both]
    signs = (
        -measures.noisiness(qualities),
        np.log1p([each.encoding.tags for each in both]),
        # Had the JPEG been made from the other file, its quantisation would have shown that.
        [are_jpeg[at] and kin_to(both[at], both[1 - at]) is Kin.OTHER for at in (0, 1)],
        np.log(qualities["bits"].astype(float)),
    )
    gaps = (float(ours) - float(theirs) for ours, theirs in signs)
    return next((_sign(gap) for gap in gaps if abs(gap) > _CLEARLY), 0)


def _record(extractor: Any, dtype: Any, picture: Picture) -> Any:
    return np.frombuffer(extractor.extract(picture), dtype)


def _sign(value: float) -> int:
    return int(np.sign(value))
