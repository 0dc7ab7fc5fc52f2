"""What all clustering methods share."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Hashable
from itertools import permutations
from numbers import Integral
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
from ..data.internal import adjacency_of
from ..io import as_graph
from .components import by_size
from .network import Network
from .result import MAX_CLUSTERS, MAX_EMBEDDING, UNASSIGNED, Clustering, count_communities, most_clusters


def check_clusters(name: str, value: object, n_nodes: int) -> int:
    k = whole_number(name, value, 1)
    if k > n_nodes:
        raise ValueError(f"{name} is {k:,}, but the graph has only {plural(n_nodes, 'node')}")
    if k > most_clusters(n_nodes):
        raise ValueError(
            f"{name} is limited to {MAX_CLUSTERS:,}, and nodes times groups to {MAX_EMBEDDING:.0e}"
        )
    return k


def _generator(seed: object) -> np.random.Generator:
    if isinstance(seed, np.random.Generator):
        return seed
    if isinstance(seed, Integral):
        seed = whole_number("random_state", seed, 0, 2**32 - 1)
    elif seed is not None and not isinstance(seed, np.random.RandomState):
        raise TypeError(f"random_state must be a whole number, a NumPy generator or None, not {seed!r}")
    return np.random.default_rng(check_random_state(seed).randint(2**31))


class Clusterer(ClusterMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Numbers `n_clusters_` communities from the largest down. A node in none has the label -1."""

    undirected: str
    random_state: Any
    n_jobs: int | None
    graph_: Graph
    labels_: NDArray[np.intp]
    embedding_: NDArray[np.float64]
    n_clusters_: int

    @abstractmethod
    def _cluster(self, network: Network, rng: np.random.Generator) -> Clustering:
        """Check the method's own parameters, and run it."""

    def _keep(self, result: Clustering) -> None:
        """Set the fitted attributes that only this method has."""

    def fit(self, graph: Any, y: Any = None) -> Self:
        """Cluster a graph, or the weighted graph of some events; anything that `as_graph` takes.

        `y` is ignored; it is there for scikit-learn's pipelines.
        """
        check_jobs(self.n_jobs)
        mutual = one_of("undirected", self.undirected, ("either", "mutual")) == "mutual"
        graph = as_graph(graph).to_undirected(mutual=True) if mutual else as_graph(graph)
        if not graph.n_edges:
            raise ValueError(
                f"the graph has no {'mutual ' * mutual}edges, so there is nothing to cluster its nodes by"
            )
        rng = _generator(self.random_state)
        # The blocks are too thin for more threads to pay, and one gives the same bits every time.
        with blas_threads(1):
            result = self._cluster(Network(graph, self.n_jobs), rng)
        if not result.converged:
            warnings.warn(
                "the eigen-iteration stopped at its limit of steps", ConvergenceWarning, stacklevel=2
            )
        labels, assigned = np.full(len(graph), UNASSIGNED, np.intp), result.labels != UNASSIGNED
        labels[assigned] = by_size(result.labels[assigned])
        self.graph_, self.labels_, self.n_clusters_ = graph, labels, int(labels.max()) + 1
        self.embedding_ = result.embedding.astype(np.float64, copy=False)
        self._keep(result)
        return self

    @property
    def n_unassigned_(self) -> int:
        """The number of nodes in no community: those without edges, and those of small components."""
        check_is_fitted(self)
        return int(np.count_nonzero(self.labels_ == UNASSIGNED))

    @property
    def communities_(self) -> list[set[Hashable]]:
        """The communities, as sets of the nodes' own labels. Unassigned nodes are in none."""
        check_is_fitted(self)
        nodes = self.graph_.nodes[np.argsort(self.labels_, kind="stable")]
        starts = np.cumsum(np.bincount(self.labels_ + 1))[:-1]
        return [set(part.tolist()) for part in np.split(nodes, starts)[1:]]

    @property
    def triangle_densities_(self) -> NDArray[np.float64]:
        """K × K × K: the share of the triples from the communities a, b and c that are triangles."""
        check_is_fitted(self)
        k, nodes = self.n_clusters_, np.flatnonzero(self.labels_ != UNASSIGNED)
        labels, network = self.labels_[nodes], Network(self.graph_, self.n_jobs).restricted(nodes)
        table = _core.triangle_table(network.projection, labels.astype(np.uint32), k, self.n_jobs)
        table = table.reshape(k, k, k)
        ordered = sum(table.transpose(axes) for axes in permutations(range(3)))
        (a, b, c) = np.ogrid[:k, :k, :k]
        sizes = np.bincount(labels).astype(np.float64)
        triples = sizes[a] * (sizes[b] - (a == b)) * (sizes[c] - (a == c) - (b == c))
        return np.asarray(ordered / np.maximum(triples, 1))

    def to_frame(self) -> pd.DataFrame:
        """Return each `node` with its `community`, which is -1 for a node in none."""
        check_is_fitted(self)
        return pd.DataFrame({"node": self.graph_.nodes, "community": self.labels_})

    def summary(self) -> pd.DataFrame:
        """Return each community's size, the share of its ties that stay inside, and its hubs.

        If some nodes are in no community, a last row, numbered -1, counts them.
        """
        check_is_fitted(self)
        edges = adjacency_of(self.graph_.to_undirected()).tocoo()
        own, other = self.labels_[edges.row], self.labels_[edges.col]
        inside = np.bincount(edges.row, edges.data * (own == other), len(self.labels_))
        nodes = self.to_frame().assign(inside=inside, all=edges.sum(axis=1))
        groups = nodes.sort_values(["inside", "all"], ascending=False).groupby("community")
        hubs = groups.head(4).groupby("community").node.agg(lambda labels: ", ".join(map(str, labels)))
        table = pd.DataFrame(
            {
                "nodes": groups.size(),
                "ties inside": groups["inside"].sum() / groups["all"].sum(),
                "best connected": hubs,
            }
        )
        if self.n_unassigned_:
            table.loc[UNASSIGNED, ["ties inside", "best connected"]] = np.nan, "(in no community)"
        return table.sort_index(key=lambda labels: labels % (self.n_clusters_ + 1))

    def describe(self) -> list[str]:
        """Return sentences that say what was found, and how many nodes are in no community."""
        check_is_fitted(self)
        sentences = self._findings()
        if count := self.n_unassigned_:
            isolated = np.diff(adjacency_of(self.graph_.to_undirected()).indptr) == 0
            alone = int(np.count_nonzero(isolated & (self.labels_ == UNASSIGNED)))
            kinds = {"without ties": alone, "in smaller components": count - alone}
            reasons = ", and ".join(f"{number:,} {kind}" for kind, number in kinds.items() if number)
            verb = "is" if count == 1 else "are"
            sentences.append(f"{plural(count, 'node')} {verb} in no community (label -1): {reasons}.")
        return sentences

    def _findings(self) -> list[str]:
        nodes = plural(len(self.labels_) - self.n_unassigned_, "node")
        return [f"{nodes} were put into {count_communities(self.n_clusters_)}, the number asked for."]
