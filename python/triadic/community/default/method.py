"""The default method from end to end, for a given number of communities or for "auto"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..components import components_of
from ..network import Network
from ..options import Options
from ..result import UNASSIGNED, Clustering
from ..tuning import TUNING
from .evidence import Evidence
from .scan import Scan, Trial
from .search import Search


@dataclass(frozen=True)
class Selection:
    """How "auto" came to its number."""

    #: The number of communities in each component that has any, the largest component first.
    counts: tuple[int, ...]
    #: Whether the limit on the number of communities, and not the evidence, ended the search.
    at_limit: bool


@dataclass(frozen=True, kw_only=True)
class DefaultClustering(Clustering):
    view: str
    evidence: pd.DataFrame
    selection: Selection | None = None


def cluster_into(network: Network, k: int, options: Options, rng: np.random.Generator) -> DefaultClustering:
    """Return the best partition into `k` groups. The network must have at most `k` components."""
    search = Search(network, options, rng)
    if options.motif is None or options.motif == "triangle":
        proposals = search.by_edges(k)
        best = search.choose(search.with_triangles(k, proposals) or proposals)
        trial = Trial(best, search.evidence(best))
    else:
        trial = Trial(search.by_motif(k, options.motif), Evidence(*[np.nan] * 4))
    return _clustering(search, {k: trial}, k, k)


def cluster_automatically(
    network: Network, most: int, options: Options, rng: np.random.Generator
) -> DefaultClustering:
    """Find up to `most` communities. The view and the evidence are those of the largest component."""
    results, nodes, counts = [], [], []
    for own, scan in _scans(network, most, options, rng):
        results.append(_clustering(scan.search, scan.trials, scan.best, TUNING.max_spectral_groups))
        nodes.append(own)
        counts.append(scan.best)
    selection = Selection(tuple(counts), at_limit=sum(counts) == most)
    return replace(_joined(results, nodes, network.n_nodes), selection=selection)


def rough_labels(network: Network, most: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """As the labels of `cluster_automatically`, from the dense groups of single runs of Louvain."""
    options = Options(motif=None, init=None, tol=None, max_iter=None, is_rough=True)
    labels, count = np.full(network.n_nodes, UNASSIGNED), 0
    for nodes, scan in _scans(network, most, options, rng):
        labels[nodes] = scan.trials[scan.best].proposal.fit.labels + count
        count += scan.best
    return labels


def _scans(
    network: Network, most: int, options: Options, rng: np.random.Generator
) -> Iterator[tuple[NDArray[np.intp], Scan]]:
    """Yield the nodes and the finished scan of each component that is large enough.

    A component counts if it holds a share of all the nodes with edges. It also counts if it has
    that share of an average community's nodes, and is no mere tree, as random fragments are.
    """
    components = components_of(network)
    sizes = np.bincount(components)
    order, ends = np.argsort(components, kind="stable"), np.cumsum(sizes)
    n_major = int((sizes >= max(2, TUNING.small_component * sizes[sizes > 1].sum())).sum())
    counts: list[int] = []

    def scanned(component: int) -> tuple[NDArray[np.intp], Scan]:
        own = order[ends[component] - sizes[component] : ends[component]]
        # Each of the major components that follow is left one community.
        room = max(1, most - sum(counts) - max(0, n_major - component - 1))
        scan = Scan(Search(network.restricted(own), options.restricted(own), rng), min(room, len(own)))
        scan.run()
        counts.append(scan.best)
        return own, scan

    yield scanned(0)
    wanted = sizes >= max(2, TUNING.small_component * sizes[0] / counts[0])
    if wanted[1:].any():
        wanted &= (np.arange(len(sizes)) < n_major) | _has_cycle(network, components, sizes)
    for component in np.flatnonzero(wanted[1:]) + 1:
        if sum(counts) < most:
            yield scanned(int(component))


def _has_cycle(network: Network, components: NDArray[np.intp], sizes: NDArray[np.intp]) -> NDArray[np.bool_]:
    """For each component, whether it has more links than a tree. An event of s members is s - 1 links."""
    return np.bincount(components, np.diff(network.links.indptr)) >= 2 * sizes


def _clustering(search: Search, trials: dict[int, Trial], k: int, most_dimensions: int) -> DefaultClustering:
    proposal = trials[k].proposal
    embedding = proposal.sketch.embedding
    numbers = sorted(trials)
    rows = [(*trials[own].evidence, trials[own].proposal.view.name) for own in numbers]
    return DefaultClustering(
        labels=proposal.fit.labels,
        confidence=search.confidence(proposal),
        embedding=search.edges.embedding(min(k, most_dimensions)) if embedding is None else embedding,
        view=proposal.view.name,
        evidence=pd.DataFrame(rows, pd.Index(numbers, name="n_clusters"), [*Evidence._fields, "view"]),
    )


def _joined(
    results: list[DefaultClustering], nodes: list[NDArray[np.intp]], n_nodes: int
) -> DefaultClustering:
    """Give each component its own labels, and its own columns of the embedding."""
    # A further component that is one community needs only one column.
    blocks = [
        result.embedding if index == 0 or result.labels.any() else np.ones((len(result.labels), 1))
        for index, result in enumerate(results)
    ]
    labels, confidence = np.full(n_nodes, UNASSIGNED), np.zeros(n_nodes)
    embedding = np.zeros((n_nodes, sum(block.shape[1] for block in blocks)))
    label = column = 0
    for result, own, block in zip(results, nodes, blocks, strict=True):
        labels[own], embedding[own, column : column + block.shape[1]] = result.labels + label, block
        confidence[own] = result.confidence
        label, column = label + int(result.labels.max()) + 1, column + block.shape[1]
    return replace(results[0], labels=labels, embedding=embedding, confidence=confidence)
