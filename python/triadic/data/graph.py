"""Labelled nodes with sparse edges."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from .. import _core
from .._checks import plural
from .._notebook import as_html
from .arrays import as_array
from .labels import Labels, Nodes, encode, flatten

#: Far above real graphs; a file or a shape that declares more would only exhaust memory.
MAX_NODES = 200_000_000


def check_node_count(count: int) -> None:
    if count > MAX_NODES:
        raise ValueError(f"{count:,} nodes are past the limit of {MAX_NODES:,}")


class Graph:
    """An immutable graph, optionally weighted or directed. Self-loops are left out.

    Parameters
    ----------
    edges
        Pairs of labels. Without weights, a repeated edge counts once.
    nodes
        All labels, in the order to keep. By default, the sorted labels of the edges.
    weights
        One for each edge; 0 means no edge. Repeats in one direction add up. An undirected edge
        that is listed in both directions gets the larger of the two weights.
    directed
        Whether the pairs are arcs from the first node to the second.

    Examples
    --------
    >>> Graph([(1, 2), (2, 1), (2, 2), (2, 3)])
    <Graph: 3 nodes, 2 edges>
    """

    #: The events that it was made from, if any.
    _events: Any = None

    def __init__(
        self,
        edges: Iterable[Iterable[Hashable]],
        nodes: Iterable[Hashable] | None = None,
        weights: ArrayLike | None = None,
        directed: bool = False,
    ) -> None:
        ends, sizes = flatten(edges, "edges")
        if (sizes != 2).any():
            raise ValueError(f"an edge must have two nodes, not {sizes[sizes != 2][0]}")
        codes, known = encode(ends, nodes)
        self._build(codes.reshape(-1, 2), known, weights, directed)

    @classmethod
    def from_adjacency(
        cls, matrix: Any, nodes: Iterable[Hashable] | None = None, directed: bool | None = None
    ) -> Self:
        """Build a graph from a square matrix; by default it is directed if that is not symmetric."""
        matrix = matrix if sparse.issparse(matrix) else as_array("an adjacency matrix", matrix)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"an adjacency matrix must be square, not of shape {matrix.shape}")
        if matrix.dtype.kind not in "biuf":
            raise TypeError(f"an adjacency matrix must hold real numbers, not {matrix.dtype}")
        n = matrix.shape[0]
        check_node_count(n)
        known = Nodes(np.arange(n)) if nodes is None else encode(np.empty(0), nodes)[1]
        if len(known) != n:
            raise ValueError(f"there are {len(known):,} nodes for a matrix of {n:,} rows")
        adjacency = sparse.csr_array(matrix, dtype=np.float64, copy=True)
        adjacency.check_format()
        adjacency.sum_duplicates()
        return cls._from_matrix(adjacency, known, directed)

    @classmethod
    def _from_codes(
        cls, ends: NDArray[np.integer], nodes: Nodes, weights: ArrayLike | None, directed: bool | None = False
    ) -> Self:
        graph = cls.__new__(cls)
        graph._build(ends, nodes, weights, directed)
        return graph

    @classmethod
    def _from_matrix(cls, adjacency: sparse.csr_array, nodes: Nodes, directed: bool | None) -> Self:
        graph = cls.__new__(cls)
        graph._adopt(adjacency, nodes, directed)
        return graph

    def _build(
        self, ends: NDArray[np.integer], nodes: Nodes, weights: ArrayLike | None, directed: bool | None
    ) -> None:
        values = np.ones(len(ends)) if weights is None else as_array("weights", weights, np.float64)
        if values.shape != (len(ends),):
            raise ValueError(f"there are {len(ends):,} edges but {values.size:,} weights")
        _check_weights(values)
        rows, columns = ends.astype(np.int32).T
        adjacency = sparse.csr_array((values, (rows, columns)), shape=(len(nodes), len(nodes)))
        if weights is None:
            adjacency.data[:] = 1
        self._adopt(adjacency, nodes, directed)

    def _adopt(self, adjacency: sparse.csr_array, nodes: Nodes, directed: bool | None) -> None:
        if adjacency.diagonal().any():
            rows = np.repeat(np.arange(len(nodes)), np.diff(adjacency.indptr))
            adjacency.data[rows == adjacency.indices] = 0
        _check_weights(adjacency.data)
        adjacency.eliminate_zeros()
        if not directed:
            transposed = adjacency.T.tocsr()
            if directed is None:
                # Similarities that were computed are often symmetric only up to rounding.
                directed = not (
                    np.array_equal(adjacency.indptr, transposed.indptr)
                    and np.array_equal(adjacency.indices, transposed.indices)
                    and np.allclose(adjacency.data, transposed.data, rtol=1e-6, atol=0)
                )
            if not directed:
                adjacency = adjacency.maximum(transposed)
        self._adjacency = adjacency
        self._nodes = nodes
        self._directed = bool(directed)
        self._notes: tuple[str, ...] = ()
        self._projection: _core.Projection | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_projection": None}

    def __len__(self) -> int:
        return len(self._nodes)

    def __repr__(self) -> str:
        edges = plural(self.n_edges, "arc" if self.directed else "edge")
        return f"<Graph: {plural(len(self), 'node')}, {edges}{', weighted' if self.weighted else ''}>"

    def _repr_html_(self) -> str:
        return as_html([], self.summary().to_frame("Graph").T, items=self.notes)

    @property
    def nodes(self) -> Labels:
        """The nodes' labels, as a read-only array."""
        return self._nodes.labels

    @property
    def adjacency(self) -> sparse.csr_array:
        """A copy of the weights, in node order; symmetric unless the graph is directed."""
        return self._adjacency.copy()

    @property
    def directed(self) -> bool:
        """Whether the edges are arcs, from the row's node to the column's."""
        return self._directed

    @property
    def weighted(self) -> bool:
        """Whether any weight is other than 1."""
        return bool((self._adjacency.data != 1).any())

    @property
    def n_edges(self) -> int:
        """The number of edges, or of arcs."""
        return int(self._adjacency.nnz) // (1 if self.directed else 2)

    @property
    def notes(self) -> tuple[str, ...]:
        """How the source was understood, and what was left out of it."""
        return self._notes

    def to_undirected(self, mutual: bool = False) -> Self:
        """Join nodes with an arc in either direction, or only those with `mutual` arcs.

        An edge weighs the larger of its two arcs, or if mutual the smaller.
        """
        if not self.directed:
            return self
        arcs = self._adjacency
        return self._from_matrix(arcs.minimum(arcs.T) if mutual else arcs.copy(), self._nodes, False)

    def to_frame(self) -> pd.DataFrame:
        """Return the edge list: `source`, `target` and `weight`."""
        edges = (self._adjacency if self.directed else sparse.triu(self._adjacency)).tocoo()
        frame = self._nodes.frame(np.column_stack(edges.coords), ["source", "target"])
        return frame.assign(weight=edges.data)

    def summary(self) -> "pd.Series[Any]":
        """Return the numbers of nodes and edges, and the kind of graph."""
        facts = {
            "nodes": len(self),
            "edges": self.n_edges,
            "directed": self.directed,
            "weighted": self.weighted,
        }
        return pd.Series(facts, dtype=object)

    def _project(self, n_jobs: int | None) -> _core.Projection:
        if self._projection is None:
            adjacency = self.to_undirected()._adjacency
            neighbors = adjacency.indices.astype(np.int32, copy=False).view(np.uint32)
            self._projection = _core.Projection.of_graph(adjacency.indptr.astype(np.uintp), neighbors, n_jobs)
        return self._projection


def _check_weights(weights: NDArray[np.float64]) -> None:
    valid = (weights >= 0) & (weights < np.inf)
    if not valid.all():
        raise ValueError(f"weights must be finite and not negative, but one is {weights[~valid][0]}")
