"""Events as the default method sees them: distinct groups, each with a weight and a period."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import gammaln

from .. import _core
from ..data import Events
from ..data.internal import members_of
from ..data.labels import Codes
from .tuning import TUNING


class Visits(NamedTuple):
    """A visit is a node in a period in which it is active. They are sorted by node, and then by period."""

    nodes: NDArray[np.intp]
    periods: NDArray[np.intp]
    #: For each member of each group, its visit.
    codes: NDArray[np.integer]


@dataclass(frozen=True)
class Groups:
    """A group that met again in one period is listed once. Events of a single node are left out.

    A group gives each member ties of its weight in all, spread evenly over the other members.
    """

    #: Groups × nodes.
    members: sparse.csr_array
    periods: NDArray[np.intp]
    n_periods: int
    weights: NDArray[np.float64]
    #: How much of a group's weight is one independent observation: 1, unless it met more than by chance.
    units: NDArray[np.float64]
    n_jobs: int | None

    @classmethod
    def of(
        cls,
        events: Events,
        periods: NDArray[np.intp] | None = None,
        afresh: bool = False,
        n_jobs: int | None = None,
    ) -> Self:
        """`periods` number each event's period, from 0.

        Where the question is who belongs together, a group that meets again and again is one
        observation. Where it is who is together in each period, take its meetings there `afresh`.
        """
        matrix, n_periods = incidence_of(events), 1 if periods is None else int(periods.max(initial=0)) + 1
        periods = np.zeros(len(events), np.intp) if periods is None else periods
        rows = np.flatnonzero(events.sizes > 1)
        if len(rows) < len(events):
            matrix, periods = matrix[rows], periods[rows]
        sets = _core.number_groups(lists_of(matrix), n_jobs).astype(np.intp)
        codes = sets if n_periods == 1 else pd.factorize(sets * n_periods + periods)[0]
        # Codes count up in the order of first appearance.
        is_first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
        rows, counts = np.flatnonzero(is_first), np.bincount(codes).astype(np.float64)
        groups = cls(matrix[rows], periods[rows], n_periods, counts, np.ones(len(rows)), n_jobs)
        if sets.max(initial=-1) + 1 == len(sets):
            return groups
        if not afresh:
            return groups._damped(sets[is_first])
        # One meeting could be a stray, and a burst of them could be one affair; a habit lies between.
        groups = groups._damped(np.arange(len(rows)))
        return replace(groups, units=np.sqrt(groups.units))

    def _damped(self, sets: NDArray[np.intp]) -> Self:
        """Let meetings beyond one more than chance gives count by their logarithm.

        Such repeats have heavy tails, and as they are, a few groups would decide everything. Busy
        nodes meet often by chance alone; damping that too would make them seem to avoid each other.
        Groups with the same number in `sets` are not independent.
        """
        counts, kinds = self.weights, pd.factorize(self.sizes * self.n_periods + self.periods)[0]
        # Starting from below keeps a group's own repeats from making its members seem busy.
        weights, usual = 1 + np.log(counts), np.ones(len(counts))
        for _ in range(TUNING.damping_rounds):
            usual = 1 + np.bincount(kinds, weights)[kinds] * self._chances(weights)
            weights = np.minimum(counts, usual) * (1 + np.log(np.maximum(counts / usual, 1)))
        units = np.bincount(sets, weights) / (1 + np.bincount(sets, usual - 1))
        return replace(self, weights=weights, units=np.maximum(units, 1)[sets])

    def _chances(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each group's chance among the events of its size and period, if members are drawn by activity."""
        visits, activity = self.visits, self.by_visit(weights)
        shares = activity / np.maximum(np.bincount(visits.periods, activity), 1)[visits.periods]
        logs = self._attendance @ np.log(np.maximum(shares, 1e-300))
        return np.exp(logs + gammaln(np.arange(self.sizes.max() + 1) + 1)[self.sizes])

    def __len__(self) -> int:
        """The number of nodes, as for a graph."""
        return int(self.members.shape[1])

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        return np.diff(self.members.indptr).astype(np.intp)

    @cached_property
    def visits(self) -> Visits:
        """With a single period, each node has one, even if it is in no group."""
        if self.n_periods == 1:
            return Visits(np.arange(len(self)), np.zeros(len(self), np.intp), self.members.indices)
        keys = self.members.indices.astype(np.intp) * self.n_periods + np.repeat(self.periods, self.sizes)
        codes, keys = pd.factorize(keys, sort=True)
        return Visits(keys // self.n_periods, keys % self.n_periods, codes)

    @cached_property
    def _attendance(self) -> sparse.csr_array:
        """Groups × visits."""
        codes = self.visits.codes.astype(self.members.indptr.dtype, copy=False)
        return sparse.csr_array(
            (np.ones(len(codes)), codes, self.members.indptr), shape=(len(self.sizes), len(self.visits.nodes))
        )

    def by_visit(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each visit, the sum of these values over its groups."""
        return np.asarray(values @ self._attendance)

    def layered(self) -> Self:
        """Return the same groups with a node for each visit, so that no two periods share a node."""
        return replace(self, members=self._attendance)

    def select(self, rows: NDArray[np.integer]) -> Self:
        """Return some of the groups, on all the nodes."""
        fields = self.members[rows], self.periods[rows], self.n_periods, self.weights[rows], self.units[rows]
        return type(self)(*fields, self.n_jobs)

    def restricted(self, nodes: NDArray[np.intp]) -> Self:
        """Return the groups of these ascending nodes, which must be whole components, coded by them."""
        part = self.select(np.sort(self._by_first[nodes].indices))
        return replace(part, members=among(part.members, nodes))

    @cached_property
    def _by_first(self) -> sparse.csr_array:
        """Nodes × groups, with each group at its first member only."""
        count, first = len(self.sizes), self.members.indices[self.members.indptr[:-1]]
        return sparse.csr_array((np.ones(count, bool), (first, np.arange(count))), shape=(len(self), count))

    @cached_property
    def links(self) -> sparse.csr_array:
        """Edges from each group's first member to the others. They connect what all pairs would."""
        links = (self._by_first @ self.members).astype(np.float64)
        # The first member is the one with the lowest index.
        links = sparse.triu(links, 1, "csr")
        return sparse.csr_array(links + links.T)

    @cached_property
    def pair_weights(self) -> NDArray[np.float64]:
        """The weight that each group gives to each of its pairs."""
        return self.weights / (self.sizes - 1)

    @cached_property
    def _is_listed(self) -> NDArray[np.bool_]:
        """Small groups have their pairs listed, and so have larger ones while all listed pairs are few."""
        counts = np.bincount(self.sizes)
        sizes = np.arange(len(counts), dtype=np.float64)
        is_cheap = np.cumsum(counts * sizes * (sizes - 1) / 2) <= TUNING.cheap_pairs
        return np.asarray((is_cheap | (sizes <= TUNING.max_listed_size))[self.sizes])

    @cached_property
    def pairs(self) -> sparse.csr_array:
        """Nodes × nodes: the ties from the groups that are listed."""
        listed, n = self._is_listed, len(self)
        members = self.members if listed.all() else self.members[listed]
        starts, others, sums = _core.pair_sums(lists_of(members), self.pair_weights[listed], n, self.n_jobs)
        return csr_of(sums, others, starts, n)

    @cached_property
    def large(self) -> sparse.csr_array:
        """Nodes × large groups: the F for which F Fᵀ, without its diagonal, holds the other ties."""
        rows = np.flatnonzero(~self._is_listed)
        part, values = self.members[rows], np.repeat(np.sqrt(self.pair_weights[rows]), self.sizes[rows])
        return sparse.csr_array((values, part.indices, part.indptr), shape=part.shape).T.tocsr()


def incidence_of(events: Events) -> sparse.csr_array:
    """Events × nodes."""
    members = members_of(events)
    return csr_of(
        np.ones(len(members), np.float32), members, np.r_[0, np.cumsum(events.sizes)], len(events.nodes)
    )


def csr_of(values: NDArray[Any], columns: Codes, starts: NDArray[np.integer], width: int) -> sparse.csr_array:
    """Return a matrix of the core's arrays. With wider `starts`, SciPy would copy the columns to match."""
    starts = starts.astype(np.int32 if len(columns) < 2**31 else np.int64)
    return sparse.csr_array((values, columns.view(np.int32), starts), shape=(len(starts) - 1, width))


def lists_of(matrix: sparse.csr_array) -> tuple[NDArray[np.uintp], Codes]:
    """Return where each row starts, and the columns of all, as the core takes them."""
    return matrix.indptr.astype(np.uintp), matrix.indices.astype(np.int32, copy=False).view(np.uint32)


def among(matrix: sparse.csr_array, nodes: NDArray[np.intp]) -> sparse.csr_array:
    """Return the columns of these ascending nodes, which must hold all of the matrix's entries."""
    if len(matrix.indices) < matrix.shape[1]:
        # Thousands of small components cannot each afford a pass over all nodes.
        columns = np.searchsorted(nodes, matrix.indices)
    else:
        codes = np.zeros(matrix.shape[1], matrix.indices.dtype)
        codes[nodes] = np.arange(len(nodes))
        columns = codes.take(matrix.indices)
    return sparse.csr_array((matrix.data, columns, matrix.indptr), shape=(matrix.shape[0], len(nodes)))


def indicator(labels: NDArray[np.integer], k: int) -> sparse.csr_array:
    """Nodes × groups: 1 at each node's label."""
    return sparse.csr_array(
        (np.ones(len(labels)), labels, np.arange(len(labels) + 1)), shape=(len(labels), k)
    )
