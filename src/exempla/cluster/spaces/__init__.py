"""Turn a caller's array into a `Space`, and refuse what cannot be one."""

from typing import Any

import numpy as np

from exempla._base.arrays import Floats
from exempla.cluster.spaces.base import Space
from exempla.cluster.spaces.dense import DenseVectors
from exempla.cluster.spaces.dense_kernels import EUCLIDEAN, MANHATTAN, SQUARED
from exempla.cluster.spaces.precomputed import DenseSimilarities, SparseSimilarities
from exempla.cluster.spaces.sparse import SparseVectors

__all__ = ["METRICS", "Space", "check_similarities", "space_of"]

_KERNEL_METRICS = {
    "euclidean": EUCLIDEAN,
    "sqeuclidean": SQUARED,
    "cosine": SQUARED,
    "manhattan": MANHATTAN,
}
METRICS = (*_KERNEL_METRICS, "precomputed")

# Narrower sparse data is faster as a dense array.
_NARROW = 128


def space_of(data: Any, metric: str = "euclidean") -> Space:
    """`data` is a 2-D array or SciPy sparse matrix of float32 or float64. It is not changed."""
    if metric not in METRICS:
        raise ValueError(f"The metric must be one of {', '.join(METRICS)}, not {metric!r}.")
    is_dense = isinstance(data, np.ndarray)
    if not is_dense:
        from scipy.sparse import csr_array

        data = csr_array(data, copy=True)
        data.sum_duplicates()
    if metric == "precomputed":
        if data.shape[0] != data.shape[1]:
            raise ValueError(f"Precomputed similarities must be a square array, not {data.shape}.")
        check_similarities(data if is_dense else data.data)
        return DenseSimilarities(data) if is_dense else SparseSimilarities(data)
    if not is_dense and data.shape[1] <= _NARROW:
        data, is_dense = data.toarray(), True
    _check_range(data if is_dense else data.data, data.shape[1])
    if metric == "cosine":
        data = _on_sphere(data, is_dense)
    if is_dense:
        return DenseVectors(data, _KERNEL_METRICS[metric])
    data.eliminate_zeros()
    return SparseVectors(data, _KERNEL_METRICS[metric])


def check_similarities(values: Floats) -> None:
    if not values.max(initial=0) < np.inf:
        raise ValueError("The similarities contain NaN or +inf. Use -inf where there is no link.")


def _check_range(values: Floats, features: int) -> None:
    largest = np.maximum(values.max(initial=0), -values.min(initial=0))
    if not largest < np.inf:
        raise ValueError("The vectors contain NaN or infinity.")
    limits = np.finfo(values.dtype)
    if largest > np.sqrt(limits.max / features) / 2 or 0 < largest < np.sqrt(limits.tiny) * 1e3:
        raise ValueError(
            f"Distances between values of size {largest:.0e} do not fit in {values.dtype}. "
            "Scale the vectors."
        )


def _on_sphere(points: Any, is_dense: bool) -> Any:
    """Points whose squared distances are the cosine distances of `points`."""
    squares = np.einsum("ij,ij->i", points, points) if is_dense else points.power(2).sum(axis=1)
    # A zero vector gets an axis of its own, which puts it at right angles to the others.
    own_axis = (squares == 0).astype(points.dtype)[:, None]
    scales = 1 / np.sqrt(2 * (squares[:, None] + own_axis))
    if is_dense:
        return (np.hstack([points, own_axis]) if own_axis.any() else points) * scales
    from scipy.sparse import csr_array, hstack

    return csr_array(
        hstack([points, csr_array(own_axis)]).multiply(scales).tocsr().sorted_indices()
    )
