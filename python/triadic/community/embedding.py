"""Spectral embeddings of a network, and k-means on their rows."""

import math
import warnings
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from ..data.labels import Codes
from .eigen import Decomposition, Eigen, leading, random_block, synchronize
from .network import Network
from .slices import Block, Slices, summed_times

#: k-means is seeded with a sample of this many rows, plus this many for each group.
SAMPLE = (500, 30)
N_SEEDINGS = 4


def unit_rows(block: Block) -> Block:
    """Rows that are zero, up to rounding, stay zero."""
    norms = np.sqrt(np.einsum("ij,ij->i", block, block))[:, None]
    return np.asarray(np.divide(block, norms, out=np.zeros_like(block), where=norms > 1e-7 * norms.max()))


def normalized_eigenvectors(
    network: Network,
    values: NDArray[Any],
    k: int,
    regularization: float,
    spectrum: Literal["largest", "magnitude"],
    limits: tuple[float, int],
    rng: np.random.Generator,
) -> Eigen:
    """Decompose D^-½ M D^-½, for M with these values on the edges. `limits` are tol and products."""
    matrix = network.slices((values * network.scales(values, regularization)).astype(np.float32)[:, None])
    start = random_block(network.n_nodes, k, np.float32, rng)
    return leading(lambda block: summed_times(matrix, block), start, k, spectrum, *limits)


def decompose(slices: Slices, k: int, tol: float, max_steps: int, rng: np.random.Generator) -> Decomposition:
    """Start from the top eigenvectors of Σ S², where random starts often end in a poor optimum."""
    start = random_block(slices.n_nodes, k, slices.dtype, rng)
    basis = leading(slices.squared_times, start, k, "positive", max(tol, 1e-2), min(max_steps, 100)).vectors
    result = synchronize(slices, np.ascontiguousarray(basis), tol, max_steps)
    # Any rotation is as good; this one puts the columns in order of their energy.
    energies, rotation = np.linalg.eigh(result.energy)
    return result._replace(
        basis=result.basis @ rotation[:, ::-1].astype(slices.dtype), energy=np.diag(energies[::-1])
    )


def _seeds(points: Block, k: int, count: int, rng: np.random.Generator) -> Block:
    """Return `count` sets of centres by greedy k-means++, all at once: count × k × dimension."""
    n, trials, runs = len(points), 2 + int(math.log(k)), np.arange(count)
    norms = np.einsum("ij,ij->i", points, points)
    doubled = np.ascontiguousarray(-2 * points.T)
    chosen = np.empty((count, k), np.intp)
    nearest = np.full((count, n), 4 * norms.max() + 1e-30, points.dtype)
    for step in range(k):
        totals = np.cumsum(nearest + 1e-30, axis=1, dtype=np.float64)
        drawn = np.array([own.searchsorted(own[-1] * rng.random(trials)) for own in totals])
        distances = (points[drawn.ravel()] @ doubled).reshape(count, trials, n)
        distances += norms
        distances += norms[drawn][..., None]
        np.minimum(distances, nearest[:, None], out=distances)
        best = distances.sum(axis=2).argmin(axis=1)
        chosen[:, step] = drawn[runs, best]
        nearest = np.maximum(distances[runs, best], 0)
    return points[chosen[np.argsort(nearest.sum(axis=1))]]


def k_means(points: Block, k: int, n_init: int, rng: np.random.Generator) -> Codes:
    """Return exactly `k` groups, even if fewer points than that are distinct.

    Many seedings are drawn on a sample, and only the `n_init` best are iterated on all points.
    """
    size = SAMPLE[0] + SAMPLE[1] * k
    sample = points if len(points) <= size else points[rng.choice(len(points), size, replace=False)]
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        starts = _seeds(sample.astype(np.float32), k, N_SEEDINGS, rng)[:n_init]
        fits = (KMeans(k, init=centres, tol=1e-3, max_iter=100).fit(points) for centres in starts)
        model = min(fits, key=lambda fit: fit.inertia_)
    labels: Codes = model.labels_.astype(np.uint32)
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        labels[np.flatnonzero(labels == np.bincount(labels).argmax())[-1]] = empty
    return labels
