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
from numpy.typing import NDArray
from scipy.special import kl_div

from ...data.labels import Codes
from ..tuning import TUNING
from .block_model import BlockModel, Fit, label_cost
from .compositions import composition_gain, unsaturated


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
        self._model, self._ties = model, model.ties
        self._groups = None if model.network.groups is None else unsaturated(model.network.groups)
        self._n_ties = self._ties.n_observations / 2
        self._surcharge = TUNING.split_surcharge
        if model.network.groups is not None:
            # A node of a single group, as most authors are, makes no clump with friends of friends.
            self._surcharge *= float(np.mean(np.bincount(model.network.groups.members.indices) > 1))

    def weigh(self, fit: Fit) -> Evidence:
        k, groups = int(fit.labels.max()) + 1, self._groups
        if k == 1:
            return Evidence(0.0, 0.0, 0.0, 0.0)
        denser, sparser = planted_gains(fit.inside, self._ties.degrees.sum() / 2)
        if groups is not None:
            # The first takes a large group for no more than its members, each with one partner. The
            # second takes no account of hubs, which cannot be their own partners. Both are cautious.
            communities = max(denser / self._ties.unit, composition_gain(groups, fit.labels))
        else:
            communities = denser / self._ties.dispersion
        # Roles add only what the communities leave unexplained.
        explained = max(denser / self._ties.unit, communities)
        roles = max(0.0, self._gain_with_roles(fit, k, denser, sparser) / self._ties.unit - explained)
        # Each group's density is a parameter, priced by the Bayesian information criterion.
        cost = label_cost(fit.labels) + (k - 1) * math.log1p(self._n_ties / k) / 2
        cost += self._surcharge * max(0.0, cost - len(fit.labels) * math.log(2))
        return Evidence(communities + roles - cost, communities, roles, cost)

    def _gain_with_roles(self, fit: Fit, k: int, denser: float, sparser: float) -> float:
        """The gain of groups that may also avoid their own kind, or differ in their triangles."""
        edges = denser + sparser
        triangles = fit.triangle_gain - self._ties.unit * math.comb(k + 2, 3) * math.log1p(self._n_ties) / 2
        if edges > denser:
            edges -= self._edges_by_degree
        if triangles > denser:
            triangles -= self._triangles_by_degree
        return max(denser, edges, triangles)

    @cached_property
    def _degree_classes(self) -> Codes:
        """Classes of nodes whose degrees lie within a factor of two.

        Two hubs can share only one edge, where their degrees would predict many. So even a random
        graph has groups that avoid their own kind, and roles must explain more than these classes.
        """
        degrees = self._ties.degrees
        return np.unique(np.frexp(degrees / degrees.mean())[1], return_inverse=True)[1].astype(np.uint32)

    @cached_property
    def _edges_by_degree(self) -> float:
        return self._model.score(self._degree_classes, False).edge_gain

    @cached_property
    def _triangles_by_degree(self) -> float:
        return self._model.score(self._degree_classes, True).triangle_gain


def planted_gains(inside: NDArray[np.float64], total: float) -> tuple[float, float]:
    """Return the gain from groups that are denser inside than chance, and the further gain from those
    that are sparser, given `Fit.inside` and the weight of all ties.

    In the planted partition model, such groups have their own densities, and all other pairs share
    one. See Zhang and Peixoto (2020), "Statistical inference of assortative community structures".
    """

    def gain(rows: NDArray[np.float64]) -> float:
        rest, expected_rest = total - rows.sum(axis=0)
        between = kl_div(max(rest, 0), expected_rest) if expected_rest > 1e-6 * total else 0
        return float(kl_div(*rows.T).sum() + between)

    possible = inside[inside[:, 1] > 0]
    denser = gain(possible[possible[:, 0] > possible[:, 1]])
    return denser, gain(possible) - denser
