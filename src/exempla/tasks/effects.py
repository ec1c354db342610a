"""What a decision would do to the groups that the user is looking at."""

from typing import NamedTuple

import numpy as np

from exempla.decisions.log import DecisionLog, Entry
from exempla.tasks.scene_finder import SceneFinder
from exempla.tasks.snapshot import Snapshot


class Effect(NamedTuple):
    is_void: bool = False
    note: str = ""  # Why it is void, or what else it changes.


def effect_on_scenes(
    finder: SceneFinder, strictness: float, log: DecisionLog, decision: Entry
) -> Effect:
    (action, digest, other), scenes = decision, finder.scenes(strictness, log)
    position_of = finder.collection.position_of
    number = int(scenes.scene_of[position_of[digest]])
    if action == "merge" and other and number == scenes.scene_of[position_of[other]]:
        return Effect(True, "they are in one scene already")
    if action == "split" and len(np.unique(finder.original_of[scenes.members(number)])) == 1:
        return Effect(True, "it is the only picture in its scene")
    is_rejected = scenes.verdicts.rejected[position_of[digest]]
    if (
        action == "cover"
        and not is_rejected
        and scenes.groups([number])[0].exemplar.digest == digest
    ):
        return Effect(True, "it leads its scene already")
    return Effect()


def effect_on_overview(snapshot: Snapshot, k: int, log: DecisionLog, decision: Entry) -> Effect:
    """There are k picks, so one that is kept or made a cover displaces another."""
    action, digest, _ = decision
    if action not in {"keep", "cover"}:
        return Effect()
    levels = (
        snapshot.overview().level(k, at) for at in (log, DecisionLog((*log.entries, decision)))
    )
    before, after = ({int(group.photos[0]) for group in at.summary.groups} for at in levels)
    at, photos = snapshot.position(digest), snapshot.collection.photos
    if action == "cover" and at in before:
        return Effect(True, "it is the exemplar already")
    if action == "cover" and at not in after:
        if snapshot.summarizer().roll.is_clutter[at]:
            return Effect(True, "it is set aside. Keep it to make it a pick")
        return Effect(True, "a photo that you kept leads its group. Keep this one too")
    if at not in after:
        return Effect(note=f"it is not among the {k} picks, as you kept more, or a copy of it")
    names = ", ".join(sorted(photos[each].name for each in before - after))
    return Effect(note=f"it takes the place of {names}" if names else "")
