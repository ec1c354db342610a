"""Group photos under their picks."""

from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, indices_where
from exempla.tasks.summarizing.candidates import Candidates

PREVIEWS = 4
# Group after group. A preview's turn counts from 1, and other members have 0.
MEMBER = np.dtype([("photo", "i4"), ("pick", "i4"), ("distance", "f4"), ("preview_turn", "u1")])
_AS_NEAR, _OTHER_EVENT = 1.1, 1.25  # Times the distance to the nearest pick.
_OPTIONS, _VOTERS, _ROUNDS = 6, 5, 3
_MOST_VOTING = 3000  # Finding neighbours takes time that grows with the square of this.
_SAMPLED = 100  # Of a group's members, among which its previews are found.


class Members(NamedTuple):
    """One group of a summary."""

    photos: Ints  # (n_members,): the exemplar, and then the nearest to it.
    distances: Floats  # (n_members,)
    previews: Ints  # A few photos that show what the exemplar does not.


def member_records(candidates: Candidates, photos: Ints, picks: Ints) -> Any:
    """A `MEMBER` for each photo.

    Copies stay with their picture, and takes with their burst unless it has several picks.
    """
    shot_of, original_of = candidates.shot_of, candidates.original_of
    picks_in = np.bincount(shot_of[picks], minlength=len(shot_of))
    unit_of = np.where(picks_in[shot_of] > 1, original_of, shot_of)
    units, places = np.unique(unit_of[photos], return_inverse=True)
    # A screenshot that was kept stands for no photo.
    hosts = np.sort(picks[~candidates.roll.is_clutter[picks]])
    owners = _owners(candidates, units, hosts if len(hosts) else np.sort(picks))
    owners[np.searchsorted(units, unit_of[picks])] = picks
    members = np.zeros(len(photos), MEMBER)
    members["photo"], members["pick"] = photos, (owners := owners[places])
    members["distance"] = distances = candidates.space.pairs(photos, owners)
    members = members[np.lexsort((distances, owners != photos, owners))]
    for group in _split(members):
        rows = _previews(candidates, group["photo"].copy())
        group["preview_turn"][rows] = 1 + np.arange(len(rows))
    return members


def groups_in(records: Any) -> list[Members]:
    def members(group: Any) -> Members:
        shown = group[group["preview_turn"] > 0]
        previews = shown["photo"][np.argsort(shown["preview_turn"])]
        return Members(group["photo"].copy(), group["distance"].copy(), previews)

    return list(map(members, _split(records)))


def _split(records: Any) -> list[Any]:
    return np.split(records, 1 + np.flatnonzero(np.diff(records["pick"])))


def _owners(candidates: Candidates, units: Ints, picks: Ints) -> Ints:
    """The nearest pick of each unit's own event, unless one of another is clearly nearer."""
    options, distances = candidates.space.nearest(units, picks, min(_OPTIONS, len(picks)))
    nearest = options[:, 0].copy()
    if candidates.judge and _VOTERS < len(units) <= _MOST_VOTING:
        nearest = _voted(candidates, units, options, distances)
    events = candidates.roll.timeline["event"]
    is_away = events[nearest] != (own_events := events[units])
    for event in np.intersect1d(events[picks], own_events[is_away & (own_events >= 0)]):
        rows = np.flatnonzero(is_away & (own_events == event))
        at_home, farther = candidates.space.nearest(units[rows], picks[events[picks] == event], 1)
        is_near = farther[:, 0] <= _OTHER_EVENT * distances[rows, 0]
        nearest[rows[is_near]] = at_home[is_near, 0]
    return np.asarray(nearest)


def _voted(candidates: Candidates, units: Ints, options: Ints, distances: Floats) -> Ints:
    """A unit that is about as near to several picks goes where its nearest neighbours go.

    `options` and `distances` are (n_units, n_options): the nearest picks, the nearest first.
    """
    owners, is_close = options[:, 0].copy(), distances <= _AS_NEAR * distances[:, :1]
    torn = indices_where((is_close.sum(axis=1) > 1) & (distances[:, 0] > 0))
    voters, apart = (
        each[:, 1:] for each in candidates.space.nearest(units[torn], units, _VOTERS + 1)
    )
    # In multiples of the nearest pick's weight, and falling steeply with distance.
    unit, voters = distances[torn, :1].astype(float), np.searchsorted(units, voters)
    weights, own = (unit / apart.clip(unit / 100)) ** 4, (unit / distances[torn]) ** 4
    for _ in range(_ROUNDS):
        agree = owners[voters][:, None, :] == options[torn, :, None]
        votes = (own + (agree * weights[:, None, :]).sum(axis=2)) * is_close[torn]
        owners[torn] = options[torn, votes.argmax(axis=1)]
    return owners


def _previews(candidates: Candidates, photos: Ints) -> list[int]:
    """Positions in `photos`. Each in turn brings the members nearest to a picture that is shown."""
    originals = candidates.original_of[photos]
    rows = np.unique(originals, return_index=True)[1]  # One of each picture.
    rows = rows[originals[rows] != originals[0]]
    if len(rows) <= PREVIEWS:
        return sorted(rows.tolist())
    # The best shots of bursts come first, and are otherwise as good as at random.
    shots = candidates.shot_of[photos[rows]]
    is_best = shots == originals[rows]
    rows = rows[np.argsort(~is_best, kind="stable")[: np.clip(is_best.sum(), PREVIEWS, _SAMPLED)]]
    distances = candidates.space.block(photos[rows], photos[np.append(rows, 0)])
    nearest, chosen = distances[:, -1:], list[int]()
    for _ in range(PREVIEWS):
        sums = np.minimum(distances[:, :-1], nearest).sum(axis=0)
        sums[chosen] = np.inf
        chosen.append(int(sums.argmin()))
        nearest = np.minimum(nearest, distances[:, chosen[-1:]])
    return list(rows[chosen].tolist())
