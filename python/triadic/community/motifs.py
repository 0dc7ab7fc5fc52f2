"""Slice sums for triangles and for the motifs that are built from common neighbours."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from .._advice import Refusal
from .._checks import one_of
from .._parallel import check_jobs
from ..data import Graph
from ..data.internal import adjacency_of
from ..data.labels import Codes
from ..io import as_graph
from .network import Network, group_codes
from .spectral.slices import Block, EdgeSlices, Rows, Slices, edge_scales, inverse_roots

MOTIFS = ("triangle", "wedge", "bifan", "four_cycle")
#: The most pairs with a common neighbour that may be listed: about 10 GB.
MAX_PAIRS = 4e8


def _sides(graph: Graph, motif: str) -> list[sparse.csr_array]:
    """Rows are the nodes that are paired and columns their shared neighbours: sources, then targets."""
    if motif == "bifan" and not graph.directed:
        raise Refusal(
            "bifans need a directed graph; read it as one, or use the undirected motif, with",
            {"directed": True},
            {"motif": "four_cycle"},
        )
    arcs = adjacency_of(graph.to_undirected() if motif == "four_cycle" else graph).sign()
    return [arcs, arcs.T.tocsr()] if graph.directed and motif != "four_cycle" else [arcs]


def _pair_slices(graph: Graph, labels: Codes, motif: str) -> Iterator[sparse.coo_array]:
    """Yield each slice's upper triangle."""
    for arcs in _sides(graph, motif):
        columns = arcs.tocsc()
        if (pairs := np.square(np.diff(columns.indptr), dtype=float).sum()) > MAX_PAIRS:
            raise ValueError(f"up to {pairs:.1e} pairs share a neighbour, past the limit of {MAX_PAIRS:.0e}")
        others = sparse.triu(arcs @ arcs.T, 1, "csr")
        others.data -= 1
        for group in range(int(labels.max(initial=0)) + 1):
            part = columns[:, labels == group]
            common = sparse.triu(part @ part.T, 1, "csr")
            entries = (common if motif == "wedge" else common * others).tocoo()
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

    >>> [s.toarray()[0].tolist() for s in slice_sums([(0, 1), (0, 2), (1, 2)], ["x", "x", "y"])]
    [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
    """
    graph = as_graph(graph)
    codes = group_codes(labels, graph, "labels")
    if one_of("motif", motif, MOTIFS) != "triangle":
        return [(upper + upper.T).tocsr() for upper in _pair_slices(graph, codes, motif)]
    network = Network(graph, check_jobs(n_jobs))
    sums = network.slice_sums(codes, np.float64).tocsc()
    return [
        network.matrix(sums.data[start:end], sums.indices[start:end]) for start, end in pairwise(sums.indptr)
    ]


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
        parts = list(_pair_slices(network.graph, labels, motif))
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
            for own in (0, 1)
        )
        values.data *= np.repeat(scales, np.diff(values.indptr))
    return EdgeSlices(network.n_nodes, ends, values, network.n_jobs)
