"""The weights that the default method works with, and how much they vary by chance."""

import math

import numpy as np
from numpy.typing import NDArray

from ..network import Network
from ..tuning import TUNING


def damped(weights: NDArray[np.float64]) -> NDArray[np.float32]:
    """Return log(1 + w / median), scaled to a mean of 1.

    Counts of meetings have heavy tails, and as they are, a few pairs would decide everything.
    """
    weights = np.log1p(weights / np.median(weights))
    return np.maximum(weights / weights.mean(), 1e-6).astype(np.float32)


def levelled(network: Network) -> NDArray[np.float64]:
    """Return the weights, with each hub's scaled down until chance gives two hubs the median weight.

    By chance, a weight is proportional to the product of its ends' degrees. Damping alone would
    flatten the weights between hubs, which would then seem to avoid each other, and that would hide
    their communities. A factor for each node keeps the product, and leaves less to flatten.
    """
    weights = network.weights
    if weights.min() == weights.max():
        return weights
    degrees = network.degrees(weights)
    level = math.sqrt(np.median(weights) * degrees.sum())
    if degrees.max() <= level:
        return weights
    factors = level / np.maximum(degrees, level)
    return np.asarray(weights * factors[network.ends[:, 0]] * factors[network.ends[:, 1]])


def pair_dispersion(network: Network, weights: NDArray[np.float32]) -> float:
    """Return the variance of a pair's weight over its mean, for edges whose mean weight is 1.

    The plain variance over all pairs also holds what the degrees explain, which in a dense graph
    may be most of it. So the variance around the degrees' prediction is taken where it is lower.
    """
    n_pairs = math.comb(network.n_nodes, 2)
    dispersion = float(np.square(weights).mean(dtype=np.float64)) - len(weights) / max(1, n_pairs)
    if n_pairs > network.n_nodes and weights.min() < weights.max():
        # Each degree was fitted, and takes one degree of freedom.
        freedom = 1 - network.n_nodes / n_pairs
        dispersion = min(dispersion, _residual_dispersion(network, weights.astype(np.float64)) / freedom)
    return max(dispersion, TUNING.min_dispersion)


def _residual_dispersion(network: Network, weights: NDArray[np.float64]) -> float:
    """Return the mean of (weight - expected)² / expected over all pairs, from sums over the edges.

    Pairs count either alike, as in Pearson's statistic, or by their expected weight. The first suits
    groups of quiet nodes and the second groups of hubs, so the larger is returned.
    """
    degrees, total = network.degrees(weights), weights.sum()
    squares = degrees**2
    scale = 2 * total / (degrees.sum() ** 2 - squares.sum())
    expected = scale * degrees[network.ends[:, 0]] * degrees[network.ends[:, 1]]
    alike = (weights @ (weights / expected) - total) / math.comb(network.n_nodes, 2)
    expected_squares = scale**2 * (squares.sum() ** 2 - squares @ squares) / 2
    return float(max(alike, (weights @ (weights - 2 * expected) + expected_squares) / total))
