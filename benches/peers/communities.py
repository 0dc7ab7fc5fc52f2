"""Clustering graphs of 10,000 edges or more, against scikit-learn and motifcluster. All get a matrix."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from motifcluster.clustering import run_motif_clustering
from scipy import sparse
from sklearn.cluster import SpectralClustering

import triadic as td
from benches.common import geometric_mean, graph_names, labelled_graph, show, timed


def scikit_learn(adjacency: sparse.csr_array, k: int, seed: int = 0) -> np.ndarray:
    matrix = sparse.csr_matrix(
        (adjacency.data, adjacency.indices.astype(np.int32), adjacency.indptr.astype(np.int32))
    )
    return SpectralClustering(
        k, affinity="precomputed", eigen_solver="lobpcg", random_state=seed
    ).fit_predict(matrix)


def motifcluster(adjacency: sparse.csr_array, k: int, seed: int = 0) -> np.ndarray:
    """It labels only the largest component of the triangles; the other nodes form one more group."""
    np.random.seed(seed)
    result = run_motif_clustering(
        sparse.csr_matrix(adjacency), "M4", "func", num_eigs=max(k, 2), type_lap="rw", num_clusts=k
    )
    labels = np.full(adjacency.shape[0], k)
    labels[result["comps"]] = result["clusts"]
    return labels


def main() -> None:
    warnings.simplefilter("ignore")
    graphs = {name: labelled_graph(name)[:2] for name in graph_names()}
    graphs["simulated"] = (
        td.simulate.group_events(20_000, 100_000, 8, rng=1).to_graph().adjacency.sign(),
        np.arange(8),
    )
    ours = {
        "SynSD": td.SynSD,
        "NSC-reg": td.RegularizedSpectral,
        "paper": td.SynSD.paper,
        "HOC": td.HigherOrderSpectral,
    }
    rows = {}
    for name, (adjacency, labels) in graphs.items():
        if adjacency.nnz >= 20_000:
            k = len(set(labels))
            calls = {method: partial(make(k).fit, adjacency) for method, make in ours.items()}
            calls |= {peer.__name__: partial(peer, adjacency, k) for peer in (scikit_learn, motifcluster)}
            rows[name] = {method: timed(call)[0] for method, call in calls.items()}
    times = pd.DataFrame(rows).T.rename_axis("graph")
    for peer in ("scikit_learn", "motifcluster"):
        times.loc[f"times faster than {peer}"] = {
            method: geometric_mean((times[peer] / times[method])[list(rows)]) for method in ours
        }
    show("Seconds, and geometric means of the ratios", times)


if __name__ == "__main__":
    main()
