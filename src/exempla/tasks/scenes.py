"""Group the photos of one scene, and lead each group with its best shot."""

from exempla._base.arrays import indices_where
from exempla.decisions.log import DecisionLog
from exempla.matching import Matcher
from exempla.results.scenes import Scenes
from exempla.tasks.result_fields import ordered, shared_fields
from exempla.tasks.snapshot import Snapshot


def group_scenes(
    snapshot: Snapshot, log: DecisionLog, matcher: str | Matcher, strictness: float, order: str
) -> Scenes:
    collection, finder = snapshot.collection, snapshot.scene_finder(matcher)
    scenes = finder.scenes(strictness, log)
    return Scenes(
        groups=ordered(scenes.groups(range(len(scenes))), order, collection),
        order=order,
        events=finder.roll.events,
        rejected=frozenset(collection.photos[at] for at in indices_where(scenes.verdicts.rejected)),
        kept=frozenset(collection.photos[at] for at in indices_where(scenes.verdicts.kept)),
        **shared_fields(collection),
    )
