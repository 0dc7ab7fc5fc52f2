"""Slice sums for triangles and for the other motifs."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from .. import _core
from .._advice import Refusal
from .._checks import one_of
from .._parallel import check_jobs
from ..data import Graph
from ..data.internal import adjacency_of
from ..data.labels import Codes
from ..io import as_graph
from .network import Network, group_codes
from .spectral.slices import Block, EdgeSlices, Rows, Slices, edge_scales, inverse_roots

MOTIFS = ("triangle", "wedge", "bifan", "four_cycle", "feed_forward", "biparallel")
#: The motifs that need arcs, and the one that each becomes without them.
UNDIRECTED = {"bifan": "four_cycle", "biparallel": "four_cycle", "feed_forward": "triangle"}
#: The most pairs with a common neighbour that may be listed: about 10 GB.
MAX_PAIRS = 4e8


def _arcs(graph: Graph, motif: str) -> sparse.csr_array:
    if motif in UNDIRECTED and not graph.directed:
        raise Refusal(
            f"the motif {motif} needs a directed graph; read it as one, or use the undirected motif, with",
            {"directed": True},
            {"motif": UNDIRECTED[motif]},
        )
    return adjacency_of(graph.to_undirected() if motif == "four_cycle" else graph).sign()


def _sides(graph: Graph, motif: str) -> list[sparse.csr_array]:
    """Rows are the nodes that are paired and columns their shared neighbours: sources, then targets."""
    arcs = _arcs(graph, motif)
    return [arcs, arcs.T.tocsr()] if graph.directed and motif != "four_cycle" else [arcs]


def _paths(first: sparse.sparray, second: sparse.sparray, labels: Codes) -> list[sparse.csr_array]:
    """For each group, the paths of two steps through it, by a `first` and a `second` arc; no round trips."""
    first, second = sparse.csc_array(first), sparse.csr_array(second)
    if (pairs := np.diff(first.indptr).astype(float) @ np.diff(second.indptr)) > MAX_PAIRS:
        raise ValueError(f"up to {pairs:.1e} pairs share a neighbour, past the limit of {MAX_PAIRS:.0e}")
    parts = (
        first[:, labels == group] @ second[labels == group] for group in range(labels.max(initial=0) + 1)
    )
    return [sparse.csr_array(part - sparse.diags_array(part.diagonal())) for part in parts]


def _with_another(paths: list[sparse.csr_array]) -> list[sparse.csr_array]:
    """Count each path once for each other path between the same ends."""
    others = _total(paths)
    others.data -= 1
    return [own * others for own in paths]


def _total(parts: list[sparse.csr_array]) -> sparse.csr_array:
    entries = [part.tocoo() for part in parts]
    rows, columns, values = (
        np.concatenate(own) for own in zip(*((*e.coords, e.data) for e in entries), strict=True)
    )
    return sparse.csr_array((values, (rows, columns)), shape=parts[0].shape)


def _biparallel(arcs: sparse.csr_array, labels: Codes) -> list[sparse.csr_array]:
    """Pair the source and the target, by a middle node; then the middle nodes, by the source or target."""
    sources, targets, mutual = (_paths(own, own.T, labels) for own in (arcs.T, arcs, arcs * arcs.T))
    slices = [own + own.T for own in _with_another(_paths(arcs, arcs, labels))]
    for ends, others in ((sources, _total(targets)), (targets, _total(sources))):
        # A node with arcs both ways is a shared source and a shared target, but cannot be both at once.
        slices += [own * others - both for own, both in zip(ends, mutual, strict=True)]
    return slices


def _feed_forward(network: Network, arcs: sparse.csr_array, labels: Codes) -> list[sparse.csr_array]:
    """Pair two nodes of a loop, by the third: the source, then the middle node, then the target."""
    k, (first, second) = int(labels.max(initial=0)) + 1, network.ends.T
    if not len(first):
        return [network.matrix(np.zeros(0))] * (3 * k)
    directions = np.column_stack([arcs[first, second], arcs[second, first]]) > 0
    edges, places, groups, counts = _core.feed_forward_sums(
        network.projection, directions, labels, network.n_jobs
    ).T
    sums = sparse.csc_array((counts.astype(float), (edges, places * k + groups)), shape=(len(first), 3 * k))
    return _matrices(network, sums)


def _matrices(network: Network, sums: sparse.csc_array) -> list[sparse.csr_array]:
    """Return a symmetric matrix for each column of values on the edges."""
    return [
        network.matrix(sums.data[start:end], sums.indices[start:end]) for start, end in pairwise(sums.indptr)
    ]


def _pair_slices(network: Network, labels: Codes, motif: str) -> Iterator[sparse.coo_array]:
    """Yield each slice's upper triangle: one for each group, for each way to pair the motif's nodes."""
    graph = network.graph
    if motif == "feed_forward":
        slices = _feed_forward(network, _arcs(graph, motif), labels)
    elif motif == "biparallel":
        slices = _biparallel(_arcs(graph, motif), labels)
    else:
        sides = (_paths(arcs, arcs.T, labels) for arcs in _sides(graph, motif))
        slices = [own for paths in sides for own in (paths if motif == "wedge" else _with_another(paths))]
    for own in slices:
        entries = sparse.triu(own, 1, "coo")
        entries.eliminate_zeros()
        yield entries


def slice_sums(
    graph: Any, labels: Any, motif: str = "triangle", *, n_jobs: int | None = None
) -> list[sparse.csr_array]:
    """Return one symmetric matrix for each distinct label, in the labels' sorted order.

    For triangles, `S[l][i, j]` counts the common neighbours in group l of the joined nodes i and j.
    For "wedge" i and j need not be joined; "bifan" and "four_cycle" count ordered pairs of common
    neighbours whose first is in l. On a directed graph, wedges and bifans give the slices of
    shared targets and then those of shared sources. Weights are ignored.

    "feed_forward" (a → b → c, and a → c) counts the loops on an edge whose third node is in l: first
    the slices where that is a, then b, then c. "biparallel" (a → b → d, and a → c → d) first pairs a
    with d, by b; then b with c, by a; then b with c, by d. Further arcs among the nodes do no harm.

    >>> [s.toarray()[0].tolist() for s in slice_sums([(0, 1), (0, 2), (1, 2)], ["x", "x", "y"])]
    [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
    """
    graph = as_graph(graph)
    codes = group_codes(labels, graph, "labels")
    network = Network(graph, check_jobs(n_jobs))
    if one_of("motif", motif, MOTIFS) != "triangle":
        return [(upper + upper.T).tocsr() for upper in _pair_slices(network, codes, motif)]
    return _matrices(network, network.slice_sums(codes, np.float64).tocsc())


class WedgeSlices:
    """D A diag(Z_l) Aᵀ D without its diagonal, never formed: it can be far denser than A."""

    def __init__(self, graph: Graph, labels: Codes, regularization: float | None, dtype: Any) -> None:
        self.n_nodes, self.dtype = len(graph), np.dtype(dtype)
        self._parts = []
        for arcs in _sides(graph, "wedge"):
            if regularization is not None:
                arcs = sparse.diags_array(inverse_roots(arcs @ (arcs.sum(axis=0) - 1), regularization)) @ arcs
            columns = sparse.csc_array(arcs, dtype=dtype)
            for group in np.unique(labels):
                part = columns[:, labels == group].tocsr()
                rows = np.flatnonzero(np.diff(part.indptr))
                self._parts.append((rows, part[rows], (part * part).sum(axis=1)[rows, None]))

    def products(self, block: Block) -> Iterator[tuple[Rows, Block]]:
        for rows, part, diagonal in self._parts:
            yield rows, part @ (part.T @ block[rows]) - diagonal * block[rows]

    def squared_times(self, block: Block) -> Block:
        total = np.zeros_like(block)
        for (rows, product), (_, part, diagonal) in zip(self.products(block), self._parts, strict=True):
            total[rows] += part @ (part.T @ product) - diagonal * product
        return total


def motif_slices(
    network: Network, labels: Codes, motif: str, regularization: float | None, dtype: Any
) -> Slices:
    """Return the slices, divided by the roots of their joint degrees unless `regularization` is None."""
    if motif == "wedge":
        return WedgeSlices(network.graph, labels, regularization, dtype)
    if motif == "triangle":
        ends = network.ends
        values = network.slice_sums(labels, dtype)
        side = np.zeros(len(network.ends), int)
    else:
        # Each entry is an edge of its own, since the slices share few pairs.
        parts = list(_pair_slices(network, labels, motif))
        ends = np.concatenate([np.column_stack(part.coords) for part in parts]).astype(np.uint32)
        slices = np.repeat(np.arange(len(parts)), [part.nnz for part in parts])
        entries = np.concatenate([part.data for part in parts]).astype(dtype)
        values = sparse.csr_array((entries, slices, np.arange(len(ends) + 1)), shape=(len(ends), len(parts)))
        side = slices // (labels.max() + 1)
    if not values.nnz:
        raise ValueError(
            f"the graph has no {motif.replace('_', '-')}, so its slices are empty; SynSD(k) also uses edges"
        )
    if regularization is not None:
        totals = values.sum(axis=1)
        scales = sum(
            (side == own) * edge_scales(network.n_nodes, ends, totals * (side == own), regularization)
            for own in np.unique(side)
        )
        values.data *= np.repeat(scales, np.diff(values.indptr))
    return EdgeSlices(network.n_nodes, ends, values, network.n_jobs)
