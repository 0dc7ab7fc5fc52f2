"""The data as the clustering methods see it: its ties, a list of edges, and their triangles."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from .. import _core
from ..data import Events, Graph
from ..data.internal import adjacency_of, graph_from_matrix, nodes_of, project
from ..data.labels import Codes, Nodes, as_labels, encode
from .groups import Groups, among, csr_of, indicator
from .spectral.eigen import Eigen, leading, random_block
from .spectral.slices import EdgeSlices, edge_scales, summed_times
from .ties import Ties


class Network:
    """Arrays with one value for each edge follow the order of `ends`.

    `graph` keeps any directions, for the motifs that use them; `ends` has none. Each part is built
    when it is first used.
    """

    def __init__(self, source: Graph | Groups | sparse.csr_array, n_jobs: int | None) -> None:
        """A matrix must be an undirected graph's. It saves checking a part of a graph again."""
        self._source, self.n_jobs = source, n_jobs
        self.groups = source if isinstance(source, Groups) else None
        self.n_nodes = int(source.shape[0]) if isinstance(source, sparse.csr_array) else len(source)

    def restricted(self, nodes: NDArray[np.intp]) -> "Network":
        """Return the network on these ascending nodes, which must be whole components."""
        if len(nodes) == self.n_nodes:
            return self
        if self.groups is not None:
            return Network(self.groups.restricted(nodes), self.n_jobs)
        if isinstance(self._source, Graph) and self._source.directed:
            arcs = among(adjacency_of(self._source)[nodes], nodes)
            return Network(graph_from_matrix(arcs, Nodes(nodes), True), self.n_jobs)
        return Network(among(self.adjacency[nodes], nodes), self.n_jobs)

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.adjacency if self.groups is None else self.groups, self.n_jobs)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """The symmetric matrix of the weights. Of groups, it holds only the pairs that are listed."""
        if isinstance(self._source, Groups):
            return self._source.pairs.sorted_indices()
        return adjacency_of(self._source.to_undirected()) if isinstance(self._source, Graph) else self._source

    @cached_property
    def graph(self) -> Graph:
        if isinstance(self._source, Graph):
            return self._source
        return graph_from_matrix(self.adjacency.copy(), Nodes(np.arange(self.n_nodes)), False)

    @property
    def links(self) -> sparse.csr_array:
        """A symmetric matrix that has the network's components."""
        return self.adjacency if self.groups is None else self.groups.links

    @cached_property
    def projection(self) -> _core.Projection:
        return project(self.graph, self.n_jobs)

    @cached_property
    def ends(self) -> Codes:
        """Edges × 2: the nodes that each edge joins."""
        return self.projection.ends()

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """For each edge, its weight over the largest."""
        if not self.graph.weighted:
            return np.ones(len(self.ends))
        weights = self.adjacency[self.ends[:, 0], self.ends[:, 1]]
        return np.asarray(np.maximum(weights / weights.max(), 1e-12))

    @cached_property
    def tie_weights(self) -> NDArray[np.float32]:
        """For each edge, its weight among the `ties`."""
        pairs = self.ties.pairs
        if pairs.data.min() == pairs.data.max():
            return np.full(len(self.ends), pairs.data[0], np.float32)
        return np.asarray(pairs.sorted_indices()[self.ends[:, 0], self.ends[:, 1]], np.float32)

    @cached_property
    def triangles(self) -> NDArray[np.uint32]:
        """For each edge, the number of its triangles."""
        return self.projection.edge_triangles(self.n_jobs)

    def by_group(self, labels: NDArray[np.integer]) -> sparse.csr_array:
        """Nodes × groups: the weight of each node's edges to each group, or of its ties from events."""
        k = int(labels.max()) + 1
        return self.adjacency @ indicator(labels, k) if self.groups is None else self.ties.by_group(labels, k)

    def slice_sums(self, labels: Codes, dtype: Any) -> sparse.csr_array:
        """Edges × groups: each edge's common neighbours in each group."""
        n_groups = int(labels.max(initial=0)) + 1
        offsets, groups, counts = _core.slice_sums(self.projection, labels, n_groups, self.n_jobs)
        return csr_of(counts.astype(dtype), groups, offsets, n_groups)

    def slices(self, values: Any) -> EdgeSlices:
        return EdgeSlices(self.n_nodes, self.ends, values, self.n_jobs)

    def scales(self, values: NDArray[Any], regularization: float) -> NDArray[np.float64]:
        return edge_scales(self.n_nodes, self.ends, values, regularization)

    def eigenvectors(
        self,
        values: NDArray[Any],
        k: int,
        rng: np.random.Generator,
        *,
        spectrum: Literal["largest", "magnitude"],
        regularization: float,
        tol: float,
        max_iter: int,
    ) -> Eigen:
        """Return the first `k` eigenpairs of D^-½ M D^-½, for M with these values on the edges.

        D holds M's row sums plus `regularization` times their mean. `tol` bounds the residuals,
        relative to the top eigenvalue, and `max_iter` the products with the matrix.
        """
        matrix = self.slices((values * self.scales(values, regularization)).astype(np.float32)[:, None])
        start = random_block(self.n_nodes, k, np.float32, rng)
        return leading(lambda block: summed_times(matrix, block), start, k, spectrum, tol, max_iter)

    def matrix(self, values: NDArray[Any], edges: Any = slice(None)) -> sparse.csr_array:
        """The symmetric matrix with these values on these edges."""
        i, j = self.ends[edges].astype(np.int32).T
        return sparse.csr_array((np.tile(values, 2), (np.r_[i, j], np.r_[j, i])), shape=(self.n_nodes,) * 2)


def group_codes(labels: Any, graph: Events | Graph, name: str) -> Codes:
    """Number the groups in sorted order. Takes one label for each node, or a mapping from nodes.

    Missing labels form one more group.
    """
    if isinstance(labels, pd.Series) and not nodes_of(graph).index.isin(labels.index).all():
        labels = labels.to_numpy() if isinstance(labels.index, pd.RangeIndex) else labels
    if isinstance(labels, Mapping | pd.Series):
        if absent := [node for node in graph.nodes.tolist() if node not in labels]:
            raise ValueError(f"{name} has no label for the node {absent[0]!r}")
        labels = (
            labels.loc[nodes_of(graph).index]
            if isinstance(labels, pd.Series)
            else [labels[node] for node in graph.nodes.tolist()]
        )
    values = as_labels(labels, name)
    if len(values) != len(graph.nodes):
        raise ValueError(f"{name} has {len(values):,} labels for {len(graph.nodes):,} nodes")
    known = ~pd.isna(values)
    codes, groups = encode(values[known])
    result = np.full(len(values), len(groups), np.uint32)
    result[known] = codes
    return result
