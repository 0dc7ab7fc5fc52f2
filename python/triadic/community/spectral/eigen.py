"""Leading eigenvectors, by Chebyshev-filtered subspace iteration (Zhou, Saad, Tiago and Chelikowsky, 2006).

The numbers in this file guard speed and rounding. They do not change what the iteration converges to.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .slices import Block

#: Up to this many nodes a dense decomposition is faster than iterating.
MAX_DENSE = 120
#: The most products in one filter, and the most by which it may favour the top of the block over
#: the bottom, in each precision, before the lower vectors drown in rounding.
MAX_DEGREE = 16
MAX_GAIN = {4: 3e3, 8: 1e6}
#: Tall blocks are worked on this many rows at a time, to stay in cache.
CACHED_ROWS = 2048


class Eigen(NamedTuple):
    values: NDArray[np.float64]
    vectors: Block
    converged: bool


def _parts(block: Block) -> list[slice]:
    return [slice(start, start + CACHED_ROWS) for start in range(0, len(block), CACHED_ROWS)]


def orthonormal(block: Block) -> Block:
    """Return an orthonormal basis, from the Gram matrix: far faster than Householder reflections."""
    parts = _parts(block)
    gram: Any = sum(wide.T @ wide for wide in (block[part].astype(np.float64) for part in parts))
    scales = np.maximum(gram.diagonal(), 1e-300) ** -0.5
    values, vectors = np.linalg.eigh(gram * scales * scales[:, None])
    if values[0] < 1e-12 * values[-1] or not values[-1] > 0:
        return np.linalg.qr(block)[0]
    transform, basis = scales[:, None] * (vectors / np.sqrt(values)) @ vectors.T, np.empty_like(block)
    for part in parts:
        basis[part] = block[part] @ transform
    return basis


def leading(
    times: Callable[[Block], Block],
    start: Block,
    k: int,
    spectrum: Literal["largest", "magnitude", "positive"],
    tol: float,
    max_products: int,
) -> Eigen:
    """Find the first `k` eigenpairs of a symmetric operator, by filtered subspace iteration.

    "largest" takes a spectrum within [-1, 1], "positive" one that is not negative, and "magnitude"
    any. A block method copes with the repeated eigenvalues of a graph in pieces, where Lanczos
    misses some or stalls. `start` should have a few more columns than `k`.
    """
    n = len(start)
    basis = np.eye(n, dtype=start.dtype) if n <= max(MAX_DENSE, 2 * start.shape[1]) else orthonormal(start)
    while True:
        product = times(basis)
        values, rotation = np.linalg.eigh((basis.T @ product).astype(np.float64))
        order = np.argsort(-np.abs(values) if spectrum == "magnitude" else -values, kind="stable")
        values, rotation = values[order], rotation[:, order].astype(basis.dtype)
        basis, product = basis @ rotation, product @ rotation
        residuals = product[:, :k] - basis[:, :k] * values[:k].astype(basis.dtype)
        top = abs(values[0])
        converged = (
            basis.shape[1] == n or np.einsum("ij,ij->j", residuals, residuals).max() <= (tol * top) ** 2
        )
        if converged or max_products <= 0:
            return Eigen(values[:k], basis[:, :k], bool(converged))

        # A Chebyshev polynomial stays within ±1 on [low, high], and grows fastest outside it.
        reach = math.sqrt(np.einsum("ij,ij->j", product, product).max())
        edge = float(np.linalg.norm(product[:, -1])) if spectrum == "magnitude" else float(values[-1])
        high = min(max(edge, 0.01 * reach) if spectrum != "largest" else max(edge, -0.9), 0.98 * reach)
        low = {"largest": -1.0, "magnitude": -high, "positive": 0.0}[spectrum]
        centre, radius = (high + low) / 2, (high - low) / 2
        # Early on, the block's values lie far below the true ones, and the filter must be short.
        error = math.sqrt(np.einsum("ij,ij->j", residuals, residuals).max())
        growth = math.acosh(max((reach + 2 * error - centre) / radius, 1.0001))
        degree = max(1, min(MAX_DEGREE, max_products, int(math.log(MAX_GAIN[basis.itemsize]) / growth)))
        previous, current = basis, (product - centre * basis) / radius
        for _ in range(degree - 1):
            following = times(current)
            for part in _parts(following):
                rows = following[part]
                if centre:
                    rows -= centre * current[part]
                rows *= 2 / radius
                rows -= previous[part]
            previous, current = current, following
        basis = orthonormal(current)
        max_products -= degree


def random_block(n_nodes: int, k: int, dtype: Any, rng: np.random.Generator) -> Block:
    """Return a start for `k` eigenvectors, with spare columns up to a whole number of vector registers."""
    return (rng.random((n_nodes, min(n_nodes, -(-(k + 3 + k // 8) // 8) * 8)), np.float32) - 0.5).astype(
        dtype
    )
