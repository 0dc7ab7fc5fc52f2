"""What all clustering methods share."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._checks import one_of, plural, whole_number
from .._parallel import blas_threads, check_jobs
from ..data import Graph
from ..data.internal import adjacency_of, project
from ..data.labels import Codes
from ..io import as_graph
from .slices import Block

#: Embeddings are dense, nodes × groups.
MAX_CLUSTERS = 2000
MAX_EMBEDDING = 1e9


@dataclass(frozen=True)
class Clustering:
    labels: Codes
    embedding: Block
    converged: bool = True
    #: Further fitted attributes.
    extras: dict[str, Any] = field(default_factory=dict)


def check_clusters(name: str, value: object, graph: Graph) -> int:
    k = whole_number(name, value, 1)
    if k > len(graph):
        raise ValueError(f"{name} is {k:,}, but the graph has only {plural(len(graph), 'node')}")
    if k > MAX_CLUSTERS or k * len(graph) > MAX_EMBEDDING:
        raise ValueError(
            f"{name} is limited to {MAX_CLUSTERS:,}, and nodes times groups to {MAX_EMBEDDING:.0e}"
        )
    return k


class Clusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Gives every node one of `n_clusters_` labels, numbered from the largest group down."""

    undirected: str
    random_state: Any
    n_jobs: int | None
    graph_: Graph
    labels_: NDArray[np.intp]
    embedding_: NDArray[np.float64]
    n_clusters_: int

    def _cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        raise NotImplementedError

    def fit(self, graph: Any, y: None = None) -> Self:
        """Cluster a graph, or the weighted graph of some events; anything that `as_graph` takes."""
        check_jobs(self.n_jobs)
        mutual = one_of("undirected", self.undirected, ("either", "mutual")) == "mutual"
        graph = as_graph(graph).to_undirected(mutual=True) if mutual else as_graph(graph)
        if not graph.n_edges:
            raise ValueError(
                f"the graph has no {'mutual ' * mutual}edges, so there is nothing to cluster its nodes by"
            )
        seed = self.random_state
        rng = (
            seed
            if isinstance(seed, np.random.Generator)
            else np.random.default_rng(check_random_state(seed).randint(2**31))
        )
        # The blocks are too thin for more threads to pay, and one gives the same bits every time.
        with blas_threads(1):
            result = self._cluster(graph, rng)
        if not result.converged:
            warnings.warn(
                "the eigen-iteration stopped at its limit of steps", ConvergenceWarning, stacklevel=2
            )
        _, first, labels, sizes = np.unique(
            result.labels, return_index=True, return_inverse=True, return_counts=True
        )
        labels = np.argsort(np.lexsort((first, -sizes)))[labels]
        self.graph_, self.labels_, self.n_clusters_ = graph, labels, len(sizes)
        self.embedding_ = result.embedding.astype(np.float64)
        for name, value in result.extras.items():
            setattr(self, name, value)
        return self

    @property
    def communities_(self) -> list[set[Hashable]]:
        """The groups, as sets of the nodes' own labels."""
        check_is_fitted(self)
        nodes = self.graph_.nodes[np.argsort(self.labels_, kind="stable")]
        return [set(part.tolist()) for part in np.split(nodes, np.cumsum(np.bincount(self.labels_))[:-1])]

    @property
    def triangle_densities_(self) -> NDArray[np.float64]:
        """K × K × K: the share of the triples from the groups a, b and c that are triangles."""
        check_is_fitted(self)
        k, projection = self.n_clusters_, project(self.graph_, self.n_jobs)
        table = _core.triangle_table(projection, self.labels_.astype(np.uint32), k, self.n_jobs).reshape(
            k, k, k
        )
        ordered = sum(table.transpose(axes) for axes in permutations(range(3)))
        (a, b, c) = np.ogrid[:k, :k, :k]
        sizes = np.bincount(self.labels_).astype(np.float64)
        triples = sizes[a] * (sizes[b] - (a == b)) * (sizes[c] - (a == c) - (b == c))
        return np.asarray(ordered / np.maximum(triples, 1))

    def to_frame(self) -> pd.DataFrame:
        """Return each `node` with its `community`."""
        check_is_fitted(self)
        return pd.DataFrame({"node": self.graph_.nodes, "community": self.labels_})

    def summary(self) -> pd.DataFrame:
        """Return each community's size, the share of its ties that stay inside, and its hubs."""
        check_is_fitted(self)
        edges = adjacency_of(self.graph_.to_undirected()).tocoo()
        own, other = self.labels_[edges.row], self.labels_[edges.col]
        inside = np.bincount(edges.row, edges.data * (own == other), len(self.labels_))
        nodes = self.to_frame().assign(inside=inside, all=edges.sum(axis=1))
        groups = nodes.sort_values(["inside", "all"], ascending=False).groupby("community")
        hubs = groups.head(4).groupby("community").node.agg(lambda labels: ", ".join(map(str, labels)))
        return pd.DataFrame(
            {
                "nodes": groups.size(),
                "ties inside": groups["inside"].sum() / groups["all"].sum(),
                "best connected": hubs,
            }
        )
