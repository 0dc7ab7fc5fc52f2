"""Spectral embeddings of a network, and k-means on their rows."""

import warnings
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from ..data.labels import Codes
from .eigen import Decomposition, Eigen, leading, random_block, synchronize
from .network import Network
from .slices import Block, Slices, summed_times

#: k-means places its centres with a sample of this many rows, plus this many for each group.
SAMPLE = (1000, 100)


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
    basis = leading(slices.squared_times, start, k, "positive", max(tol, 1e-3), min(max_steps, 200)).vectors
    result = synchronize(slices, np.ascontiguousarray(basis), tol, max_steps)
    # Any rotation is as good; this one puts the columns in order of their energy.
    energies, rotation = np.linalg.eigh(result.energy)
    return result._replace(
        basis=result.basis @ rotation[:, ::-1].astype(slices.dtype), energy=np.diag(energies[::-1])
    )


def k_means(points: Block, k: int, n_init: int, rng: np.random.Generator) -> Codes:
    """Return exactly `k` groups, even if fewer points than that are distinct."""
    size = SAMPLE[0] + SAMPLE[1] * k
    sample = points if len(points) <= 2 * size else points[rng.choice(len(points), size, replace=False)]
    seed = int(rng.integers(2**31))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = KMeans(k, n_init=n_init, random_state=seed).fit(sample)
        if sample is not points:
            model = KMeans(k, init=model.cluster_centers_, max_iter=3, random_state=seed).fit(points)
    labels: Codes = model.labels_.astype(np.uint32)
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        labels[np.flatnonzero(labels == np.bincount(labels).argmax())[-1]] = empty
    return labels
