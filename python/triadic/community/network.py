"""A graph as the clustering methods see it: a list of edges, and what triangles add to each."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from .. import _core
from ..data import Graph
from ..data.internal import adjacency_of, events_of, graph_from_matrix, members_of, nodes_of, project
from ..data.labels import Codes, Nodes, as_labels, encode
from .spectral.eigen import Eigen, leading, random_block
from .spectral.slices import EdgeSlices, edge_scales, summed_times


class Network:
    """Arrays with one value for each edge follow the order of `ends`.

    `graph` keeps any directions, for the motifs that use them; `ends` has none.
    """

    def __init__(
        self, graph: Graph, n_jobs: int | None, part_of: tuple["Network", NDArray[np.intp]] | None = None
    ) -> None:
        """`part_of` is the network that this one was cut from, and this one's nodes there."""
        self.graph, self.n_nodes, self.n_jobs, self._part_of = graph, len(graph), n_jobs, part_of

    def restricted(self, nodes: NDArray[np.intp]) -> "Network":
        """Return the network on these ascending nodes, which must be whole components."""
        if len(nodes) == self.n_nodes:
            return self
        adjacency = adjacency_of(self.graph)[nodes][:, nodes]
        graph = graph_from_matrix(adjacency, Nodes(self.graph.nodes[nodes]), self.graph.directed)
        return Network(graph, self.n_jobs, (self, nodes))

    @cached_property
    def projection(self) -> _core.Projection:
        return project(self.graph, self.n_jobs)

    @cached_property
    def ends(self) -> Codes:
        """Edges × 2: the nodes that each edge joins."""
        return self.projection.ends()

    @cached_property
    def incidence(self) -> sparse.csc_array | sparse.csr_array | None:
        """Nodes × events, if the graph holds the pairs of events, and not all of those are pairs."""
        if self._part_of is not None:
            whole, nodes = self._part_of
            if whole.incidence is None:
                return None
            # Picking rows from columns reads them all, which only a large part can afford.
            return (whole.incidence if 2 * len(nodes) > whole.n_nodes else whole.events_by_node)[nodes]
        events = events_of(self.graph)
        if events is None or events.sizes.max() <= 2:
            return None
        members = members_of(events).view(np.int32)
        arrays = np.ones(len(members), np.float32), members, np.r_[0, np.cumsum(events.sizes)]
        return sparse.csc_array(arrays, shape=(self.n_nodes, len(events)))

    @cached_property
    def events_by_node(self) -> sparse.csr_array:
        """`incidence`, stored by rows."""
        return sparse.csr_array(self.incidence)

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """For each edge, its weight over the largest."""
        if not self.graph.weighted:
            return np.ones(len(self.ends))
        weights = adjacency_of(self.graph.to_undirected())[self.ends[:, 0], self.ends[:, 1]]
        return np.asarray(np.maximum(weights / weights.max(), 1e-12))

    @cached_property
    def triangles(self) -> NDArray[np.uint32]:
        """For each edge, the number of its triangles."""
        return self.projection.edge_triangles(self.n_jobs)

    def degrees(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """For each node, the sum of these values over its edges."""
        first, second = (np.bincount(nodes, values, self.n_nodes) for nodes in self.ends.T)
        return np.add(first, second, dtype=np.float64)

    def slice_sums(self, labels: Codes, dtype: Any) -> sparse.csr_array:
        """Edges × groups: each edge's common neighbours in each group."""
        n_groups = int(labels.max(initial=0)) + 1
        offsets, groups, counts = _core.slice_sums(
            self.projection, self.triangles, labels, n_groups, self.n_jobs
        )
        arrays = counts.astype(dtype), groups.view(np.int32), offsets.astype(np.int64)
        return sparse.csr_array(arrays, shape=(len(self.ends), n_groups))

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


def group_codes(labels: Any, graph: Graph, name: str) -> Codes:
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
    if len(values) != len(graph):
        raise ValueError(f"{name} has {len(values):,} labels for {len(graph):,} nodes")
    known = ~pd.isna(values)
    codes, groups = encode(values[known])
    result = np.full(len(values), len(groups), np.uint32)
    result[known] = codes
    return result
