"""The two spectral methods that SynSD was published against."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._checks import number
from ..data import Graph
from .clusterer import Clusterer, Clustering, check_clusters
from .embedding import k_means, normalized_eigenvectors, unit_rows
from .network import Network

#: The eigenvectors' residual, relative to the top eigenvalue, and the most products to reach it.
LIMITS = (1e-3, 2000)
N_INIT = 2


def spectral_clustering(
    network: Network, values: NDArray[Any], k: int, regularization: float, rng: np.random.Generator
) -> Clustering:
    eigen = normalized_eigenvectors(network, values, k, regularization, "largest", LIMITS, rng)
    embedding = unit_rows(eigen.vectors)
    embedding[np.bincount(network.ends[values > 0].ravel(), minlength=network.n_nodes) == 0] = 0
    tied = np.bincount(network.ends.ravel(), minlength=network.n_nodes) > 0
    tied |= tied.sum() < k
    found = k_means(embedding[tied], k, N_INIT, rng)
    labels = np.full(network.n_nodes, np.bincount(found).argmax(), np.uint32)
    labels[tied] = found
    return Clustering(labels, embedding, eigen.converged)


def higher_order_clustering(
    network: Network, k: int, regularization: float, rng: np.random.Generator
) -> Clustering:
    if not network.triangles.any():
        raise ValueError("the graph has no triangle, which this method needs; SynSD(k) also uses edges")
    return spectral_clustering(network, network.triangles, k, regularization, rng)


class RegularizedSpectral(Clusterer):
    """NSC-reg: k-means on the unit rows of the top eigenvectors of D^-½ A D^-½.

    `regularization` times the mean degree is added to D. Weights are used as they are, and nodes
    without edges join the largest group. The other
    arguments and the fitted attributes are those of `SynSD`.

    >>> RegularizedSpectral(2).fit_predict([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)])
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        regularization: float = 1.0,
        undirected: str = "either",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.regularization = regularization
        self.undirected = undirected
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        k = check_clusters("n_clusters", self.n_clusters, graph)
        network = Network(graph, self.n_jobs)
        return spectral_clustering(
            network, network.weights, k, number("regularization", self.regularization, high=1e6), rng
        )


class HigherOrderSpectral(Clusterer):
    """HOC: the same as `RegularizedSpectral`, on each edge's number of triangles, unregularised.

    Nodes in no triangle lie at the origin of the embedding, and share the nearest centre's label.

    >>> HigherOrderSpectral(2).fit_predict([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)])
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        undirected: str = "either",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.undirected = undirected
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        k = check_clusters("n_clusters", self.n_clusters, graph)
        return higher_order_clustering(Network(graph, self.n_jobs), k, 0, rng)
