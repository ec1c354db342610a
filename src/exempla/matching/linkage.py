"""From the log odds of pairs to scenes, by average linkage.

Two groups merge if enough of the pairs between them match. So a slow pan cannot chain into one
scene, one stray link cannot pull a photo into a scene, and no merge depends on unrelated photos.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices, indices_where
from exempla.features.time_and_place import TimeAndPlace
from exempla.matching import Links, Matcher, Pictures
from exempla.matching.places import place_log_odds
from exempla.matching.shortlist import distinct_pairs, pair_codes, probability

_LOG_ODDS_PER_STRICTNESS = 18
# The share of the pairs between two groups that must be sure matches, by how many pairs there are.
# One match is enough to join a few takes. Two stretches of a long pan must have far more in common.
_PAIR_COUNTS, _ENOUGH = (9, 80), (0.12, 0.5)
_SAMPLED = 20  # Pairs that stand for all those between two large groups.
_LARGE = 7  # From this size, a scene may fill its photos' shortlists.


def find_scenes(
    matcher: Matcher, pictures: Pictures, links: Links, strictness: float
) -> tuple[Ints, Links]:
    """(n_pictures,) labels, each the first picture of its scene, and all pairs that were judged."""
    captures = pictures.table(TimeAndPlace())
    bar = _LOG_ODDS_PER_STRICTNESS * (strictness - 0.5)

    def adjusted(pairs: Ints, log_odds: Floats) -> Floats:
        return log_odds + place_log_odds(captures, pairs) - bar

    def log_odds_of(pairs: Ints, quick: bool) -> Floats:
        return adjusted(pairs, matcher.log_odds(pictures, pairs, quick=quick))

    linkage = Linkage(len(pictures), log_odds_of)
    linkage.add(links.pairs, adjusted(*links))
    linkage.merge()
    # The parts of a long burst have only themselves for neighbours, so their first photos meet.
    while len(large := indices_where(np.bincount(linkage.labels) >= _LARGE)) > 1:
        among = matcher.links(pictures.subset(large))
        linkage.add(large[among.pairs], adjusted(large[among.pairs], among.log_odds))
        if not linkage.merge():
            break
    return linkage.labels, linkage.links


class Linkage:
    """Average linkage that asks for the log odds of a pair only when a merge depends on it.

    `log_odds_of` takes pairs, and whether a quick lower bound will do.
    """

    def __init__(self, size: int, log_odds_of: Callable[[Ints, bool], Floats]) -> None:
        self.labels = all_indices(size)  # For each picture, the first one of its group.
        self.links = Links(np.empty((0, 2), np.int32), np.empty(0))
        self._log_odds_of, self._codes = log_odds_of, pair_codes(self.links.pairs)
        self._members: dict[int, list[int]] = {}

    def add(self, pairs: Ints, log_odds: Floats) -> None:
        """The links stay sorted by their codes, and one that is known keeps its log odds."""
        codes, firsts = np.unique(pair_codes(pairs), return_index=True)
        is_new = ~self._are_known(codes)
        places, new = np.searchsorted(self._codes, codes[is_new]), firsts[is_new]
        self._codes = np.insert(self._codes, places, codes[is_new])
        self.links = Links(
            np.insert(self.links.pairs, places, pairs[new], axis=0),
            np.insert(self.links.log_odds, places, log_odds[new]),
        )

    def merge(self) -> bool:
        """Merge groups for as long as any can be, and say whether any were."""
        before, refused = self.labels, np.empty((0, 2), np.int32)
        while len(proposed := self._proposals(refused)):
            accepted = self._have_support(proposed)
            # A group that grows is judged anew.
            refused = refused[~np.isin(refused, proposed[accepted]).any(axis=1)]
            refused = np.concatenate([refused, proposed[~accepted]])
            renamed = all_indices(len(self.labels))
            for first, second in proposed[accepted].tolist():
                self._members[first] = sorted(self._of(first) + self._of(second))
                self._members.pop(second, None)
                renamed[second] = first
            self.labels = renamed[self.labels]
        return not np.array_equal(before, self.labels)

    def _proposals(self, refused: Ints) -> Ints:
        """(n, 2): the groups that are each other's best partner, by the links known so far."""
        ends, log_odds = self.labels[self.links.pairs], self.links.log_odds
        is_across, is_open = ends[:, 0] != ends[:, 1], np.zeros(len(self.labels), bool)
        is_open[ends[is_across & (log_odds > 0)]] = True
        is_across &= is_open[ends].all(axis=1)
        groups, rows = distinct_pairs(ends[is_across])
        means = np.bincount(rows, _support(log_odds[is_across])) / np.bincount(rows)
        is_hopeful = (means > self._enough(groups)) & ~np.isin(
            pair_codes(groups), pair_codes(refused)
        )
        groups = groups[is_hopeful][np.argsort(-means[is_hopeful], kind="stable")]
        best = np.full(len(self.labels), len(groups))
        np.minimum.at(best, groups, all_indices(len(groups))[:, None])
        return np.asarray(groups[(best[groups] == all_indices(len(groups))[:, None]).all(axis=1)])

    def _have_support(self, groups: Ints) -> Mask:
        """For each of (n, 2) groups, whether enough of the pairs between the two match."""
        samples = [self._sample(*both) for both in groups.tolist()]
        pairs, sizes = np.concatenate(samples), np.array(list(map(len, samples)))
        merge_of, needed = np.repeat(all_indices(len(groups)), sizes), self._enough(groups) * sizes
        log_odds, is_known = np.empty(len(pairs)), self._are_known(pair_codes(pairs))
        log_odds[is_known] = self._log_odds(pairs[is_known])
        if not is_known.all():
            log_odds[~is_known] = self._log_odds_of(pairs[~is_known], True)
        is_open = (np.bincount(merge_of, _support(log_odds)) <= needed)[merge_of]
        log_odds[is_open] = self._log_odds(pairs[is_open])
        return np.asarray(np.bincount(merge_of, _support(log_odds)) > needed)

    def _enough(self, groups: Ints) -> Floats:
        counts = np.bincount(self.labels)[groups].prod(axis=1)
        return np.asarray(np.interp(np.log(counts), np.log(_PAIR_COUNTS), _ENOUGH))

    def _of(self, group: int) -> list[int]:
        return self._members.get(group, [group])

    def _sample(self, first: int, second: int) -> Ints:
        """Pairs between two groups. Pictures are in the order of their digests, so at random."""
        ours, theirs = self._of(first), self._of(second)
        if len(ours) * len(theirs) <= _SAMPLED:
            return np.array(list(product(ours, theirs)), np.int32)
        steps = np.arange(_SAMPLED)
        # After each cycle one side slips a place, so that no pair comes twice.
        slipped = steps + steps // np.lcm(len(ours), len(theirs))
        ends = np.take(ours, steps, mode="wrap"), np.take(theirs, slipped, mode="wrap")
        return np.stack(ends, axis=1).astype(np.int32)

    def _log_odds(self, pairs: Ints) -> Floats:
        codes = pair_codes(pairs)
        if len(new := pairs[~self._are_known(codes)]):
            self.add(new, self._log_odds_of(new, False))
        return self.links.log_odds[np.searchsorted(self._codes, codes)]

    def _are_known(self, codes: Ints) -> Mask:
        return np.searchsorted(self._codes, codes, "right") > np.searchsorted(self._codes, codes)


def _support(log_odds: Floats) -> Floats:
    """From 0 for strangers to 1 for a sure match. Even odds are just enough for two lone photos."""
    return probability(log_odds + np.log(_ENOUGH[0] / (1 - _ENOUGH[0])))
