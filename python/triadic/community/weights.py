"""The weights that a graph's edges get, what chance would give instead, and how much they vary."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .tuning import TUNING

#: `fit_activity` stops at this relative error in the degrees, or after so many steps. Only a hub
#: that is in nearly every tie takes them all.
TOL, MAX_ITER = 1e-4, 50


def damped(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Return the matrix with the weights log(1 + w / median), scaled to a mean of 1.

    Counts of meetings have heavy tails, and as they are, a few pairs would decide everything.
    """
    weights = np.ones(adjacency.nnz, np.float32)
    if adjacency.data.min() < adjacency.data.max():
        levelled = _levelled(_with_data(adjacency, np.maximum(adjacency.data / adjacency.data.max(), 1e-12)))
        logs = np.log1p(levelled / np.median(levelled))
        weights = np.maximum(logs / logs.mean(), 1e-6).astype(np.float32)
    return _with_data(adjacency, weights)


def _with_data(matrix: sparse.csr_array, data: NDArray[np.floating]) -> sparse.csr_array:
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def _levelled(matrix: sparse.csr_array) -> NDArray[np.float64]:
    """Return the weights, with each hub's scaled down until chance gives two hubs the median weight.

    By chance, a weight is proportional to the product of its ends' degrees. Damping alone would
    flatten the weights between hubs, which would then seem to avoid each other, and that would hide
    their communities. A factor for each node keeps the product, and leaves less to flatten.
    """
    degrees = matrix.sum(axis=1)
    level = math.sqrt(np.median(matrix.data) * degrees.sum())
    return matrix.data * _products(matrix, level / np.maximum(degrees, level))


def _products(matrix: sparse.csr_array, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each entry, the product of its ends' values."""
    return np.repeat(values, np.diff(matrix.indptr)) * values[matrix.indices]


def fit_activity(degrees: NDArray[np.float64], periods: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return the x for which ties of x_i x_j between all two visits of one period give these degrees.

    It is about degree / √(the period's total). But no node is tied to itself, so a hub needs more;
    with less, it would seem to seek out the other communities.
    """
    totals = np.maximum(np.bincount(periods, degrees), 1e-300)
    activity = degrees / np.sqrt(totals)[periods]
    for _ in range(MAX_ITER):
        expected = activity * (np.bincount(periods, activity)[periods] - activity)
        ratios = np.divide(degrees, expected, out=np.ones(len(degrees)), where=expected > 0)
        if np.abs(ratios - 1).max() <= TOL:
            break
        activity *= np.sqrt(ratios)
    return activity


def pair_dispersion(matrix: sparse.csr_array, activity: NDArray[np.float64]) -> float:
    """Return the variance of a pair's weight over its mean, for edges whose mean weight is 1.

    The plain variance over all pairs also holds what the degrees explain, which in a dense graph
    may be most of it. So the variance around the degrees' prediction is taken where it is lower.
    """
    n, weights = len(activity), matrix.data
    n_pairs = math.comb(n, 2)
    dispersion = float(np.square(weights).mean(dtype=np.float64)) - len(weights) / 2 / max(1, n_pairs)
    if n_pairs > n and weights.min() < weights.max():
        # Each degree was fitted, and takes one degree of freedom.
        dispersion = min(dispersion, _residual_dispersion(matrix, activity) / (1 - n / n_pairs))
    return max(dispersion, TUNING.min_dispersion)


def _residual_dispersion(matrix: sparse.csr_array, activity: NDArray[np.float64]) -> float:
    """Return the mean of (weight - expected)² / expected over all pairs, from sums over the edges.

    Pairs count either alike, as in Pearson's statistic, or by their expected weight. The first suits
    groups of quiet nodes and the second groups of hubs, so the larger is returned.
    """
    weights, expected, squares = matrix.data.astype(np.float64), _products(matrix, activity), activity**2
    alike = (weights @ (weights / expected) - weights.sum()) / math.perm(len(activity), 2)
    expected_squares = squares.sum() ** 2 - squares @ squares
    return float(max(alike, (weights @ (weights - 2 * expected) + expected_squares) / weights.sum()))
