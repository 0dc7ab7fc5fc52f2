"""The degree-corrected block model of edges and triangles, which refines and scores partitions."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from ... import _core
from ...data.labels import Codes
from ..network import Network
from ..tuning import TUNING
from .weights import pair_dispersion


class Start(NamedTuple):
    """A partition to refine, whether triangles take part in the moves, and the most sweeps."""

    labels: Codes
    by_triangles: bool
    max_sweeps: int


class Fit(NamedTuple):
    """A partition, and the log-likelihood that it gains over a single group, in nats."""

    labels: Codes
    edge_gain: float
    triangle_gain: float

    @property
    def gain(self) -> float:
        return self.edge_gain + self.triangle_gain

    @property
    def rests_on_triangles(self) -> bool:
        """Whether the triangles show the groups better than the edges do, as for roles."""
        return self.triangle_gain > self.edge_gain


def label_cost(labels: Codes) -> float:
    """Return the nats that it takes to name a partition: first its groups' sizes, then their members.

    For large groups this is the number of nodes times the entropy of the sizes.
    """
    sizes = np.bincount(labels)
    n, k = len(labels), len(sizes)
    log_size_choices = math.lgamma(n) - math.lgamma(k) - math.lgamma(n - k + 1)
    # Which group has which number does not matter, hence the k!.
    log_partitions = math.lgamma(n + 1) - float(gammaln(sizes + 1).sum()) - math.lgamma(k + 1)
    return log_size_choices + log_partitions


class BlockModel:
    """The model on one network, whose `weights` must have a mean of 1."""

    def __init__(self, network: Network, weights: NDArray[np.float32], seed: int) -> None:
        self.network, self.weights, self.seed = network, weights, seed
        # Weights are no Poisson counts. As in quasi-likelihood, gains are divided by their variance
        # over their mean. Taken over all pairs, it is right for communities; over the edges alone,
        # it errs on the side of caution.
        self.edge_dispersion = float(np.square(weights).mean(dtype=np.float64))
        self.pair_dispersion = pair_dispersion(network, weights)
        self._graph = _core.MotifGraph(network.projection, weights, network.triangles, seed, network.n_jobs)

    def refine(self, starts: list[Start], k: int, use_triangles: bool) -> list[Fit]:
        """Move the nodes of each start to their likeliest groups. The starts run in parallel."""
        fits = self._graph.refine([*starts], k, use_triangles, TUNING.tol, self.network.n_jobs)
        # A triangle has the weight of its three edges, but is one observation.
        return [Fit(labels, edges, triangles / 3) for labels, edges, triangles in fits]

    def score(self, labels: Codes) -> Fit:
        """Return the gains of a partition as it is."""
        return self.refine([Start(labels, True, 0)], int(labels.max()) + 1, True)[0]

    def louvain(self, at_least: int) -> Codes:
        """Return each node's group of high modularity, at a resolution that gives enough groups."""
        runs = TUNING.louvain_runs if len(self.weights) <= TUNING.max_consensus_edges else 1
        settings = runs, TUNING.growth, TUNING.max_sweeps, self.seed
        return self._graph.louvain(at_least, settings, self.network.n_jobs)

    def average_linkage(self, labels: Codes) -> Codes:
        """Return the pairs of groups to merge, the most densely joined first."""
        return self._graph.average_linkage(labels, int(labels.max()) + 1, self.network.n_jobs)
