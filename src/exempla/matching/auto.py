"""The default matcher: DINOv2 proposes the pairs, and each pair's own evidence decides."""

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices
from exempla.cluster.graph import components
from exempla.features import Embedder, Extractor
from exempla.features.dinov2 import Dinov2
from exempla.features.keypoints import Keypoints
from exempla.matching import Links, Pictures, Ranking
from exempla.matching.evidence import evidence_for, fitted_weights, in_doubt
from exempla.matching.rotation import Views, views_of
from exempla.matching.shortlist import cosines, distinct_pairs, probability, shortlist

_NEIGHBOURS = 12
_SEARCHED, _SEARCHED_SIDEWAYS = 30, 5
_WORTH_JUDGING = 0.6  # A cosine. A large scene has more takes than a search looks at closely.
_PER_COSINE = 4  # Log odds, in a ranking.
_STRANGERS = -4  # The resemblance of two pictures that are not among each other's nearest.


class Auto:
    name = "auto"
    embedder: Embedder | None = Dinov2()
    local_features: Extractor = Keypoints()

    def __init__(self, weights: dict[str, float] | None = None) -> None:
        """`weights` replace the fitted ones, to score a fit on photos that it left out."""
        self._weights = weights or fitted_weights()
        self.settings = str(self._weights)

    def links(self, pictures: Pictures) -> Links:
        pairs = candidates(views := Views(pictures))
        log_odds = evidence_for(views, pairs, with_keypoints=False).log_odds(self._weights)
        # Keypoints take long, and add little to pairs that patches have linked through others.
        ends = components(len(pictures), pairs[log_odds > 0])[pairs]
        is_open = ends[:, 0] != ends[:, 1]
        log_odds[is_open] = evidence_for(views, pairs[is_open]).log_odds(self._weights)
        is_judged = is_open | (log_odds > 0)
        return Links(pairs[is_judged], log_odds[is_judged])

    def log_odds(self, pictures: Pictures, pairs: Ints, *, quick: bool = False) -> Floats:
        if not len(pairs):
            return np.empty(0)
        evidence = evidence_for(*views_of(pictures, pairs), with_keypoints=not quick)
        return evidence.log_odds(self._weights)

    def ranking(self, query: Pictures, pictures: Pictures, top: int) -> Ranking:
        sideways = query.rotated(np.zeros(2, np.int32), np.array([90, 270]))
        probes = np.concatenate([query.table(Dinov2()), sideways.table(Dinov2())])
        cosine, *turned = np.einsum("ij,kj->ki", pictures.table(Dinov2()), probes)
        order = np.argsort(-cosine, kind="stable")[: max(top, _SEARCHED)]
        near = np.union1d(
            order[:_SEARCHED], np.argsort(-np.maximum(*turned), kind="stable")[:_SEARCHED_SIDEWAYS]
        )
        far = order[~np.isin(order, near)]
        views = Views(query.joined(pictures.subset(near)))
        pairs = distinct_pairs(np.concatenate([_with_first(len(near)), candidates(views)]))[0]
        far_log_odds = in_doubt(_STRANGERS + _PER_COSINE * (cosine[far] - 1))
        is_judged = cosine[far] > _WORTH_JUDGING
        both = query.joined(pictures.subset(far[is_judged]))
        judged = self.log_odds(both, _with_first(len(both) - 1))
        far_log_odds[is_judged] = np.where(judged > 0, judged, far_log_odds[is_judged])
        log_odds = np.concatenate([self._ranking_log_odds(views, pairs)[0, 1:], far_log_odds])
        best = np.argsort(-log_odds, kind="stable")[:top]
        return Ranking(
            np.concatenate([near, far])[best], probability(log_odds[best]), log_odds[best]
        )

    def dissimilarities(self, pictures: Pictures) -> Floats:
        views = Views(pictures)
        return probability(-self._ranking_log_odds(views, candidates(views)))

    def _ranking_log_odds(self, views: Views, pairs: Ints) -> Floats:
        """(n_pictures, n_pictures): the log odds of matching pairs, and below them all others.

        A pair that does not match is ranked by the mean resemblance between the first picture's
        matches and the second's. So a take that shares little with the query still ranks beside
        the other takes of its scene.
        """
        from scipy.sparse import coo_array, eye_array

        evidence, vectors = evidence_for(views, pairs), views.unrotated.table(Dinov2())
        log_odds, size = evidence.log_odds(self._weights), len(vectors)
        resemblance = _STRANGERS + _PER_COSINE * (vectors @ vectors.T - 1)
        seen = cosines(views.pictures.table(Dinov2()), evidence.views)
        measured = evidence.resemblance(self._weights) + _PER_COSINE * (seen - 1)
        resemblance[*pairs.T] = resemblance[*pairs.T[::-1]] = measured
        np.fill_diagonal(resemblance, measured.max(initial=0))
        sure = pairs[log_odds > 0]
        matches = coo_array((np.ones(len(sure), np.float32), tuple(sure.T)), (size, size))
        matches = matches + matches.T + eye_array(size, dtype=np.float32)
        means = (matches / matches.sum(axis=1)[:, None]).tocsr()
        ranked = in_doubt(means @ (means @ resemblance).T)
        ranked[*sure.T] = ranked[*sure.T[::-1]] = log_odds[log_odds > 0]
        return ranked


def candidates(views: Views) -> Ints:
    """(n_pairs, 2): each picture with its nearest, as either is or rotated to be upright."""
    ends = views.owners[shortlist(views.pictures.table(Dinov2()), _NEIGHBOURS)]
    return distinct_pairs(ends[ends[:, 0] != ends[:, 1]])[0]


def _with_first(count: int) -> Ints:
    """The pairs of picture 0 with each of the next `count`."""
    return np.stack([np.zeros(count, np.int32), 1 + all_indices(count)], axis=1)
