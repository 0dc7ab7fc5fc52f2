"""The evidence for a partition: the log-likelihood that it gains over one group, less its labels' cost.

This is the principle of minimum description length. The search tries very many partitions, and the
best gains something even on random data. But there are only about e^cost partitions with given
sizes, and by chance each gains g nats with probability at most e^-g. So positive evidence is rare
without structure, as long as the gain counts each independent observation once. Most of this file
sees to that.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..tuning import TUNING
from .block_model import BlockModel, Fit, label_cost
from .compositions import EventCompositions
from .planted import PlantedPartition


class Evidence(NamedTuple):
    """In nats; `evidence` is the two gains less the cost. One group has zeros."""

    evidence: float
    community_gain: float
    role_gain: float
    label_cost: float


class Criterion:
    """Weighs partitions of one network, whatever their numbers of groups.

    The full block model would keep rewarding more groups, so the planted model judges communities.
    """

    def __init__(self, model: BlockModel) -> None:
        self._model, network = model, model.network
        weights = model.weights.astype(np.float64)
        self._planted = PlantedPartition(network, weights)
        self._events = None if network.incidence is None else EventCompositions(network.incidence)
        #: The share of the edges that are independent observations.
        self._independent = 1.0 if self._events is None else min(1.0, self._events.n_choices / len(weights))

    def weigh(self, fit: Fit) -> Evidence:
        k = int(fit.labels.max()) + 1
        if k == 1:
            return Evidence(0.0, 0.0, 0.0, 0.0)
        denser, sparser = self._planted.gains(fit.labels)
        communities = denser / self._model.pair_dispersion
        if self._events is not None:
            communities = min(communities, self._events.gain(fit.labels))
        # Roles add only what the communities leave unexplained, among the edges and among the events.
        scale = self._independent / self._model.edge_dispersion
        explained = max(scale * denser, communities)
        roles = max(0.0, scale * self._gain_with_roles(fit, k, denser, sparser) - explained)
        # Each group's density is a parameter, priced by the Bayesian information criterion.
        cost = label_cost(fit.labels) + (k - 1) * math.log1p(len(self._model.weights) / k) / 2
        cost += TUNING.split_surcharge * max(0.0, cost - len(fit.labels) * math.log(2))
        return Evidence(communities + roles - cost, communities, roles, cost)

    def _gain_with_roles(self, fit: Fit, k: int, denser: float, sparser: float) -> float:
        """The gain of groups that may also avoid their own kind, or differ in their triangles."""
        edges = denser + sparser
        triangles = fit.triangle_gain - math.comb(k + 2, 3) * math.log(len(self._model.weights)) / 2
        if max(edges, triangles) <= denser:
            return denser
        return max(edges - self._by_degree.edge_gain, triangles - self._by_degree.triangle_gain)

    @cached_property
    def _by_degree(self) -> Fit:
        """The gains of classes of nodes whose degrees lie within a factor of two.

        Two hubs can share only one edge, where their degrees would predict many. So even a random
        graph has groups that avoid their own kind, and roles must explain more than these classes.
        """
        degrees = self._planted.degrees
        octaves = np.frexp(degrees / degrees.mean())[1]
        return self._model.score(np.unique(octaves, return_inverse=True)[1].astype(np.uint32))
