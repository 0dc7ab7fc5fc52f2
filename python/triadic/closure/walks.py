"""Katz and PageRank scores. Both are entries of (I - N)⁻¹ for a symmetric, non-negative N."""

import math
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import eigsh

from .. import _core
from .._parallel import blas_threads
from ..data import Events
from ..data.labels import Codes

WALKS = ("katz", "weighted_katz", "pagerank", "weighted_pagerank")
DAMPING = 0.85
#: Up to this many connected nodes the whole inverse is computed, within a second.
MAX_DENSE = 4000
#: Below this, threads gain nothing, and one thread gives the same bits for any `n_jobs`.
MIN_THREADED = 1500
#: The iterative solve's bound on the error of a column of the inverse, whose norm is about 1.
ACCURACY = 1e-6


class Walks:
    """The score of a pair is the sum of its entries in both directions."""

    def __init__(self, events: Events, name: str, n_jobs: int | None) -> None:
        self.projection, self.n_jobs = events._project(n_jobs), n_jobs
        weights = events.to_graph(n_jobs)._adjacency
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
        if self.roots is None:
            entries *= 2
        else:
            roots = self.roots.astype(entries.dtype)
            ratio = roots[i] / roots[j]
            ratio += 1 / ratio
            entries *= ratio
            entries *= 1 - DAMPING
        return entries

    def scorer(self) -> _core.Scorer:
        """For large graphs only edges that are in a triangle are solved; other pairs give NaN."""
        if self.is_dense:
            return _core.matrix_sum(self.projection, self._invert(), self.rows)
        needed = self.projection.edge_triangles(self.n_jobs) > 0
        values = np.full(len(needed), np.nan)
        values[needed] = self._solve(self.projection.ends()[needed])
        return _core.edge_sum(self.projection, values)

    def score(self, rows: Codes) -> NDArray[np.float64]:
        """Score any sets, by solving for their pairs."""
        pairs = rows[:, list(combinations(range(rows.shape[1]), 2))]
        return np.asarray(self._solve(pairs.reshape(-1, 2)).reshape(len(rows), -1).sum(axis=1), np.float64)

    def _invert(self) -> NDArray[np.float32]:
        # No term of this inverse cancels, so single precision gives each entry about six digits.
        # The tiny constant keeps long paths from underflowing into slow, denormal numbers.
        n = self.matrix.shape[0]
        system = (sparse.eye_array(n) - self.matrix).astype(np.float32).toarray()
        system -= 1e-18
        with blas_threads(self.n_jobs if n >= MIN_THREADED else 1):
            factor, _ = lapack.spotrf(system.T, overwrite_a=True, clean=False)
            inverse = lapack.spotri(factor, overwrite_c=True)[0].T
        return np.asarray(self._both_ways(inverse, np.arange(n)[:, None], np.arange(n)), np.float32)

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
        entries[wanted[:, 0] == wanted[:, 1]] = 0
        return self._both_ways(entries, wanted[:, 0], wanted[:, 1])


def _largest_eigenvalue(weights: sparse.csr_array) -> float:
    if weights.shape[0] < 100:
        return max(1.0, float(np.linalg.eigvalsh(weights.toarray())[-1]))
    with blas_threads(1):
        return float(eigsh(weights, 1, which="LA", v0=np.ones(weights.shape[0]), tol=1e-7)[0][0])
