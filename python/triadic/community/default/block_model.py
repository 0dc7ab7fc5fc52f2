"""The degree-corrected block model of ties and triangles, which refines and scores partitions."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from ... import _core
from ...data.labels import Codes
from ..network import Network
from ..tuning import TUNING


class Start(NamedTuple):
    """A partition to refine, whether triangles take part in the moves, and the most sweeps."""

    labels: Codes
    by_triangles: bool
    max_sweeps: int


class Fit(NamedTuple):
    """A partition, and the log-likelihood that it gains over a single group, in nats."""

    labels: Codes
    edge_gain: float
    #: 0 unless the triangles were scored.
    triangle_gain: float
    #: Groups × 2: the weight of the ties inside, and what chance would give there.
    inside: NDArray[np.float64]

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
    """The model on one network. Its triangles are looked at only once a call asks for them."""

    def __init__(self, network: Network, seed: int) -> None:
        self.network, self.ties, self.seed = network, network.ties, seed

    @cached_property
    def _triangles(self) -> _core.Triangles:
        network = self.network
        arguments = network.projection, network.tie_weights, network.triangles, self.seed, network.n_jobs
        return _core.Triangles(*arguments)

    def refine(self, starts: list[Start], k: int, use_triangles: bool) -> list[Fit]:
        """Move the nodes of each start to their likeliest groups. The starts run in parallel."""
        triangles = self._triangles if use_triangles else None
        fits = self.ties.core.refine(triangles, [*starts], k, TUNING.tol, self.network.n_jobs)
        # A triangle has the weight of its three edges, but is one observation.
        return [Fit(labels, edges, triangles / 3, inside) for labels, edges, triangles, inside in fits]

    def score(self, labels: Codes, use_triangles: bool) -> Fit:
        """Return the gains of a partition as it is."""
        return self.refine([Start(labels, False, 0)], int(labels.max()) + 1, use_triangles)[0]

    def posteriors(self, labels: Codes, use_triangles: bool) -> NDArray[np.float32]:
        """Return each node's probability of being in its group, given the groups of all others."""
        triangles, k = self._triangles if use_triangles else None, int(labels.max()) + 1
        # A group's pairs are neither independent nor as good as one. Halfway between the two, the
        # probabilities come true about as often as they say in simulations.
        dispersion = self.ties.dispersion if self.network.groups is None else math.sqrt(self.ties.unit)
        return self.ties.core.posteriors(triangles, labels, k, dispersion, self.network.n_jobs)
