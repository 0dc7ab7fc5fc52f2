"""What all clustering methods share."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._checks import number, one_of, plural, whole_number
from .._estimator import Estimator, check_fitted, warn_unconverged
from .._notebook import as_html
from .._parallel import blas_threads, check_jobs
from ..data import Events, Graph
from ..data.internal import events_of, nodes_of
from ..io import as_graph
from .attributes import agreement, as_attributes, summarize
from .components import by_size, components_of
from .default.block_model import BlockModel
from .eras import describe_eras
from .groups import Groups
from .inputs import as_clusterable
from .memberships import Memberships
from .network import Network
from .periods import periods_of
from .result import (
    MAX_CLUSTERS,
    MAX_EMBEDDING,
    UNASSIGNED,
    Clustering,
    count_communities,
    join_names,
    most_clusters,
)
from .tuning import TUNING

#: These hold objects of the core. A copy or a pickle builds them again when it needs them.
_NOT_STORED = ("_network", "_assigned")


def check_clusters(name: str, value: object, n_nodes: int) -> int:
    k = whole_number(name, value, 1)
    if k > n_nodes:
        raise ValueError(f"{name} is {k:,}, but the graph has only {plural(n_nodes, 'node')}")
    if k > most_clusters(n_nodes):
        raise ValueError(
            f"{name} is limited to {MAX_CLUSTERS:,}, and nodes times groups to {MAX_EMBEDDING:.0e}"
        )
    return k


def generator(seed: object) -> np.random.Generator:
    if isinstance(seed, np.random.Generator):
        return seed
    if isinstance(seed, Integral):
        seed = np.random.RandomState(whole_number("random_state", seed, 0, 2**32 - 1))
    elif seed is not None and not isinstance(seed, np.random.RandomState):
        raise TypeError(f"random_state must be a whole number, a NumPy generator or None, not {seed!r}")
    return np.random.default_rng((seed or np.random).randint(2**31))


def events_in(data: Events | Graph) -> Events | None:
    """Return the events themselves, or those that a graph was made from."""
    return data if isinstance(data, Events) else events_of(data)


def network_of(data: Events | Graph, period: Any, n_jobs: int | None) -> Network:
    """Return the network of the data's groups, or of its edges if it has no events."""
    events = events_in(data)
    periods = None if period is None else periods_of(data if events is None else events, period).codes
    return Network(as_graph(data) if events is None else Groups.of(events, periods, n_jobs=n_jobs), n_jobs)


class Clusterer(Estimator, ABC):
    """Numbers `n_clusters_` communities from the largest down. A node in none has the label -1."""

    undirected: str
    random_state: Any
    n_jobs: int | None
    labels_: NDArray[np.intp]
    embedding_: NDArray[np.float64]
    n_clusters_: int
    _data: Events | Graph
    _period: Any
    _confidence: NDArray[np.floating] | None

    @abstractmethod
    def _cluster(self, data: Events | Graph, rng: np.random.Generator) -> Clustering:
        """Check the method's own parameters, and run it."""

    def _keep(self, result: Clustering) -> None:
        """Set the fitted attributes that only this method has."""

    def fit(self, graph: Any, y: Any = None) -> Self:
        """Cluster a graph or events: anything that `as_graph` takes.

        `y` is ignored; it is there for scikit-learn's pipelines.
        """
        check_jobs(self.n_jobs)
        mutual = one_of("undirected", self.undirected, ("either", "mutual")) == "mutual"
        data = as_clusterable(graph)
        if mutual and isinstance(data, Graph):
            data = data.to_undirected(mutual=True)
        if not (data.n_edges if isinstance(data, Graph) else data.sizes.max(initial=0) > 1):
            raise ValueError(
                f"the graph has no {'mutual ' * mutual}edges, so there is nothing to cluster its nodes by"
            )
        rng = generator(self.random_state)
        # The blocks are too thin for more threads to pay, and one gives the same bits every time.
        with blas_threads(1):
            result = self._cluster(data, rng)
        if not result.converged:
            warn_unconverged("the eigen-iteration stopped at its limit of steps")
        labels, assigned = np.full(len(data.nodes), UNASSIGNED, np.intp), result.labels != UNASSIGNED
        labels[assigned] = by_size(result.labels[assigned])
        for name in ("graph_", "confidence_", "memberships_", "_memberships", *_NOT_STORED):
            self.__dict__.pop(name, None)
        self._data, self._period, self._confidence = data, None, result.confidence
        self.labels_, self.n_clusters_ = labels, int(labels.max()) + 1
        self.embedding_ = result.embedding.astype(np.float64, copy=False)
        if result.network is not None:
            self._network = result.network
        self._keep(result)
        return self

    def fit_predict(self, graph: Any, y: Any = None) -> NDArray[np.intp]:
        """Cluster as `fit` does, and return `labels_`."""
        return self.fit(graph).labels_

    def __sklearn_tags__(self) -> Any:
        return replace(super().__sklearn_tags__(), estimator_type="clusterer")

    @cached_property
    def graph_(self) -> Graph:
        """The graph that was clustered. That of events is built on first use, and counts their pairs."""
        check_fitted(self)
        return as_graph(self._data)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _NOT_STORED}

    @cached_property
    def _network(self) -> Network:
        return network_of(self._data, self._period, self.n_jobs)

    @cached_property
    def _assigned(self) -> tuple[Network, NDArray[np.intp], NDArray[np.uint32]]:
        """The network on the nodes that are in a community, those nodes, and their labels."""
        check_fitted(self)
        nodes = np.flatnonzero(self.labels_ != UNASSIGNED)
        return self._network.restricted(nodes), nodes, self.labels_[nodes].astype(np.uint32)

    @cached_property
    def confidence_(self) -> NDArray[np.float64]:
        """How sure each node's label is, from 0 to 1; 0 for a node in no community.

        It is the label's probability under the block model, given all other labels. For the default
        method it is at most the share of its own runs that agree. It takes the number of communities
        as given.
        """
        check_fitted(self)
        if self._confidence is not None:
            return self._confidence.astype(np.float64)
        network, nodes, labels = self._assigned
        confidence = np.zeros(len(self.labels_))
        confidence[nodes] = BlockModel(network, 0).posteriors(labels, False)
        return confidence

    @cached_property
    def _memberships(self) -> Memberships:
        network, _, labels = self._assigned
        return Memberships(network.ties, labels)

    @cached_property
    def memberships_(self) -> NDArray[np.float64]:
        """Nodes × communities: each node's shares, which add up to 1, or to 0 for a node in none.

        They mix the communities' typical members so as to explain the node's ties best. So a node
        with no more outside ties than is usual has nearly all of its share in its own community.
        """
        return self._memberships.shares(np.flatnonzero(self.labels_ != UNASSIGNED), len(self.labels_))

    def bridges(self, k: int = 10, *, fdr: float = 0.05) -> pd.DataFrame:
        """Return up to `k` nodes that join communities, the strongest first.

        A node joins its community to another if more of its ties go there than is usual for its
        community, and by more than chance would give a node that active. There may be none.

        Parameters
        ----------
        k
            The most rows.
        fdr
            The false discovery rate to allow. With 1, every node with more such ties than usual counts.

        Returns
        -------
        DataFrame
            The `node`; the `communities` that it joins, its own first; its `share` of `memberships_`
            outside its own; its `activity`, as a number of independent events or edges; and the `score`,
            a lower bound on the share of its ties that go to those communities beyond the usual.

        Examples
        --------
        >>> from itertools import combinations
        >>> from triadic import SynSD
        >>> edges = [*combinations(range(13), 2), *combinations(range(12, 24), 2)]
        >>> SynSD(2).fit(edges).bridges(3)[["node", "communities"]]
           node communities
        0    12      (0, 1)
        """
        table = self._memberships.bridges(whole_number("k", k), number("fdr", fdr, positive=True, high=1))
        return table.assign(node=self._data.nodes[self.labels_ != UNASSIGNED][table["node"]])

    @property
    def n_unassigned_(self) -> int:
        """The number of nodes in no community: those without edges, and those of small components."""
        check_fitted(self)
        return int(np.count_nonzero(self.labels_ == UNASSIGNED))

    @property
    def communities_(self) -> list[set[Hashable]]:
        """The communities, as sets of the nodes' own labels. Unassigned nodes are in none."""
        check_fitted(self)
        nodes = self._data.nodes[np.argsort(self.labels_, kind="stable")]
        starts = np.cumsum(np.bincount(self.labels_ + 1))[:-1]
        return [set(part.tolist()) for part in np.split(nodes, starts)[1:]]

    @property
    def triangle_densities_(self) -> NDArray[np.float64]:
        """K × K × K: the share of the triples from the communities a, b and c that are triangles."""
        check_fitted(self)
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
        """Return each `node` with its `community`, which is -1 for a node in none, and its `confidence`."""
        check_fitted(self)
        return pd.DataFrame(
            {"node": self._data.nodes, "community": self.labels_, "confidence": self.confidence_}
        )

    def summary(self, attributes: Any = None) -> pd.DataFrame:
        """Return each community's size, the share of its ties that stay inside, its hubs and its confidence.

        If some nodes are in no community, a last row, numbered -1, counts them.

        Parameters
        ----------
        attributes
            What else is known of the nodes: a table, series or mapping by their labels, or a value for
            each in node order. Nodes and values may be missing. Each attribute adds its commonest value
            in each community, with the share of the members that have it; a quantity adds its median.

        Examples
        --------
        >>> from triadic import SynSD
        >>> model = SynSD(2).fit([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)])
        >>> model.summary(list("aabbbb")).iloc[:, -2:].round(2).to_numpy().tolist()
        [['a', 0.67], ['b', 1.0]]
        """
        network, rows, labels = self._assigned
        weights = network.by_group(labels)
        inside = weights[np.arange(len(rows)), labels]
        nodes = self.to_frame().iloc[rows].assign(inside=inside, all=weights.sum(axis=1))
        groups = nodes.sort_values(["inside", "all"], ascending=False).groupby("community")
        table = pd.DataFrame(
            {
                "nodes": groups.size(),
                "ties inside": groups["inside"].sum() / groups["all"].sum(),
                "best connected": join_names(groups.head(4)),
                "confidence": groups["confidence"].mean(),
            }
        )
        if self.n_unassigned_:
            rest = {"nodes": self.n_unassigned_, "best connected": "(in no community)"}
            table = pd.concat([table, pd.DataFrame(rest, pd.Index([UNASSIGNED], name="community"))])
        if attributes is not None:
            table = table.join(summarize(as_attributes(attributes, nodes_of(self._data)), self.labels_))
        return table

    def agreement(self, attributes: Any) -> "pd.Series[float]":
        """Return the adjusted mutual information of the communities with each attribute.

        It is 1 where they are the same, and about 0 where they are unrelated. `attributes` are as
        for `summary`.

        >>> from triadic import SynSD
        >>> model = SynSD(2).fit([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)])
        >>> model.agreement(list("aaabbb")).item()
        1.0
        """
        check_fitted(self)
        return agreement(as_attributes(attributes, nodes_of(self._data)), self.labels_)

    def describe(self) -> list[str]:
        """Return sentences that say what was found, how sure it is, and whether it is mostly eras."""
        check_fitted(self)
        sentences, events = self._findings(), events_in(self._data)
        if unsure := int(np.count_nonzero((self.confidence_ < TUNING.unsure) & (self.labels_ != UNASSIGNED))):
            sentences.insert(
                1,
                f"The place of {plural(unsure, 'node')} is unsure, with a confidence below {TUNING.unsure}.",
            )
        if events is not None:
            sentences += describe_eras(events, self.labels_, self._period)
        if count := self.n_unassigned_:
            components = components_of(self._network)
            alone = int(
                np.count_nonzero((np.bincount(components) == 1)[components] & (self.labels_ == UNASSIGNED))
            )
            kinds = {"without ties": alone, "in smaller components": count - alone}
            reasons = ", and ".join(f"{own:,} {kind}" for kind, own in kinds.items() if own)
            verb = "is" if count == 1 else "are"
            sentences.append(f"{plural(count, 'node')} {verb} in no community (label -1): {reasons}.")
        return sentences

    def _repr_html_(self) -> str | None:
        return as_html(self.describe(), self.summary().round(2)) if hasattr(self, "labels_") else None

    def _findings(self) -> list[str]:
        nodes = plural(len(self.labels_) - self.n_unassigned_, "node")
        return [f"{nodes} were put into {count_communities(self.n_clusters_)}, the number asked for."]


def assigned_network(model: Clusterer) -> tuple[Network, NDArray[np.intp], NDArray[np.uint32]]:
    """For the pictures: the network on the nodes that are in a community, those nodes, and their labels."""
    return model._assigned  # noqa: SLF001
