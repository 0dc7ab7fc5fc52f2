"""Adjusted Rand index on labelled graphs: the true K, the largest component, the mean of five seeds."""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import leidenalg
import networkx
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import triadic as td
from benches.common import data_path, graph_names, labelled_graph, show, to_igraph
from benches.peers.communities import motifcluster, scikit_learn

Method = Callable[[sparse.csr_array, int, int], Any]


def leiden(adjacency: sparse.csr_array, _: int, seed: int, resolution: float = 1) -> list[int]:
    kind = leidenalg.RBConfigurationVertexPartition
    return leidenalg.find_partition(
        to_igraph(adjacency), kind, seed=seed, resolution_parameter=resolution
    ).membership


def leiden_k(adjacency: sparse.csr_array, k: int, seed: int) -> list[int]:
    """Bisects the resolution for `k` groups."""
    low, high, tried = -6.0, 4.0, []
    while len(tried) < 12 and (not tried or max(tried[-1]) + 1 != k):
        tried.append(leiden(adjacency, k, seed, np.exp(middle := (low + high) / 2)))
        low, high = (middle, high) if max(tried[-1]) + 1 < k else (low, middle)
    return min(tried, key=lambda labels: abs(max(labels) + 1 - k))


def ours(make: Callable[..., Any]) -> Method:
    return lambda adjacency, k, seed: make(k, random_state=seed).fit_predict(adjacency)


def score(method: Method, adjacency: sparse.csr_array, labels: np.ndarray, main: Any = slice(None)) -> float:
    runs = (np.asarray(method(adjacency, len(set(labels[main])), seed)) for seed in range(5))
    return float(np.mean([adjusted_rand_score(labels[main], found[main]) for found in runs]))


def agreement(runs: list[np.ndarray]) -> float:
    """The mean adjusted Rand index between two runs."""
    return float(np.mean([adjusted_rand_score(*pair) for pair in combinations(runs, 2)]))


def steadiness(fit: Callable[[np.ndarray, int], np.ndarray], n: int, n_seeds: int) -> dict[str, float]:
    """`fit` takes an order of the nodes and a seed, and returns the labels in that order."""
    orders = [np.random.default_rng(seed).permutation(n) for seed in range(n_seeds)]
    return {
        "two seeds": agreement([fit(np.arange(n), seed) for seed in range(n_seeds)]),
        "two seeds and node orders": agreement(
            [fit(own, seed)[np.argsort(own)] for seed, own in enumerate(orders)]
        ),
    }


def graph_steadiness(name: str) -> dict[str, float]:
    adjacency, labels, _ = labelled_graph(name)
    fit = ours(td.SynSD)
    return steadiness(
        lambda order, seed: fit(adjacency[order][:, order], len(set(labels)), seed), len(labels), 5
    )


def other_graphs() -> dict[str, tuple[sparse.csr_array, np.ndarray]]:
    """Two more real graphs, and planted partitions with communities of unequal sizes."""
    graphs = {name: labelled_graph(name)[:2] for name in ("lazega", "florida_bay")}
    for mixing in (0.2, 0.35):
        graph = networkx.LFR_benchmark_graph(
            2000,
            2.5,
            1.5,
            mixing,
            average_degree=16,
            max_degree=100,
            min_community=30,
            max_community=400,
            seed=0,
        )
        labels = pd.factorize(np.array([min(own) for _, own in graph.nodes("community")]))[0]
        graphs[f"LFR, mixing {mixing}"] = td.as_graph(graph).adjacency, labels
    for name, sizes, inside in (
        ("one of 800, three small", [800, 100, 50, 50], 0.1),
        ("one of 500, ten of 25", [500] + [25] * 10, [0.1] + [0.3] * 10),
        ("sixty of 30", [30] * 60, 0.3),
    ):
        chances = np.full((len(sizes),) * 2, 0.003)
        np.fill_diagonal(chances, inside)
        planted, labels = td.simulate.triangle_block_model(sizes, 0, chances, 0)
        graphs[name] = planted.adjacency, labels
    return graphs


def main() -> None:
    warnings.simplefilter("ignore")
    methods = {
        "SynSD": ours(td.SynSD),
        "edges only": ours(partial(td.SynSD, motif=None)),
        "auto K": ours(lambda _, **options: td.SynSD("auto", **options)),
        "paper": ours(td.SynSD.paper),
        "NSC-reg": ours(td.RegularizedSpectral),
        "HOC": ours(td.HigherOrderSpectral),
        "scikit-learn": scikit_learn,
        "motifcluster": motifcluster,
        "Leiden": leiden,
        "Leiden, K given": leiden_k,
    }

    def compare(graphs: dict[str, Any]) -> pd.DataFrame:
        rows = {
            name: {label: score(method, *graph[:2]) for label, method in methods.items()}
            for name, graph in graphs.items()
        }
        return pd.DataFrame(rows).T.rename_axis("graph")

    table = compare({name: labelled_graph(name) for name in graph_names()})
    table.insert(
        1,
        "small components kept",
        [score(methods["SynSD"], *labelled_graph(name, whole=True)) for name in table.index],
    )
    reference = pd.read_csv(data_path("graphs", "expected.tsv"), sep="\t", index_col=0).drop(
        columns=["prototype", "edges_only"]
    )
    behind = (reference.max(axis=1) - table.SynSD).sort_values()
    table.loc["mean"] = table.mean()
    show("ARI", table.round(3))
    print(f"\nFurthest behind the best reference method: {behind.index[-1]}, by {behind.iloc[-1]:.3f}")
    show("ARI on other graphs", compare(other_graphs()).round(3))
    table = pd.DataFrame({name: graph_steadiness(name) for name in graph_names()}).T.rename_axis("graph")
    table.loc["mean"] = table.mean()
    show("ARI between two runs of SynSD", table.round(3))


if __name__ == "__main__":
    main()
