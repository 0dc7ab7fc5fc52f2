"""The two spectral methods that SynSD was published against."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._checks import number
from ..data import Events, Graph
from ..io import as_graph
from .clusterer import Clusterer, check_clusters
from .components import cluster_components
from .network import Network
from .result import Clustering
from .spectral.kmeans import k_means, unit_rows

#: The stopping rule of the eigenvectors. It is strict, since these methods are defined by exact ones.
TOL, MAX_ITER = 1e-3, 2000


def spectral_clustering(
    network: Network, values: NDArray[Any], k: int, regularization: float, rng: np.random.Generator
) -> Clustering:
    """Run k-means on the unit rows of the top eigenvectors of the matrix with these edge values."""
    eigen = network.eigenvectors(
        values, k, rng, spectrum="largest", regularization=regularization, tol=TOL, max_iter=MAX_ITER
    )
    embedding = unit_rows(eigen.vectors)
    if not values.all():
        embedding[np.bincount(network.ends[values > 0].ravel(), minlength=network.n_nodes) == 0] = 0
    labels = k_means(embedding, k, rng, network.n_jobs)[0]
    return Clustering(labels=labels, embedding=embedding, converged=eigen.converged)


def higher_order_clustering(network: Network, k: int, rng: np.random.Generator) -> Clustering:
    """The same on each edge's number of triangles, without regularisation."""
    if not network.triangles.any():
        raise ValueError("the graph has no triangle, which this method needs; SynSD(k) also uses edges")
    return spectral_clustering(network, network.triangles, k, 0, rng)


class RegularizedSpectral(Clusterer):
    """NSC-reg: k-means on the unit rows of the top eigenvectors of D^-½ A D^-½.

    A holds the weights as they are. The fitted attributes are those that `SynSD` lists for all methods.

    Parameters
    ----------
    n_clusters
        The number of communities.
    regularization
        This multiple of the mean degree is added to each degree in D.
    undirected, random_state, n_jobs
        As for `SynSD`.

    References
    ----------
    Qin and Rohe (2013), "Regularized spectral clustering under the degree-corrected stochastic
    blockmodel".

    Examples
    --------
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

    def _cluster(self, data: Events | Graph, rng: np.random.Generator) -> Clustering:
        network = Network(as_graph(data), self.n_jobs)
        k = check_clusters("n_clusters", self.n_clusters, network.n_nodes)
        regularization = number("regularization", self.regularization, high=1e6)
        return cluster_components(
            network, k, lambda part, _: spectral_clustering(part, part.weights, k, regularization, rng)
        )


class HigherOrderSpectral(Clusterer):
    """HOC: the same as `RegularizedSpectral`, on each edge's number of triangles, unregularised.

    Nodes in no triangle lie at the origin of the embedding, and share the nearest centre's label.

    Parameters
    ----------
    n_clusters
        The number of communities.
    undirected, random_state, n_jobs
        As for `SynSD`.

    References
    ----------
    Benson, Gleich and Leskovec (2016), "Higher-order organization of complex networks".

    Examples
    --------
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

    def _cluster(self, data: Events | Graph, rng: np.random.Generator) -> Clustering:
        network = Network(as_graph(data), self.n_jobs)
        k = check_clusters("n_clusters", self.n_clusters, network.n_nodes)
        return cluster_components(network, k, lambda part, _: higher_order_clustering(part, k, rng))
