"""The default matcher: DINOv2 neighbours, and a geometric check where they leave a doubt.

docs/methods.md explains each term of the odds, and where the weights come from.
"""

from functools import partial

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.cluster.graph import everyone, graph_of
from exempla.features import Extractor, keypoints
from exempla.features.codes import codes_of
from exempla.features.dinov2 import Dinov2, Patches, SideGlances
from exempla.jit import kernel
from exempla.matching import Links, Pictures, Ranking
from exempla.matching.geometry import consistent_matches, patch_agreement
from exempla.matching.shortlist import chance, cosines, distinct_pairs, shortlist
from exempla.matching.turning import with_turned

_NEIGHBOURS = 20
_SEARCHED, _SEARCHED_SIDEWAYS = 30, 5
# Outside these looks, keypoints would not change the verdict.
_HOPELESS, _CERTAIN = 0.6, 2.0
_TYPICAL_MATCHES = 150  # Of a certain pair.
_STRANGERS = 0.3  # The cosine of a photo's neighbours when nothing in the collection is like it.
_CROWDED = 0.6  # Beyond this, little but geometry can tell.


class Auto:
    name = "auto"
    embedder: Extractor | None = Dinov2()
    derived: Extractor = keypoints.Keypoints()

    def links(self, pictures: Pictures) -> Links:
        views, owners = with_turned(pictures)
        pairs, odds = self._links_of(views, owners, len(pictures))
        pairs, rows = distinct_pairs(owners[pairs])
        best = np.full(len(pairs), -np.inf)
        np.maximum.at(best, rows, odds)
        return Links(pairs, best)

    def _links_of(self, pictures: Pictures, owners: Ints, upright: int) -> Links:
        vectors = pictures.table(Dinov2())
        pairs, nearest = shortlist(vectors, _NEIGHBOURS)
        # A turned view is compared with other photos as they lie.
        is_useful = (pairs[:, 0] < upright) & (owners[pairs[:, 0]] != owners[pairs[:, 1]])
        pairs, nearest = (
            pairs[is_useful],
            np.append(np.where(is_useful, np.cumsum(is_useful) - 1, -1), -1)[nearest],
        )
        if not len(pairs):
            return Links(pairs, np.empty(0))
        cosine = cosines(vectors, pairs)
        evidence, confirmed = self._evidence(pictures, pairs, cosine)
        # How alike a photo's unconfirmed neighbours are: among horses, looking alike means little.
        weights = np.where(nearest >= 0, 1 - confirmed[nearest], 0)
        crowding = ((weights * cosine[nearest]).sum(1) + 2 * _STRANGERS) / (weights.sum(1) + 2)
        crowding = crowding[pairs].mean(axis=1)
        odds = evidence - 9 * crowding - 20 * (crowding - _CROWDED).clip(0) * (1 - confirmed)
        bridges = _bridges(len(pictures), pairs, chance((odds + 1.3) / 0.6))
        # Among many overlapping views a bridge to one that does not overlap is a pan going on.
        overlapping = np.where(nearest >= 0, confirmed[nearest], 0).sum(1)[pairs].max(axis=1)
        return Links(
            pairs,
            odds + 3 * bridges * np.maximum(confirmed, np.interp(overlapping, [5, 7], [1, 0])),
        )

    def odds(self, pictures: Pictures, pairs: Ints) -> Floats:
        cosine = cosines(pictures.table(Dinov2()), pairs)
        evidence, confirmed = self._evidence(pictures, pairs, cosine)
        return evidence - 9 * _CROWDED + 3 * confirmed

    def ranking(self, query: Pictures, pictures: Pictures, top: int) -> Ranking:
        query.derive(SideGlances(), everyone(1))
        views = np.concatenate([query.table(Dinov2()), query.table(SideGlances()).reshape(2, -1)])
        cosine, *sideways = np.einsum("ij,kj->ki", pictures.table(Dinov2()), views)
        turned = np.argsort(-np.maximum(*sideways), kind="stable")[:_SEARCHED_SIDEWAYS]
        order = np.argsort(-cosine, kind="stable")[: max(top, _SEARCHED)]
        near = np.union1d(order[:_SEARCHED], turned)
        order = np.concatenate([near, order[~np.isin(order, near)]])
        pairs, linked = self.links(query.joined(pictures.subset(near)))
        odds = _unlisted(cosine[order])
        odds[pairs[pairs[:, 0] == 0, 1] - 1] = linked[pairs[:, 0] == 0]
        # A large scene fills the shortlist, and its other takes match all the same.
        unlisted = np.setdiff1d(np.flatnonzero(cosine[order] > 0.7), pairs[pairs[:, 0] == 0, 1] - 1)
        if len(unlisted):
            more = np.stack([0 * unlisted, 1 + np.arange(len(unlisted))], axis=1)
            odds[unlisted] = self.odds(query.joined(pictures.subset(order[unlisted])), more)
        best = np.argsort(-odds, kind="stable")[:top]
        return Ranking(order[best], chance(odds[best]), odds[best])

    def dissimilarities(self, pictures: Pictures) -> Floats:
        vectors = pictures.table(Dinov2())
        odds, (pairs, linked) = _unlisted(vectors @ vectors.T), self.links(pictures)
        odds[pairs[:, 0], pairs[:, 1]] = odds[pairs[:, 1], pairs[:, 0]] = linked
        return chance(-odds)

    def _evidence(self, pictures: Pictures, pairs: Ints, cosine: Floats) -> tuple[Floats, Floats]:
        """The odds from the two photos alone, and how far geometry confirms them, from 0 to 1."""
        look = looks(pictures, pairs, cosine)
        matches = np.where(look >= _CERTAIN, _TYPICAL_MATCHES, 0.0)
        doubtful = (look > _HOPELESS) & (look < _CERTAIN)
        load = partial(np.frombuffer, dtype=keypoints.RECORD)
        matches[doubtful] = pictures.between(
            f"pairs-1-{self.derived.key}", pairs[doubtful], self.derived, load, consistent_matches
        )[:, 0]
        geometry = np.log(3 + matches)
        return 6 * look + geometry - 7.4, chance(3 * (geometry - np.log(25)))


def looks(pictures: Pictures, pairs: Ints, cosine: Floats) -> Floats:
    """How alike DINOv2 finds each pair, as wholes and patch by patch: 3 for the same picture."""
    key = f"pairs-1-{Patches.key}"
    patches = pictures.between(key, pairs, Patches(), codes_of, patch_agreement, width=2)
    return np.asarray(cosine + patches.sum(axis=1))


def _unlisted(cosine: Floats) -> Floats:
    return np.asarray(8 * cosine - 12, float)


def _bridges(size: int, pairs: Ints, chances: Floats) -> Floats:
    """For each pair, how surely some third photo matches both."""
    first, second = pairs.T.astype(np.int32, order="C")
    both_ways = np.concatenate([first, second]), np.concatenate([second, first])
    graph = graph_of(size, *both_ways, np.tile(1 - chances, 2).astype(np.float32))
    bridges = np.zeros(len(pairs))
    _fill_bridges(graph.offsets, graph.targets, graph.distances, pairs, bridges)
    return bridges


@kernel
def _fill_bridges(offsets: Ints, targets: Ints, doubts: Floats, pairs: Ints, out: Floats) -> None:
    doubt_of = np.ones(len(offsets), np.float32)
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        for edge in range(offsets[first], offsets[first + 1]):
            doubt_of[targets[edge]] = doubts[edge]
        for edge in range(offsets[second], offsets[second + 1]):
            out[pair] = max(out[pair], 1 - max(doubts[edge], doubt_of[targets[edge]]))
        for edge in range(offsets[first], offsets[first + 1]):
            doubt_of[targets[edge]] = 1
