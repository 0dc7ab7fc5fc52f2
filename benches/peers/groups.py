"""Other libraries' methods for groups, and the speed of SynSD against Hy-MMSBM.

Each method takes a nodes × events matrix, the number of groups and a seed.
"""

import warnings
from functools import partial
from typing import Any

import igraph
import infomap
import leidenalg
import numpy as np
import pandas as pd
import xgi
from hypergraphx import Hypergraph
from hypergraphx.communities.hy_mmsbm.model import HyMMSBM
from hypergraphx.linalg.linalg import binary_incidence_matrix
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from threadpoolctl import threadpool_limits

import triadic as td
from benches.common import data_path, geometric_mean, show, timed

SETS = [
    "contact-primary-school",
    "contact-workplace-2013",
    "cora-coauthorship",
    "cora-cocitation",
    "dblp-coauthorship",
    "mushroom",
    "scenes-game-of-thrones",
    "zoo",
]


def labelled_groups(name: str) -> tuple[sparse.csc_array, np.ndarray]:
    """Return nodes × events for the largest component, in the order of the rows, and the nodes' labels."""
    rows = pd.read_csv(data_path("hypergraphs", name, "groups.csv.gz"))
    labels = pd.read_csv(data_path("hypergraphs", name, "nodes.csv.gz"), index_col="node").label
    codes, nodes = pd.factorize(rows.node, sort=True)
    incidence = sparse.csr_array((np.ones(len(rows)), (codes, pd.factorize(rows.event)[0])))
    component = connected_components(sparse.block_array([[None, incidence], [incidence.T, None]]))[1]
    in_main, events = np.split(component == np.bincount(component[: len(nodes)]).argmax(), [len(nodes)])
    return incidence[in_main][:, events].tocsc(), pd.factorize(labels[nodes[in_main]])[0]


def to_events(incidence: sparse.csc_array) -> td.Events:
    return td.Events.from_arrays(incidence.indices, np.diff(incidence.indptr))


def _groups(incidence: sparse.csc_array) -> list[tuple[int, ...]]:
    groups = np.split(incidence.indices, incidence.indptr[1:-1])
    return [tuple(group.tolist()) for group in groups if len(group) > 1]


def _pairs(incidence: sparse.csc_array) -> sparse.coo_array:
    """The graph methods get the ties that SynSD starts from: a pair counts 1 / (size - 1) in each event."""
    shares = 1 / np.maximum(incidence.sum(axis=0) - 1, 1)
    return sparse.triu((incidence * shares) @ incidence.T, 1).tocoo()


def _graph(incidence: sparse.csc_array) -> tuple[np.ndarray, np.ndarray, int]:
    """Return edges, weights and the number of nodes. Past 10 million pairs, events become nodes instead."""
    n, sizes = incidence.shape[0], incidence.sum(axis=0)
    if min(n**2, sizes @ sizes) / 2 <= 1e7:
        pairs = _pairs(incidence)
        return np.column_stack(pairs.coords), pairs.data, n
    links = incidence.tocoo()
    return np.c_[links.row, n + links.col], links.data, sum(incidence.shape)


def leiden(incidence: sparse.csc_array, _: int, seed: int) -> Any:
    edges, weights, n = _graph(incidence)
    kind = leidenalg.ModularityVertexPartition
    found = leidenalg.find_partition(igraph.Graph(n, edges), kind, weights=weights.tolist(), seed=seed)
    return found.membership[: incidence.shape[0]]


def map_equation(incidence: sparse.csc_array, k: int, seed: int) -> Any:
    edges, weights, _ = _graph(incidence)
    model = infomap.Infomap(silent=True, two_level=True, seed=seed + 1, preferred_number_of_modules=k)
    model.add_links(zip(*edges.T.tolist(), weights.tolist(), strict=True))
    model.run()
    modules = model.get_modules()
    return [modules[node] for node in range(incidence.shape[0])]


def xgi_spectral(incidence: sparse.csc_array, k: int, seed: int) -> Any:
    """Its k-means, in Python, often runs to the limit of steps; the default 1,000 would take hours."""
    hypergraph = xgi.Hypergraph(list(map(list, _groups(incidence))))
    found = xgi.communities.spectral_clustering(hypergraph, k, max_iter=30, seed=seed)
    return [found[node] for node in range(incidence.shape[0])]


def _to_hypergraphx(incidence: sparse.csc_array) -> Hypergraph:
    groups, counts = np.unique(np.fromiter(_groups(incidence), object), return_counts=True)
    return Hypergraph(groups.tolist(), weighted=True, weights=counts.tolist())


def _fit_hy_mmsbm(hypergraph: Hypergraph, k: int, seed: int = 0) -> np.ndarray:
    """With its default prior on the affinities, it does worse, and gives NaN on the zoo."""
    model = HyMMSBM(K=k, assortative=True, w_prior=0.0, seed=seed)
    model.fit(hypergraph)
    return model.u


def hy_mmsbm(incidence: sparse.csc_array, k: int, seed: int) -> Any:
    hypergraph = _to_hypergraphx(incidence)
    nodes = binary_incidence_matrix(hypergraph, return_mapping=True)[1]
    rows = np.argsort([nodes[row] for row in range(len(nodes))])
    return _fit_hy_mmsbm(hypergraph, k, seed).argmax(axis=1)[rows]


def main() -> None:
    warnings.simplefilter("ignore")
    rows = {}
    for name in SETS:
        incidence, labels = labelled_groups(name)
        k = len(set(labels))
        rows[name] = {
            "SynSD": timed(partial(td.SynSD(k, n_jobs=1).fit, to_events(incidence)))[0],
            "Hy-MMSBM": timed(partial(_fit_hy_mmsbm, _to_hypergraphx(incidence), k))[0],
        }
    times = pd.DataFrame(rows).T.rename_axis("data")
    times["times faster"] = times["Hy-MMSBM"] / times["SynSD"]
    times.loc["geometric mean"] = times.apply(geometric_mean)
    show("Seconds on one thread", times)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
