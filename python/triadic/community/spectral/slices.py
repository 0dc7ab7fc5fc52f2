"""Sets of symmetric matrices that are only ever multiplied with blocks of vectors."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ... import _core
from ...data.labels import Codes

Block = NDArray[np.floating]
Rows = NDArray[np.integer] | slice


class Slices(Protocol):
    n_nodes: int
    dtype: np.dtype[Any]

    def products(self, block: Block) -> Iterator[tuple[Rows, Block]]:
        """Yield, for each slice S, rows that include all its non-empty ones, and those rows of S @ block."""

    def squared_times(self, block: Block) -> Block:
        """Return Σ S² @ block."""


class EdgeSlices:
    """Slices whose entries lie on given edges. One pass over memory multiplies them all."""

    def __init__(self, n_nodes: int, ends: Codes, values: Any, n_jobs: int | None) -> None:
        """`values` is edges × slices, dense or sparse, in single or double precision."""
        if sparse.issparse(values):
            by_slice = sparse.csc_array(values)
            offsets, edges, data = by_slice.indptr, by_slice.indices, by_slice.data
        else:
            kept = [np.flatnonzero(own != 0) for own in values.T]
            offsets, edges = np.cumsum([0, *map(len, kept)]), np.concatenate(kept)
            data = np.concatenate([own[rows] for own, rows in zip(values.T, kept, strict=True)])
        self.n_nodes, self.dtype, self._n_jobs = n_nodes, data.dtype, n_jobs
        self._stack = _core.Stack(
            n_nodes, ends, (offsets.astype(np.uintp), edges.astype(np.uint32), data), n_jobs
        )
        offsets, nodes = self._stack.rows()
        self._parts: list[tuple[Rows, slice]] = [
            (slice(None) if end - start == n_nodes else nodes[start:end].astype(np.intp), slice(start, end))
            for start, end in pairwise(offsets.tolist())
            if end > start
        ]

    def products(self, block: Block) -> Iterator[tuple[Rows, Block]]:
        stacked = self._stack.times(block, False, self._n_jobs)
        return ((rows, stacked[part]) for rows, part in self._parts)

    def squared_times(self, block: Block) -> Block:
        return self._stack.times(self._stack.times(block, False, self._n_jobs), True, self._n_jobs)


def summed_times(slices: Slices, block: Block) -> Block:
    """Return Σ S @ block."""
    total = None
    for rows, product in slices.products(block):
        if total is None and isinstance(rows, slice):
            total = product
        else:
            total = np.zeros_like(block) if total is None else total
            total[rows] += product
    return np.zeros_like(block) if total is None else total


def degree_scales(
    n_nodes: int, ends: Codes, values: NDArray[Any], regularization: float
) -> NDArray[np.float64]:
    """Return D^-½, for D the row sums plus `regularization` times their mean; 0 for empty rows."""
    return inverse_roots(np.bincount(ends.ravel(), np.repeat(values, 2), n_nodes), regularization)


def inverse_roots(sums: NDArray[Any], regularization: float) -> NDArray[np.float64]:
    scales = np.zeros(len(sums))
    scales[sums > 0] = (sums[sums > 0] + regularization * sums.mean()) ** -0.5
    return scales


def edge_scales(
    n_nodes: int, ends: Codes, values: NDArray[Any], regularization: float
) -> NDArray[np.float64]:
    """Return the factor that D^-½ M D^-½ puts on each edge of M."""
    scales = degree_scales(n_nodes, ends, values, regularization)
    return scales[ends[:, 0]] * scales[ends[:, 1]]
