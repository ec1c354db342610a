"""The ways to choose a number of exemplars, by name."""

from collections.abc import Callable

from exempla._base.errors import ExemplaError
from exempla.cluster.fsap import fsap
from exempla.cluster.kcenters import kcenters
from exempla.cluster.problem import Clustering, Problem


def _exact(problem: Problem, count: int) -> Clustering:
    from exempla.cluster.exact import ExactPropagation

    try:
        return ExactPropagation().fit(problem, count).clustering
    except MemoryError as error:
        raise ExemplaError(
            "Exact affinity propagation needs too much memory here. Use the method fsap."
        ) from error


METHODS: dict[str, Callable[[Problem, int], Clustering]] = {
    "fsap": fsap,
    "ap": _exact,
    "kcenters": kcenters,
}
