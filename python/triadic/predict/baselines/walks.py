"""Katz and PageRank scores. Both are entries of (I - N)⁻¹ for a symmetric, non-negative N."""

import math
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import eigsh

from ... import _core
from ..._parallel import blas_threads
from ...data import Events
from ...data.internal import adjacency_of, project
from ...data.labels import Codes
from .inverse import inverse

WALKS = ("katz", "weighted_katz", "pagerank", "weighted_pagerank")
DAMPING = 0.85
#: Up to this many connected nodes the inverse is dense, and takes under a second.
MAX_DENSE = 4000
#: Below this, threads gain nothing, and one thread gives the same bits for any `n_jobs`.
MIN_THREADED = 1500
#: The iterative solve's bound on the error of a column of the inverse, whose norm is about 1.
ACCURACY = 1e-6


class Walks:
    """The score of a pair is the sum of its entries in both directions."""

    def __init__(self, events: Events, name: str, n_jobs: int | None) -> None:
        self.projection, self.n_jobs = project(events, n_jobs), n_jobs
        weights = adjacency_of(events.to_graph(n_jobs))
        weights = weights if name.startswith("weighted") else weights.sign()
        degrees = np.diff(weights.indptr)
        connected = np.argsort(degrees, kind="stable")[(degrees == 0).sum() :]
        #: Each node's row. Unconnected nodes share the last one, which is empty.
        self.rows = np.full(len(degrees), len(connected), np.uint32)
        self.rows[connected] = np.arange(len(connected))
        weights = weights[connected][:, connected]
        weights.resize(len(connected) + 1, len(connected) + 1)

        self.roots = None
        if name.endswith("pagerank"):
            self.roots = np.sqrt(np.maximum(weights.sum(axis=1), 1))
            scale = sparse.diags_array(1 / self.roots)
            self.matrix, self.radius = DAMPING * (scale @ weights @ scale), DAMPING
        else:
            # The largest eigenvalue is at least 1, so beta = 0.25 / it never reaches its cap of 0.5.
            self.matrix = weights * (0.25 / _largest_eigenvalue(weights))
            self.radius = 0.25

    @property
    def is_dense(self) -> bool:
        return bool(self.matrix.shape[0] <= MAX_DENSE)

    def _both_ways(
        self, entries: NDArray[np.floating], i: NDArray[np.integer], j: NDArray[np.integer]
    ) -> NDArray[np.floating]:
        # Only two unconnected nodes share a row.
        entries = np.where(i == j, 0, entries)
        if self.roots is None:
            return 2 * entries
        ratio = self.roots[i] / self.roots[j]
        return np.asarray((1 - DAMPING) * entries * (ratio + 1 / ratio))

    def on_edges(self) -> _core.Scorer:
        """Return a scorer of cliques. Other sets may get NaN, and need `score`."""
        ends = self.projection.ends()
        if self.is_dense:
            core, _, columns = self._invert()
            i, j = self.rows[ends].T
            i, j = np.where(core[j], (i, j), (j, i))
            values = self._both_ways(columns[i, np.cumsum(core)[j] - 1].astype(np.float64), i, j)
        else:
            needed = self.projection.edge_triangles(self.n_jobs) > 0
            values = np.full(len(needed), np.nan)
            values[needed] = self._solve(ends[needed])
        return _core.edge_sum(self.projection, values.astype(np.float64, copy=False))

    def on_all_pairs(self) -> _core.Scorer:
        """Return a scorer of any sets; the graph must be small enough for a dense inverse."""
        _, spread, columns = self._invert()
        rows = np.arange(len(columns))
        values = self._both_ways(spread @ columns.T, rows[:, None], rows)
        return _core.matrix_sum(self.projection, values.astype(np.float32), self.rows)

    def score(self, rows: Codes) -> NDArray[np.float64]:
        """Score any sets, by solving for their pairs."""
        pairs = rows[:, list(combinations(range(rows.shape[1]), 2))]
        return np.asarray(self._solve(pairs.reshape(-1, 2)).reshape(len(rows), -1).sum(axis=1), np.float64)

    def _invert(self) -> tuple[NDArray[np.bool_], sparse.csr_array, NDArray[np.float32]]:
        """Return the core, the map P from it to all nodes, and the core's columns of the inverse.

        No two nodes outside the core are joined, so they are eliminated exactly: off its diagonal
        the inverse is P (Pᵀ (I - N) P)⁻¹ Pᵀ.
        """
        core, identity = _cover_edges(self.matrix), sparse.eye_array(self.matrix.shape[0])
        choose = sparse.diags_array(core.astype(np.float64))
        spread = sparse.csr_array(choose + (identity - choose) @ self.matrix)[:, core]
        # No term of this inverse cancels, so single precision gives each entry about six digits.
        # The tiny constant keeps long paths from underflowing into slow, denormal numbers.
        system = (sparse.csr_array(identity - self.matrix)[core] @ spread).astype(np.float32).toarray()
        system -= 1e-18
        with blas_threads(self.n_jobs if len(system) >= MIN_THREADED else 1):
            inverse(system)
        spread = spread.astype(np.float32)
        return core, spread, spread @ system

    def _solve(self, pairs: Codes) -> NDArray[np.floating]:
        # Rows ascend by degree. Solving for the end of higher degree needs far fewer columns.
        wanted = np.sort(self.rows[pairs], axis=1)
        rate = self.radius / (1 + math.sqrt(1 - self.radius**2))
        n_steps = math.ceil(math.log(ACCURACY * (1 - self.radius) / 2, rate))
        matrix = sparse.csr_array(self.matrix)
        arrays = (
            matrix.indptr.astype(np.uintp),
            matrix.indices.astype(np.uint32),
            matrix.data.astype(np.float32),
        )
        entries = _core.resolvent_entries(arrays, self.radius, wanted, n_steps, self.n_jobs)
        return self._both_ways(entries, wanted[:, 0], wanted[:, 1])


def _cover_edges(matrix: sparse.csr_array) -> NDArray[np.bool_]:
    """Return rows that hold an end of every edge: all but unjoined ones, taken from the first rows."""
    earlier, core = sparse.tril(matrix, format="csr"), np.ones(matrix.shape[0], bool)
    free = np.arange(len(core)) < len(core) - 1
    for _ in range(3):
        loose = free & (earlier @ free == 0)
        core &= ~loose
        free &= ~loose & (matrix @ loose == 0)
    return core


def _largest_eigenvalue(weights: sparse.csr_array) -> float:
    if weights.shape[0] < 100:
        return max(1.0, float(np.linalg.eigvalsh(weights.toarray())[-1]))
    with blas_threads(1):
        return float(eigsh(weights, 1, which="LA", v0=np.ones(weights.shape[0]), tol=1e-7)[0][0])
