"""Gives the communities of successive periods matching numbers, and names what changed."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from ..result import UNASSIGNED
from ..tuning import TUNING
from .layers import Layers

Table = NDArray[np.int32]


class Change(NamedTuple):
    period: int
    kind: str
    before: tuple[int, ...]
    after: tuple[int, ...]


def present(layers: Layers, labels: NDArray[np.intp], roots: NDArray[np.intp]) -> Table:
    """Return periods × nodes: each node's root, from its first visit to its last, and else -1."""
    table = np.full((layers.n_periods, layers.n_nodes), UNASSIGNED, np.int32)
    groups, last = np.full(layers.n_nodes, UNASSIGNED), np.full(layers.n_nodes, -1)
    np.maximum.at(last, layers.nodes, layers.periods)
    for period, visits in enumerate(layers.by_period):
        groups[layers.nodes[visits]] = labels[visits]
        nodes = np.flatnonzero((groups != UNASSIGNED) & (last >= period))
        table[period, nodes] = roots[groups[nodes], period]
    return table


def overlaps(
    before: Table, after: Table, k: int, weights: NDArray[np.float64] | None = None
) -> sparse.coo_array:
    """Return k × k: the number of nodes with each two labels, or the sum of their weights."""
    both = (before != UNASSIGNED) & (after != UNASSIGNED)
    values = np.ones(both.sum(), np.intp) if weights is None else weights[both]
    table = sparse.coo_array((values, (before[both], after[both])), shape=(k, k))
    table.sum_duplicates()
    return table


def numbered(roots: Table) -> Table:
    """Return the table of `present` with each community's number in place of its root.

    Numbers pass from one period to the next so that most nodes keep theirs. A community that gets
    none takes the one that its root last had, if that is free, unless it is all newcomers.
    """
    k, is_there = int(roots.max()) + 1, roots != UNASSIGNED
    staying = (is_there[1:] & is_there[:-1]).sum() / max(is_there[:-1].sum(), 1)
    table, last, count = np.full_like(roots, UNASSIGNED), np.full(k, UNASSIGNED), 0
    for period, own in enumerate(roots):
        sizes, numbers = np.bincount(own[is_there[period]], minlength=k), np.full(k + 1, UNASSIGNED)
        flows = overlaps(table[period - 1] if period else table[0], own, max(k, count))
        (sources, rows), (targets, columns) = (np.unique(ends, return_inverse=True) for ends in flows.coords)
        shared = sparse.coo_array((flows.data, (rows, columns)), shape=(len(sources), len(targets))).toarray()
        rows, columns = linear_sum_assignment(shared + (sources[:, None] == last[targets]) / 2, maximize=True)
        counts = shared[rows, columns]
        is_same = (2 * counts > shared.sum(axis=1)[rows]) | (2 * counts > shared.sum(axis=0)[columns])
        numbers[targets[columns[is_same]]] = sources[rows[is_same]]
        inherited = np.bincount(flows.col, flows.data, k)
        unmatched = np.flatnonzero((sizes > 0) & (numbers[:-1] == UNASSIGNED))
        for root in unmatched[np.argsort(-sizes[unmatched], kind="stable")]:
            # Where few nodes stay from one period to the next, none may do so by chance.
            is_new = (
                not inherited[root] and staying * sizes[root] > math.log(roots.size) + TUNING.change_margin
            )
            if is_new or last[root] == UNASSIGNED or last[root] in numbers:
                last[root], count = count, count + 1
            numbers[root] = last[root]
        last[sizes > 0] = numbers[:-1][sizes > 0]
        table[period] = numbers[own]
    return table


def changes(table: Table, layers: Layers) -> Iterator[Change]:
    """Yield the births, splits, merges and deaths in the table of `numbered`, in order of time.

    A new community splits from an old one whose members make most of its ties, and else is born.
    Ties count, not nodes, since most nodes of a community may be passers-by. Merges mirror that.
    """
    k = int(table.max()) + 1
    sizes = np.array([np.bincount(own[own != UNASSIGNED], minlength=k) for own in table])
    volumes = layers.volumes(table[layers.periods, layers.nodes].astype(np.intp), k) / layers.event_unit
    is_born, dies = _absent_before(volumes, sizes), _absent_before(volumes[:, ::-1], sizes[::-1])[::-1]

    def main_ties(period: int, other: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The communities that the `other` period lacks, and where most of their ties' nodes are then."""
        visits = layers.by_period[period]
        nodes = layers.nodes[visits]
        flows = overlaps(
            table[period, nodes], table[other, nodes], k, layers.degrees[visits] / layers.event_unit
        )
        kept = (sizes[other, flows.row] == 0) & (2 * flows.data > volumes[flows.row, period])
        return flows.row[kept], flows.col[kept]

    for period in range(1, len(table)):
        before, after = sizes[period - 1 : period + 1]
        (split, sources), (merged, targets) = main_ties(period, period - 1), main_ties(period - 1, period)
        for source in np.unique(sources).tolist():
            parts = [source] * bool(after[source]) + split[sources == source].tolist()
            if len(parts) > 1:
                yield Change(period, "split", (source,), tuple(parts))
        for target in np.unique(targets).tolist():
            parts = [target] * bool(before[target]) + merged[targets == target].tolist()
            if len(parts) > 1:
                yield Change(period, "merge", tuple(parts), (target,))
        for number in np.setdiff1d(np.flatnonzero(is_born[period]), split).tolist():
            yield Change(period, "birth", (), (number,))
        for number in np.setdiff1d(np.flatnonzero(dies[period - 1]), merged).tolist():
            yield Change(period, "death", (number,), ())


def _absent_before(volumes: NDArray[np.float64], sizes: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Periods × communities: whether it first appears then, and is too active to have gone unseen before."""
    totals, is_there = volumes.sum(axis=0), sizes > 0
    shares = volumes.sum(axis=1) / np.maximum(totals @ is_there, 1e-12)
    missed = np.outer(np.cumsum(totals) - totals, shares)
    return (
        is_there & (np.cumsum(is_there, axis=0) == 1) & (missed > math.log(sizes.size) + TUNING.change_margin)
    )
