"""Synchronized spectral decomposition, as published and as a default."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from .._checks import number, one_of, whole_number
from ..data import Graph
from ..data.internal import adjacency_of, graph_from_matrix
from ..data.labels import Codes, Nodes
from .baselines import N_INIT, higher_order_clustering, spectral_clustering
from .clusterer import Clusterer, Clustering, check_clusters
from .embedding import decompose, k_means
from .evidence import scan
from .motifs import MOTIFS, motif_slices
from .network import Network, group_codes
from .search import Search

#: A component is too small to be a group below this share of an average group.
SMALL_COMPONENT = 0.1
#: From this size on, the published method runs in single precision where that can reach `tol`.
MIN_SINGLE_EDGES = 10_000


class SynSD(Clusterer):
    """Finds communities, and groups that differ only in the triangles that they take part in.

    The default compares partitions from the edges, from the slices of the triangle tensor and from
    merged dense groups under one block model. `SynSD.paper(k)` is the published algorithm.

    Every node gets a label. By default, nodes without edges and components too small to be a group
    take no part in the fit, and join the largest group.

    Parameters
    ----------
    n_clusters
        A number, or "auto" to choose up to `max_clusters`; `evidence_` then shows why.
    motif
        "triangle", "wedge", "bifan" (for directed graphs) or "four_cycle". None uses only edges.
    init
        The groups that define the slices: a label for each node, in node order or as a mapping,
        with any number of groups. By default the method finds its own.
    undirected
        How arcs become edges: "either" direction, or only "mutual" ones.
    method
        "default" or "paper".
    tol, max_iter
        The published method's stopping rule.

    Attributes
    ----------
    labels_, communities_, embedding_, n_clusters_, triangle_densities_, graph_
    view_ : str
        Which view of the graph gave the partition.
    evidence_ : DataFrame
        For each number of groups that was tried, the gains of its best partition.
    objectives_ : array
        For the published method, Σ ‖UᵀSU‖² after each step.

    Examples
    --------
    >>> SynSD(2).fit([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)]).communities_
    [{0, 1, 2}, {3, 4, 5}]
    """

    view_: str
    evidence_: pd.DataFrame
    objectives_: NDArray[np.float64]

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        motif: str | None = "triangle",
        init: Any = None,
        undirected: str = "either",
        method: str = "default",
        max_clusters: int = 30,
        tol: float = 1e-4,
        max_iter: int = 1000,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.motif = motif
        self.init = init
        self.undirected = undirected
        self.method = method
        self.max_clusters = max_clusters
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def paper(cls, n_clusters: int, init: Any = "hoc", **options: Any) -> Self:
        """The algorithm of Yu and Zhu (2020): k-means on the U that maximises Σ ‖UᵀS_lU‖²."""
        return cls(n_clusters, init=init, method="paper", **options)

    def _cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        published = one_of("method", self.method, ("default", "paper")) == "paper"
        motif = None if self.motif is None and not published else one_of("motif", self.motif, MOTIFS)
        own_start = self.init is None or (isinstance(self.init, str) and one_of("init", self.init, ["hoc"]))
        init = None if own_start else group_codes(self.init, graph, "init")
        if not (isinstance(self.n_clusters, str) and one_of("n_clusters", self.n_clusters, ["auto"])):
            k = check_clusters("n_clusters", self.n_clusters, graph)
            if published:
                return self._as_published(Network(graph, self.n_jobs), k, str(motif), init, rng)
            return self._by_default(graph, [k], motif, init, rng)
        if published or motif not in {"triangle", None}:
            raise ValueError("n_clusters='auto' needs the default method and motif; give a number")
        most = min(whole_number("max_clusters", self.max_clusters, 2), max(2, len(graph) // 2))
        return self._by_default(
            graph, list(range(2, check_clusters("max_clusters", most, graph) + 1)), motif, init, rng
        )

    def _as_published(
        self, network: Network, k: int, motif: str, init: Codes | None, rng: np.random.Generator
    ) -> Clustering:
        tol = number("tol", self.tol)
        max_steps = whole_number("max_iter", self.max_iter, 1)
        if init is None and motif == "triangle":
            init = higher_order_clustering(network, k, 0, rng).labels
        elif init is None:
            init = spectral_clustering(network, network.weights, k, 1, rng).labels
        dtype = np.float32 if tol >= 1e-4 and len(network.ends) >= MIN_SINGLE_EDGES else np.float64
        result = decompose(motif_slices(network, init, motif, None, dtype), k, tol, max_steps, rng)
        extras = {"view_": f"{motif} slices", "objectives_": np.array(result.objectives)}
        return Clustering(k_means(result.basis, k, N_INIT, rng), result.basis, result.converged, extras)

    def _by_default(
        self, graph: Graph, counts: list[int], motif: str | None, init: Codes | None, rng: np.random.Generator
    ) -> Clustering:
        kept = _main_components(graph, counts[0] if len(counts) == 1 else 10, counts[0])
        main = (
            graph
            if kept.all()
            else graph_from_matrix(
                adjacency_of(graph)[kept][:, kept], Nodes(graph.nodes[kept]), graph.directed
            )
        )
        search = Search(Network(main, self.n_jobs), motif, None if init is None else init[kept], rng)
        best, evidence = scan(search, counts)
        labels = np.full(len(graph), np.bincount(best.labels).argmax(), np.uint32)
        embedding = np.zeros((len(graph), best.embedding.shape[1]))
        labels[kept], embedding[kept] = best.labels, best.embedding
        return Clustering(labels, embedding, extras={"view_": best.view, "evidence_": evidence})


def _main_components(graph: Graph, n_groups: int, at_least: int) -> NDArray[np.bool_]:
    """Small components would each take an eigenvector, which a real group needs."""
    # In a symmetric matrix the strong components are the weak ones, and are found without a transpose.
    component = connected_components(adjacency_of(graph), directed=not graph.directed, connection="strong")[1]
    sizes = np.bincount(component)
    smallest = max(2, min(SMALL_COMPONENT * sizes[sizes > 1].sum() / n_groups, sizes.max() / 2))
    smallest = min(smallest, -np.partition(-sizes[component], at_least - 1)[at_least - 1])
    return sizes[component] >= smallest
