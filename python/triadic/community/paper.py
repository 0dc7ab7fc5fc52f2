"""SynSD as published: Yu and Zhu (2020)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .baselines import higher_order_clustering, spectral_clustering
from .motifs import motif_slices
from .network import Network
from .options import Options
from .result import Clustering
from .spectral.decomposition import decompose
from .spectral.kmeans import k_means

#: The stopping rule, unless the user gives one. Single precision can reach this tolerance, but no less.
TOL, MAX_ITER = 1e-4, 1000
#: On smaller graphs, single precision saves no time.
MIN_SINGLE_EDGES = 10_000


@dataclass(frozen=True, kw_only=True)
class PaperClustering(Clustering):
    view: str
    #: Σ ‖UᵀSU‖² after each step.
    objectives: NDArray[np.float64]


def cluster_as_published(
    network: Network, k: int, options: Options, rng: np.random.Generator
) -> PaperClustering:
    """Run k-means on the rows of the orthonormal n × k matrix U that maximises Σ ‖UᵀS_lU‖².

    Slice S_l counts, for each pair of nodes, their motifs with a node of group l of `init`. Without
    `init`, those groups come from HOC for triangles, and from NSC-reg for the other motifs.
    """
    motif, init = str(options.motif), options.init
    tol, max_iter = TOL if options.tol is None else options.tol, options.max_iter or MAX_ITER
    if init is None and motif == "triangle":
        init = higher_order_clustering(network, k, rng).labels.astype(np.uint32)
    elif init is None:
        init = spectral_clustering(network, network.weights, k, 1, rng).labels.astype(np.uint32)
    dtype = np.float32 if tol >= TOL and len(network.ends) >= MIN_SINGLE_EDGES else np.float64
    result = decompose(motif_slices(network, init, motif, None, dtype), k, tol, max_iter, rng)
    return PaperClustering(
        labels=k_means(result.basis, k, rng, network.n_jobs)[0],
        embedding=result.basis,
        converged=result.converged,
        view=f"{motif} slices",
        objectives=np.array(result.objectives),
    )
