"""Clustering graphs of 10,000 edges or more, against scikit-learn and motifcluster. All get a matrix."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from motifcluster.clustering import run_motif_clustering
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import SpectralClustering
from threadpoolctl import threadpool_limits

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


def social_graph(n: int, degree: int, n_years: int, seed: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Simulate a college: friends share a year, a house of about 100, or interests. Labels are the years."""
    rng = np.random.default_rng(seed)
    years, houses, interests = (
        rng.integers(n_years, size=n),
        rng.integers(n // 100, size=n),
        rng.random((n, 2)),
    )
    gaps = np.abs(years - years[:, None])
    rates = (0.03 + (gaps == 0) + 0.15 * (gaps == 1)) * (1 + 4 * (houses == houses[:, None]))
    rates *= 1 + 15 * np.exp(-cdist(interests, interests, "sqeuclidean") / 0.01)
    rates *= np.outer(*[rng.gamma(2, size=n)] * 2)
    edges = np.triu(rng.poisson(rates * (degree * n / rates.sum())) > 0, 1)
    return sparse.csr_array(edges | edges.T, dtype=float), years


def main() -> None:
    warnings.simplefilter("ignore")
    graphs = {name: labelled_graph(name)[:2] for name in graph_names()}
    graphs["simulated"] = (
        td.simulate.group_events(20_000, 100_000, 8, rng=1).to_graph().adjacency.sign(),
        np.arange(8),
    )
    dense = {name: graphs[name] for name in ("fb_caltech", "fb_simmons", "polblogs")}
    for n, degree, n_years in ((1000, 45, 4), (1500, 90, 6), (2200, 80, 5), (3000, 70, 4)):
        adjacency, years = social_graph(n, degree, n_years, 0)
        dense[f"college of {n:,}, by years"] = adjacency, years
        dense[f"college of {n:,}, by houses"] = adjacency, np.arange(n // 100)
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

    rows = {}
    for name, (adjacency, labels) in dense.items():
        k = len(set(labels))
        row = rows[name] = {"edges": adjacency.nnz // 2, "K": k}
        for threads, column in ((1, "one thread"), (None, "all cores")):
            with threadpool_limits(threads):
                own = timed(partial(td.SynSD(k, n_jobs=threads).fit, adjacency), repeats=9)[0]
                row[f"times faster, {column}"] = (
                    timed(partial(scikit_learn, adjacency, k), repeats=9)[0] / own
                )
    table = pd.DataFrame(rows).T.rename_axis("graph")
    table.loc["geometric mean"] = table.iloc[:, 2:].apply(geometric_mean)
    show("Dense social graphs: SynSD against scikit-learn", table)


if __name__ == "__main__":
    main()
