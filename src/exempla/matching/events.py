"""Split photos into events, by gaps in time and in distance."""

from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices, indices_where
from exempla.cluster.graph import components
from exempla.photos.capture import DateSource
from exempla.photos.gazetteer import kilometres_between

# Periods hold days, and days hold events. Each is numbered in the order of time, or -1 for none.
RECORD = np.dtype([("period", "<i4"), ("day", "<i4"), ("event", "<i4"), ("is_guess", "?")])
NO_EVENT = np.array((-1, -1, -1, False), RECORD)

_PAUSE = np.timedelta64(90, "m")  # Over an hour, by which two cameras' clocks often differ.
_DAYS_BETWEEN_PERIODS = 3
_KILOMETRES = 2
_MOST_IN_A_SECOND = 30  # More come from a clock that is stuck.
_STEPS = (1, 2, 3, 4, 5, 7, 11, 23, 47, 97, 199, 401)


def has_sound_date(captures: Any) -> Mask:
    """For each `TimeAndPlace` record, whether its time is known and its clock was running."""
    taken = captures["taken"]
    _, second_of, counts = np.unique(taken, return_inverse=True, return_counts=True)
    # A file's name may give only the day.
    has_time = (taken > taken.astype("M8[D]")) | (captures["source"] == DateSource.EXIF)
    return np.asarray(~np.isnat(taken) & has_time & (counts[second_of] <= _MOST_IN_A_SECOND))


def find_events(captures: Any) -> Any:
    """A `RECORD` for each of these `TimeAndPlace` records.

    A pause ends a session, which belongs to the day on which it began. Each stop of a session is an
    event. A photo with no place goes to the stop that is nearest in time, which `is_guess` if the
    session has several, as it may come from a camera with another clock.
    """
    found = np.full(len(captures), NO_EVENT)
    if not len(dated := indices_where(has_sound_date(captures))):
        return found
    dated = dated[np.argsort(captures["taken"][dated], kind="stable")]
    taken = captures["taken"][dated]
    is_start = np.concatenate([[True], np.diff(taken) > _PAUSE])
    sessions = is_start.cumsum() - 1
    days = taken[is_start].astype("M8[D]").astype(int)[sessions]
    places = captures["place"][dated]
    events = _stops(sessions, taken.astype(np.int64), places)
    firsts = np.unique(events, return_index=True)[1]
    has_several = np.bincount(sessions[firsts])[sessions] > 1
    found["period"][dated] = (np.diff(days, prepend=days[0]) >= _DAYS_BETWEEN_PERIODS).cumsum()
    found["day"][dated] = np.unique(days, return_inverse=True)[1]
    found["event"][dated] = events
    found["is_guess"][dated] = has_several & np.isnan(places[:, 0])
    return found


def _stops(sessions: Ints, seconds: Ints, places: Floats) -> Ints:
    """A number for each photo's stop, in the order of their first photos. All go by time."""
    placed, unplaced = (indices_where(np.isnan(places[:, 0]) == each) for each in (False, True))
    links = []
    # Not only to the next photo, which may be another camera's, from an hour before or after.
    for step in _STEPS:
        pairs = np.stack([placed[:-step], placed[step:]], axis=1)
        links.append(pairs[kilometres_between(*places[pairs.T]) < _KILOMETRES])
    if len(placed):
        after = np.searchsorted(placed, unplaced)
        around = placed.take(np.stack([after - 1, after], axis=1), mode="clip")
        gaps = np.abs(seconds[around] - seconds[unplaced, None])
        gaps = np.where(sessions[around] == sessions[unplaced, None], gaps, np.inf)
        nearest = around[all_indices(len(around)), gaps.argmin(axis=1)]
        links.append(np.stack([unplaced, nearest], axis=1))
    nowhere = unplaced[~np.isin(sessions[unplaced], sessions[placed])]
    pairs = np.concatenate([*links, np.stack([nowhere[:-1], nowhere[1:]], axis=1)])
    stops = components(len(sessions), pairs[np.equal(*sessions[pairs.T])])
    _, firsts, stop_of = np.unique(stops, return_index=True, return_inverse=True)
    return np.asarray(np.unique(firsts[stop_of], return_inverse=True)[1])
