"""Change as few picks as the user's decisions need."""

import numpy as np

from exempla._base.arrays import Ints, Mask, indices_where
from exempla.cluster.fsap import fsap
from exempla.cluster.search import resize
from exempla.tasks.summarizing.candidates import Candidates, one_each
from exempla.tasks.summarizing.membership import groups_in, member_records
from exempla.tasks.summarizing.stand_ins import Contest, winners
from exempla.tasks.verdicts import Verdicts


def apply_decisions(
    candidates: Candidates,
    verdicts: Verdicts,
    photos: Ints,
    picks: Ints,
    k: int,
    kept: Mask,
    barred: Mask,
) -> tuple[Ints, list[str]]:
    """`kept` and `barred` are the caller's, and outrank them. Also returns notes for the user."""
    if not (verdicts.kept | verdicts.rejected | (verdicts.cover_turn > 0))[photos].any():
        return picks, []
    barred = barred | verdicts.rejected & ~kept
    if barred[photos].all():
        return picks, ["You rejected every photo, so your rejections are ignored."]
    given, kept, original_of = kept, kept | verdicts.kept & ~barred, candidates.original_of
    stay = one_each(np.concatenate([photos[given[photos]], photos[kept[photos]]]), original_of)
    if len(stay) > k:
        notes = [f"You kept {len(stay)} photos, and only {k} of them can be exemplars."]
        problem = candidates.problem(stay, given[stay], np.zeros(len(stay), bool))
        return stay[fsap(problem, k).exemplars], notes
    others = _unkept_picks(candidates, verdicts, photos, picks, kept, barred)
    picks = one_each(np.concatenate([stay, others]), original_of)
    points = one_each(np.concatenate([picks, photos[~barred[photos]], photos]), original_of)
    if len(picks) == (count := min(k, int((~barred[points]).sum()))):
        return picks, []
    # If one must go, then not the only pick of an event.
    events = candidates.roll.timeline["event"][picks]
    is_alone = (events >= 0) & (np.bincount(1 + events)[1 + events] == 1)
    staying = np.union1d(stay, picks[is_alone])
    is_kept = np.isin(points, staying if len(staying) <= count else stay)
    problem = candidates.problem(points, is_kept, barred[points])
    start = indices_where(np.isin(points, picks))
    return points[resize(problem, start, count, np.random.default_rng(0))], []


def _unkept_picks(
    candidates: Candidates, verdicts: Verdicts, photos: Ints, picks: Ints, kept: Mask, barred: Mask
) -> Ints:
    """Each group's cover, or its pick or a stand-in, unless a photo of its event is kept in it."""
    chosen, contests, events = [], [], candidates.roll.timeline["event"]
    # A picture that was set aside, and is here for being kept, takes no group's place.
    grouped = np.union1d(photos[~candidates.roll.is_clutter[photos]], picks)
    for members, _, _ in groups_in(member_records(candidates, grouped, picks)):
        allowed, pick = members[~barred[members]], members[0]
        if not len(allowed) or (kept[allowed] & (events[allowed] == events[pick])).any():
            continue
        if verdicts.cover_turn[allowed].any():
            chosen.append(allowed[verdicts.cover_turn[allowed].argmax()])
        elif not barred[pick]:
            chosen.append(pick)
        else:
            allowed = one_each(allowed, candidates.original_of)
            # Of the same event, and of another scene, as a burst's takes are much the same photo.
            ranks = 2 * (events[allowed] == events[pick]) + (candidates.shot_of[allowed] == allowed)
            contests.append(Contest(pick, members, allowed[ranks == ranks.max()]))
    return np.concatenate([np.array(chosen, np.int32), winners(candidates, contests)])
