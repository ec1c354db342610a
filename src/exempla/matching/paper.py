"""The scene paper's matcher, SEMD (Ma et al., 2008), and its two baselines."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices
from exempla._base.errors import UsageError
from exempla.cluster.spaces.dense_kernels import MANHATTAN, padded_block, panels_of
from exempla.features import Embedder, Extractor
from exempla.features.signatures import RECORD, Descriptors, KMeansCentres, Representatives
from exempla.matching import Links, PairMeasure, Pictures, Ranking
from exempla.matching.shortlist import shortlist
from exempla.transport import Signature, emd, nearest_emd

DISTANCE_KEY, NEGATIVE_KEY = "distance-1", "distance-to-negative-1"
SHORTLIST = 30
_MOST_EXHAUSTIVE = 500  # Up to this many pictures, an evaluation solves every pair.
_FEWEST_KEYPOINTS = 8  # Fewer would match something by accident.
_SKETCH_WIDTH = 1024
_AT_ONCE = 2000


class _SignatureMatcher(ABC):
    """The paper has no threshold for a match, and distances vary with a photo's texture.

    So a distance is set against the photos' distances to their own negatives, which have the same
    texture and no keypoint in common.
    """

    name: str
    embedder: Embedder | None = None
    local_features: Extractor
    worst: float  # The distance to a photo with no keypoints. No distance is greater.
    even_odds_share: float  # Of the distance to a negative, at which a match is as likely as not.
    settings = ""

    @abstractmethod
    def prepared(self, records: Any) -> Any: ...

    @abstractmethod
    def measure(self, first: Any, second: Any) -> float: ...

    def links(self, pictures: Pictures) -> Links:
        pairs = shortlist(self.sketches(pictures), SHORTLIST)
        return Links(pairs, self.log_odds(pictures, pairs))

    def log_odds(self, pictures: Pictures, pairs: Ints, *, quick: bool = False) -> Floats:
        return self._log_odds(pictures, pairs, self.distances(pictures, pairs))

    def ranking(self, query: Pictures, pictures: Pictures, top: int) -> Ranking:
        both = query.joined(pictures)
        both.compute([self.local_features])
        wanted, found = self._load(both.values(self.local_features, all_indices(1))[0]), []
        for part in _parts(len(pictures)):
            loaded = list(map(self._load, pictures.values(self.local_features, part)))
            found += [(distance, part[at]) for distance, at in self._nearest(wanted, loaded, top)]
        distances, positions = map(np.array, zip(*sorted(found)[:top], strict=True))
        pairs = np.stack([0 * positions, 1 + positions], axis=1)
        return Ranking(
            positions, 1 - distances / self.worst, self._log_odds(both, pairs, distances)
        )

    def dissimilarities(self, pictures: Pictures) -> Floats:
        if len(pictures) <= _MOST_EXHAUSTIVE:
            pairs = np.stack(np.triu_indices(len(pictures), 1), axis=1)
            matrix = np.zeros((len(pictures), len(pictures)))
        else:
            sketches = self.sketches(pictures)
            pairs = shortlist(sketches, SHORTLIST)
            matrix = self.worst * (2 - sketches @ sketches.T)
        matrix[*pairs.T] = matrix[*pairs.T[::-1]] = self.distances(pictures, pairs)
        return matrix

    def distances(self, pictures: Pictures, pairs: Ints) -> Floats:
        key = f"{DISTANCE_KEY}:{self.name}{self.settings}"
        measure = PairMeasure(key, [self.local_features], self._load, self._distance)
        return pictures.measure_pairs(measure, pairs)[:, 0]

    def sketches(self, pictures: Pictures) -> Floats:
        """Unit vectors whose products follow the mean similarity of two photos' descriptors."""
        pictures.compute([self.local_features])
        sketches = np.empty((len(pictures), _SKETCH_WIDTH), np.float32)
        for part in _parts(len(pictures)):
            sketches[part] = list(map(_sketch, pictures.values(self.local_features, part)))
        return sketches

    def _load(self, value: bytes, negative: bool = False) -> Any:
        records = np.frombuffer(value, RECORD)
        if records["count"].sum() < _FEWEST_KEYPOINTS:
            return None
        if negative:  # Its keypoints face the other way, so their 4 × 4 cells are reversed.
            records = records.copy()
            records["descriptor"] = (
                records["descriptor"].reshape(-1, 16, 8)[:, ::-1].reshape(-1, 128)
            )
        return self.prepared(records)

    def _distance(self, first: Any, second: Any) -> float:
        return self.worst if first is None or second is None else self.measure(first, second)

    def _nearest(self, query: Any, loaded: list[Any], top: int) -> list[tuple[float, int]]:
        return [(self._distance(query, other), at) for at, other in enumerate(loaded)]

    def _log_odds(self, pictures: Pictures, pairs: Ints, distances: Floats) -> Floats:
        involved, places = np.unique(pairs, return_inverse=True)
        to_negative = PairMeasure(
            f"{NEGATIVE_KEY}:{self.name}{self.settings}",
            [self.local_features],
            bytes,
            lambda value, _: self._distance(self._load(value), self._load(value, negative=True)),
        )
        own = pictures.measure_pairs(to_negative, np.stack([involved, involved], axis=1))[:, 0]
        shares = distances / (own[places.reshape(-1, 2)].mean(axis=1) + 1e-9)
        return np.where(distances < self.worst, 40 * (self.even_odds_share - shares), -np.inf).clip(
            -40
        )


class _EarthMover(_SignatureMatcher):
    def prepared(self, records: Any) -> Signature:
        # Between histograms that sum to one, equation 2 is half the Manhattan distance.
        halves = records["descriptor"].astype(np.float32)
        halves /= 2 * halves.sum(axis=1, keepdims=True).clip(1)
        weights = records["count"] / records["count"].sum()
        return Signature(weights, (halves, panels_of(halves, all_indices(len(halves)))))

    def ground(self, first: Any, second: Any) -> Floats:
        block = padded_block(first[0], all_indices(len(first[0])), second[1], MANHATTAN)
        return block[: len(first[0]), : len(second[0])]

    def measure(self, first: Signature, second: Signature) -> float:
        return emd(first.weights, second.weights, self.ground(first.points, second.points))

    def _nearest(self, query: Any, loaded: list[Any], top: int) -> list[tuple[float, int]]:
        usable = [at for at, other in enumerate(loaded) if query and other]
        places, distances = nearest_emd(query, [loaded[at] for at in usable], self.ground, top)
        rest = sorted(set(range(len(loaded))) - set(usable))[:top]
        found = zip(distances.tolist(), [usable[at] for at in places], strict=True)
        return [*found, *((self.worst, at) for at in rest)]


class Semd(_EarthMover):
    """The Earth Mover's Distance between local feature representatives, with scaled costs.

    Parameters
    ----------
    alpha, beta, a
        A ground distance under `alpha` counts as 0, and one over `beta` counts `a` times. The
        default `beta` is 0.25, or the paper's 0.3 if `as_printed`.
    as_printed
        Take the paper's SIFT settings and cluster means, and not the ones that work best.
    """

    name, even_odds_share = "semd", 0.96

    def __init__(
        self,
        alpha: float = 0.05,
        beta: float | None = None,
        a: float = 10,
        as_printed: bool = False,
    ) -> None:
        beta = (0.3 if as_printed else 0.25) if beta is None else beta
        if not (0 <= alpha <= beta <= 1 and 1 <= a < 1e6):
            raise UsageError(
                f"SEMD needs 0 <= alpha <= beta <= 1 <= a, not {alpha}, {beta} and {a}."
            )
        self.alpha, self.beta, self.worst = alpha, beta, a
        self.local_features, self.settings = (
            Representatives(as_printed),
            f"-{alpha}-{beta}-{float(a)}",
        )

    def ground(self, first: Any, second: Any) -> Floats:
        """Equation 3."""
        plain = super().ground(first, second)
        factors = (plain > self.beta) * np.float32(self.worst - 1)
        factors += plain >= self.alpha
        return plain * factors


class Kemd(_EarthMover):
    """The Earth Mover's Distance between k-means signatures of 20."""

    name, worst, even_odds_share = "kemd", 1.0, 0.92

    def __init__(self, as_printed: bool = False) -> None:
        self.local_features = KMeansCentres(as_printed)


class Aemd(_SignatureMatcher):
    """The L1 distance between counts on randomly shifted grids (Grauman and Darrell, 2005)."""

    name, worst, even_odds_share = "aemd", 2.0, 0.93

    def __init__(self, as_printed: bool = False) -> None:
        self.local_features = Descriptors(as_printed)

    def prepared(self, records: Any) -> tuple[Ints, Floats]:
        """The cells that hold descriptors, by a hash, and each one's share times its side."""
        levels, shifts, mixers = _grids()
        cells = (records["descriptor"] + shifts[:, None]) >> levels[:, None, None]
        hashes = np.einsum("gij,gj->gi", cells + 1, mixers)
        keys, firsts, counts = np.unique(hashes, return_index=True, return_counts=True)
        sides = 2.0**levels / (2.0**levels).sum()
        return keys, counts * sides[firsts // len(records)] / len(records)

    def measure(self, first: tuple[Ints, Floats], second: tuple[Ints, Floats]) -> float:
        places = np.searchsorted(second[0], first[0]).clip(max=len(second[0]) - 1)
        shared = np.minimum(first[1], second[1][places])[second[0][places] == first[0]]
        return float(2 - 2 * shared.sum())


@cache
def _grids() -> tuple[Ints, Ints, Ints]:
    """Sides double from 1 to 2048, which holds most pairs of descriptors in one cell."""
    rng, levels = np.random.default_rng(0), np.arange(12)
    shifts = rng.integers(0, 2 ** levels[:, None], (len(levels), 128))
    return levels, shifts, rng.integers(0, 2**63, shifts.shape)


def _parts(count: int) -> list[Ints]:
    return np.array_split(all_indices(count), 1 + count // _AT_ONCE)


def _sketch(value: bytes) -> Floats:
    """Random Fourier features of a Gaussian kernel (Rahimi and Recht, 2007), summed."""
    records = np.frombuffer(value, RECORD)
    roots = np.sqrt(records["descriptor"], dtype=np.float32)
    roots /= np.linalg.norm(roots, axis=1, keepdims=True).clip(1)
    phases, weights = roots @ _waves(), records["count"].astype(np.float32)
    sketch = np.concatenate([weights @ np.cos(phases), weights @ np.sin(phases)])
    return np.asarray(sketch / (np.linalg.norm(sketch) or 1))


@cache
def _waves() -> Floats:
    return np.random.default_rng(0).normal(0, 3, (128, _SKETCH_WIDTH // 2)).astype(np.float32)
