"""Find the photos that match some words."""

from collections.abc import Sequence

import numpy as np

from exempla._base.arrays import Floats, Ints, indices_where
from exempla._base.progress import Notice
from exempla._base.text import counted, printable
from exempla.decisions.log import DecisionLog
from exempla.matching import Matcher
from exempla.matching.shortlist import probability
from exempla.results.found import Found
from exempla.results.group import Group
from exempla.results.matches import Match
from exempla.tasks.result_fields import shared_fields
from exempla.tasks.scene_finder import USUAL_STRICTNESS, NumberedScenes, SceneFinder
from exempla.tasks.snapshot import Snapshot

_FIRST_ROUND, _LARGEST_ROUND = 128, 2048  # Photos to embed before the user hears of the best.
_AS_GOOD = 1.0  # Log odds. Of takes that match this much alike, the best shot is shown.


def embed_for(snapshot: Snapshot, words: str, most_new: int | None = None) -> None:
    """All the photos that wait, or only `most_new`. On the way, say which match best so far."""
    index, collection = snapshot.word_index(), snapshot.collection
    if most_new is not None:
        index.embed(words, most_new)
        return
    index.embed(words, count := _FIRST_ROUND)
    while index.waiting:
        log_odds = index.log_odds(words)
        if len(matching := indices_where(log_odds > 0)):
            best = printable(collection.photos[log_odds.argmax()])
            told = f"{counted(len(matching), 'match', 'matches')} so far. The best: {best}"
            collection.cache.progress(Notice(told))
        index.embed(words, count := min(2 * count, _LARGEST_ROUND))


def find(
    snapshot: Snapshot, log: DecisionLog, words: str, top: int, matcher: str | Matcher = "auto"
) -> Found:
    """Among the photos that are embedded. Each scene counts once, by its best match."""
    collection, index = snapshot.collection, snapshot.word_index()
    waiting, log_odds = index.waiting, index.log_odds(words)
    finder = snapshot.scene_finder(matcher)
    scenes = finder.scenes(USUAL_STRICTNESS, log)
    best = np.full(len(scenes), -np.inf, log_odds.dtype)
    np.maximum.at(best, scenes.scene_of, log_odds)
    numbers = np.argsort(-best, kind="stable")[:top]
    numbers = numbers[np.isfinite(best[numbers])]
    groups = _groups(finder, scenes, numbers.tolist(), log_odds)
    scored = zip(groups, probability(best[numbers]).tolist(), best[numbers].tolist(), strict=True)
    notes = [f"{counted(waiting, 'photo')} not searched yet."] if waiting else []
    return Found(
        groups=tuple(groups),
        words=words,
        matches=tuple(Match(group.exemplar, score, odds > 0) for group, score, odds in scored),
        confident=int((best > 0).sum()),
        waiting=waiting,
        rejected=frozenset(collection.photos[at] for at in indices_where(scenes.verdicts.rejected)),
        **shared_fields(collection, notes),
    )


def _groups(
    finder: SceneFinder,
    scenes: NumberedScenes,
    numbers: Sequence[int],
    log_odds: Floats,
) -> list[Group]:
    """Each is led by the best shot of the takes that match best. The others follow by match."""
    members = [
        takes[np.argsort(-log_odds[takes], kind="stable")] for takes in map(scenes.members, numbers)
    ]

    def rivals(takes: Ints) -> Ints:
        if (odds := log_odds[takes]).max() > 0:
            takes = takes[odds > 0]
        if not (is_rejected := scenes.verdicts.rejected[takes]).all():
            takes = takes[~is_rejected]
        return np.asarray(np.sort(takes[log_odds[takes] >= log_odds[takes[0]] - _AS_GOOD]))

    ranked = finder.judge.ranked(list(map(rivals, members)), scenes.verdicts, closely=False)
    return [
        finder.group_of(takes[np.argsort(takes != each.photos[0], kind="stable")])
        for takes, each in zip(members, ranked, strict=True)
    ]
