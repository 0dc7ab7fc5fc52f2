"""The ties of each period apart: a network whose nodes are visits."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..groups import Groups, indicator
from ..ties import Ties

Indices = NDArray[np.intp]


class Layers:
    """Arrays with a value for each visit follow `nodes` and `periods`: by node, and then by period."""

    def __init__(self, groups: Groups, n_jobs: int | None) -> None:
        self.n_nodes, self.n_periods = len(groups), groups.n_periods
        self.nodes, self.periods, _ = groups.visits
        self._ties = Ties(groups.layered(), n_jobs)
        self.degrees, self.unit = self._ties.degrees, self._ties.unit
        #: The weight of one independent event, with all its members.
        self.event_unit = self.unit * float(np.average(groups.sizes, weights=groups.weights * groups.sizes))
        squares, totals = (np.bincount(self.nodes, self.degrees * own) for own in (self._ties.units, 1))
        #: For each visit, the weight of one observation of its node.
        self.units = squares[self.nodes] / totals[self.nodes]
        ends = np.cumsum(np.bincount(self.periods, minlength=self.n_periods))
        #: Each period's visits.
        self.by_period = np.split(np.argsort(self.periods, kind="stable"), ends[:-1])

    def by_group(self, labels: NDArray[np.intp]) -> sparse.csr_array:
        """Visits × groups: the weight of the ties to each group, given each visit's group."""
        return self._ties.by_group(labels, int(labels.max()) + 1)

    def inside(self, labels: NDArray[np.intp]) -> NDArray[np.float64]:
        """For each visit, its ties to its own group, in observations."""
        return self._ties.inside(labels) / self.unit

    def volumes(self, labels: NDArray[np.intp], k: int) -> NDArray[np.float64]:
        """Groups × periods: the weight of the members' ties."""
        cells = labels * self.n_periods + self.periods
        return np.asarray(np.bincount(cells, self.degrees, k * self.n_periods), float).reshape(k, -1)

    def between(self, labels: NDArray[np.intp]) -> tuple[Indices, Indices, Indices, NDArray[np.float64]]:
        """Return two groups, a period, and the ties between them then. Ties inside a group count twice."""
        cells = indicator(labels * self.n_periods + self.periods, (int(labels.max()) + 1) * self.n_periods)
        table = (cells.T @ self.by_group(labels)).tocoo()
        first, periods = np.divmod(table.row.astype(np.intp), self.n_periods)
        return first, table.col.astype(np.intp), periods, table.data
