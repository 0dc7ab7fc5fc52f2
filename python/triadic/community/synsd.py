"""Synchronized spectral decomposition, as published and as a default."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._checks import number, one_of, whole_number
from ..data import Events, Graph
from ..io import as_graph
from .clusterer import Clusterer, check_clusters, network_of
from .components import cluster_components
from .default.findings import describe_given, describe_selection
from .default.method import DefaultClustering, Selection, cluster_automatically, cluster_into
from .motifs import MOTIFS
from .network import Network, group_codes
from .options import Options
from .paper import PaperClustering, cluster_as_published
from .result import Clustering, most_clusters

Method = Callable[[Network, int, Options, np.random.Generator], Clustering]


class SynSD(Clusterer):
    """Finds communities, and groups that differ only in the triangles that they take part in.

    The default compares partitions from the edges, from the slices of the triangle tensor and from
    merged dense groups under one block model. `SynSD.paper(k)` is the published algorithm.

    Given events, the default works on the groups: each gives a member ties of the same weight in all,
    so that a large group counts less for each pair, and costs no more than its size.

    No community spans two connected components. Nodes without edges, and those of components that
    are small beside a community, are in none: their label is -1.

    Parameters
    ----------
    n_clusters
        A number, or "auto" for the number with the most evidence, which is 1 for data without
        structure. `evidence_` then shows why.
    motif
        "triangle", "wedge" or "four_cycle"; for directed graphs also "bifan", "biparallel" or
        "feed_forward". None uses only edges.
    period
        Finds who chooses whom, beyond being active in the same period. A duration such as "30d" or
        "1y" for dates; otherwise a number in the times' units, or of events if they have only an order.
    init
        The groups that define the slices: a label for each node, in node order or as a mapping,
        with any number of groups. By default the method finds its own.
    undirected
        How arcs become edges: "either" direction, or only "mutual" ones.
    method
        "default" or "paper".
    max_clusters
        The most communities that "auto" may return. By default only the limit of 2,000 holds,
        as for a given number.
    tol, max_iter
        The relative error at which eigenvectors and decompositions stop, and their most steps.
        The published method takes 1e-4 and 1,000 unless told. The default method takes 0.02 and a
        few dozen, since it refines the result.
    random_state
        A seed, a NumPy generator, or None for a new result each time.
    n_jobs
        The number of threads; None is all cores. The result does not depend on it.

    Attributes
    ----------
    labels_, communities_, confidence_, memberships_, embedding_, n_clusters_, n_unassigned_
        All methods have these, and `triangle_densities_` and `graph_`.
    view_ : str
        Which view of the graph gave the partition.
    evidence_ : DataFrame
        For the default method, a row for each number of groups that was tried. With "auto", this
        and `view_` describe the largest component.
    objectives_ : array
        For the published method, Σ ‖UᵀSU‖² after each step.

    References
    ----------
    Yu and Zhu (2020) for the synchronized spectral decomposition. Karrer and Newman (2011),
    "Stochastic blockmodels and community structure in networks", for the block model.

    Examples
    --------
    >>> SynSD(2).fit([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)]).communities_
    [{0, 1, 2}, {3, 4, 5}]
    """

    view_: str
    evidence_: pd.DataFrame
    objectives_: NDArray[np.float64]
    _selection: Selection | None = None

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        motif: str | None = "triangle",
        period: Any = None,
        init: Any = None,
        undirected: str = "either",
        method: str = "default",
        max_clusters: int | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.motif = motif
        self.period = period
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
        """The algorithm of Yu and Zhu (2020): k-means on the U that maximises Σ ‖UᵀS_lU‖².

        `init` defines the slices S_l; "hoc" takes the labels of `HigherOrderSpectral`. The other
        `options` are those of `SynSD`.
        """
        return cls(n_clusters, init=init, method="paper", **options)

    def _cluster(self, data: Events | Graph, rng: np.random.Generator) -> Clustering:
        published = one_of("method", self.method, ("default", "paper")) == "paper"
        options = self._options(data, published)
        if not published and options.motif in {"triangle", None}:
            network = network_of(data, self.period, self.n_jobs)
            return replace(self._partition(network, options, published, rng), network=network)
        if self.period is not None:
            raise ValueError("period needs the default method and motif")
        return self._partition(Network(as_graph(data), self.n_jobs), options, published, rng)

    def _partition(
        self, network: Network, options: Options, published: bool, rng: np.random.Generator
    ) -> Clustering:
        if isinstance(self.n_clusters, str) and one_of("n_clusters", self.n_clusters, ["auto"]):
            if published or options.motif not in {"triangle", None}:
                raise ValueError("n_clusters='auto' needs the default method and motif; give a number")
            most = most_clusters(network.n_nodes)
            if self.max_clusters is not None:
                most = min(most, whole_number("max_clusters", self.max_clusters, 1))
            return cluster_automatically(network, most, options, rng)
        k = check_clusters("n_clusters", self.n_clusters, network.n_nodes)
        method: Method = cluster_as_published if published else cluster_into
        return cluster_components(
            network, k, lambda part, nodes: method(part, k, options.restricted(nodes), rng)
        )

    def _options(self, data: Events | Graph, published: bool) -> Options:
        own_start = self.init is None or (isinstance(self.init, str) and one_of("init", self.init, ["hoc"]))
        return Options(
            motif=None if self.motif is None and not published else one_of("motif", self.motif, MOTIFS),
            init=None if own_start else group_codes(self.init, data, "init"),
            tol=None if self.tol is None else number("tol", self.tol),
            max_iter=None if self.max_iter is None else whole_number("max_iter", self.max_iter, 1),
        )

    def _keep(self, result: Clustering) -> None:
        self._period = self.period
        # An earlier fit may have used the other method.
        for name in ("evidence_", "objectives_", "_selection"):
            self.__dict__.pop(name, None)
        if isinstance(result, PaperClustering):
            self.view_, self.objectives_ = result.view, result.objectives
        elif isinstance(result, DefaultClustering):
            self.view_, self.evidence_, self._selection = result.view, result.evidence, result.selection

    def _findings(self) -> list[str]:
        if self._selection is not None:
            whole = len(self._selection.counts) == 1 and not self.n_unassigned_
            n_nodes = len(self.labels_) - self.n_unassigned_
            return describe_selection(self._selection, self.evidence_, n_nodes, whole)
        return super()._findings() + (describe_given(self.evidence_) if hasattr(self, "evidence_") else [])
