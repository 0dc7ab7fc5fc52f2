"""Connected components. No community spans two, and small ones are in no community."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .groups import lists_of
from .network import Network
from .result import Clustering
from .tuning import TUNING

Result = TypeVar("Result", bound=Clustering)


def by_size(labels: NDArray[np.integer]) -> NDArray[np.intp]:
    """Renumber groups from the largest down; of equal ones, that with the first node comes first."""
    sizes = np.bincount(labels)
    first = np.full(len(sizes), len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.argsort(np.lexsort((first, -sizes)))[labels]


def components_of(network: Network) -> NDArray[np.intp]:
    """Return each node's component, numbered from the largest down. Directions are ignored."""
    groups = network.groups
    starts, nodes = lists_of(network.adjacency if groups is None else groups.members)
    anchors = np.arange(network.n_nodes, dtype=np.uint32) if groups is None else nodes[starts[:-1]]
    labels = _core.components((starts, nodes), anchors, network.n_nodes).astype(np.intp)
    return by_size(labels) if labels.any() else labels


def cluster_components(
    network: Network, k: int, method: Callable[[Network, NDArray[np.intp]], Result]
) -> Result:
    """Find `k` communities in the components that are large enough; other nodes are unassigned.

    `method` gets the network on those components, and its nodes' indices in the whole. Small
    components are kept from it, since each would take an eigenvector that a community needs.
    """
    components = components_of(network)
    if not components.any():
        return method(network, np.arange(network.n_nodes))
    sizes = np.bincount(components)[:k]
    totals = np.cumsum(sizes)
    large = sizes >= np.maximum(2, TUNING.small_component * totals / k)
    # Smaller ones are taken only while there are fewer nodes than communities.
    count = np.count_nonzero(large | (totals - sizes < k))
    nodes = np.flatnonzero(components < count)
    part = network.restricted(nodes)
    result = method(part, nodes)
    if count > 1:
        result = replace(result, labels=_separate(part, result.labels, components[nodes], k))
    return result.spread(nodes, network.n_nodes)


def _separate(
    network: Network, labels: NDArray[np.integer], components: NDArray[np.intp], k: int
) -> NDArray[np.intp]:
    """Turn `k` groups that may span components into `k` that do not.

    The groups are cut into pieces along the components. Each component keeps its largest piece,
    and the largest other pieces make up the number. The rest join a kept piece of their component:
    the one that they have most edges to, or else the largest.
    """
    pieces = by_size(components * k + labels)
    count = pieces.max() + 1
    component_of = np.empty(count, np.intp)
    component_of[pieces] = components
    largest = np.unique(component_of, return_index=True)[1]
    kept = np.r_[largest, np.setdiff1d(np.arange(count), largest)][:k]
    targets = largest[component_of]
    targets[kept] = kept
    ends = pieces[np.column_stack(network.links.nonzero())]
    is_kept = np.isin(ends, kept)
    links, counts = np.unique(ends[~is_kept[:, 0] & is_kept[:, 1]], axis=0, return_counts=True)
    links = links[np.argsort(-counts, kind="stable")]
    sources, strongest = np.unique(links[:, 0], return_index=True)
    targets[sources] = links[strongest, 1]
    return targets[pieces]
