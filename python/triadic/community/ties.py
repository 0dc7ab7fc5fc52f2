"""The weighted ties that the block model explains, from a graph's edges or from groups."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from .. import _core
from .groups import Groups, Visits, indicator, lists_of
from .spectral.slices import Block
from .weights import damped, fit_activity, pair_dispersion


class Ties:
    """The ties are `pairs`, plus F Fᵀ for the F of `large`. By chance they would be X Xᵀ, for the X of
    `activity`. Both products are meant without their diagonals, and are never formed.

    Weights are no Poisson counts. As in quasi-likelihood, log-likelihoods are divided by a variance
    over a mean. `dispersion` takes that of a pair, which is right for comparing partitions. `units`
    take for each node the weight of one independent observation, which errs on the side of caution.
    """

    def __init__(self, source: sparse.csr_array | Groups, n_jobs: int | None) -> None:
        self.n_nodes, self.n_jobs = (
            len(source) if isinstance(source, Groups) else int(source.shape[0]),
            n_jobs,
        )
        n = self.n_nodes
        if isinstance(source, Groups):
            # In these units a pair's dispersion is 1, so that the groups' sizes get their due as a prior.
            totals = source.weights * source.sizes
            scale = totals.sum() / (totals @ (source.units / (source.sizes - 1)))
            self.pairs, self.large = source.pairs * scale, source.large * np.sqrt(scale)
            visits, degrees = source.visits, source.by_visit(source.weights * scale)
            squares = source.members.T @ (source.weights * source.units * scale**2)
            #: A group gives each member one observation, and an edge gives one to each end.
            self.n_observations = int(source.members.nnz)
        else:
            self.pairs, self.large = damped(source), sparse.csr_array((n, 0))
            visits, degrees = Visits(np.arange(n), np.zeros(n, np.intp), self.pairs.indices), self._sums(1)
            squares, self.n_observations = self._sums(2), int(self.pairs.nnz)
        self.n_periods = source.n_periods if isinstance(source, Groups) else 1
        self.degrees = np.bincount(visits.nodes, degrees, n)
        self.units = np.divide(squares, self.degrees, out=np.ones(n), where=self.degrees > 0)
        #: The mean of `units`, over the ties.
        self.unit = float(squares.sum() / self.degrees.sum())
        activity = fit_activity(degrees, visits.periods)
        starts = np.searchsorted(visits.nodes, np.arange(n + 1))
        self.activity = sparse.csr_array((activity, visits.periods, starts), shape=(n, self.n_periods))
        self.dispersion = 1.0 if isinstance(source, Groups) else pair_dispersion(self.pairs, activity)
        factors = [(_arrays(factor), factor.shape[1]) for factor in (self.large, self.activity)]
        self.core = _core.Ties(_arrays(self.pairs), *factors)

    def _sums(self, power: int) -> NDArray[np.float64]:
        """For each node, the sum of its listed weights to this power."""
        starts, sums = self.pairs.indptr, np.zeros(self.n_nodes)
        rows = np.flatnonzero(np.diff(starts))
        sums[rows] = np.add.reduceat(self.pairs.data**power, starts[rows], dtype=np.float64)
        return sums

    def times(self, block: Block, scales: NDArray[np.float32]) -> Block:
        """Return S A S @ block, for the ties A and the diagonal S of `scales`.

        With several periods, what chance gives in them is swapped for what it gives in a single one.
        That keeps the degrees, and takes away what comes of being active at the same time.
        """
        product = self.core.times(block, scales, self.n_periods > 1, self.n_jobs)
        if self.n_periods > 1:
            vector = (scales * self.degrees / np.sqrt(self.degrees.sum())).astype(np.float32)
            product += np.outer(vector, vector @ block)
        return product

    def by_group(self, labels: NDArray[np.integer], k: int) -> sparse.csr_array:
        """Nodes × groups: the weight of each node's ties to each group."""
        members = indicator(labels, k)
        weights = self.pairs @ members
        if self.large.nnz:
            own = sparse.diags_array(self.large.power(2).sum(axis=1)) @ members
            weights = weights + (self.large @ (self.large.T @ members) - own).maximum(0)
        return sparse.csr_array(weights)

    def inside(self, labels: NDArray[np.integer]) -> NDArray[np.float64]:
        """For each node, the weight of its ties to its own group. A large event costs only its size."""
        pairs, large = self.pairs.tocoo(), self.large.tocoo()
        cells = pd.factorize(large.col.astype(np.int64) * (int(labels.max()) + 1) + labels[large.row])[0]
        others = np.bincount(cells, large.data)[cells] - large.data
        listed = np.bincount(pairs.row, pairs.data * (labels[pairs.row] == labels[pairs.col]), self.n_nodes)
        return np.asarray(listed + np.bincount(large.row, large.data * others, self.n_nodes), float)

    def between(self, labels: NDArray[np.integer], k: int) -> NDArray[np.float64]:
        """Groups × groups: the weight of the ties between them. Those inside a group count twice."""
        members = indicator(labels, k)
        sums, own = self.large.T @ members, members.T @ self.large.power(2).sum(axis=1)
        return np.maximum((members.T @ (self.pairs @ members) + sums.T @ sums).toarray() - np.diag(own), 0)


def _arrays(matrix: sparse.csr_array) -> tuple[Any, Any, Any]:
    return *lists_of(matrix), matrix.data.astype(np.float32, copy=False)
