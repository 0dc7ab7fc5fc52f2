"""A model of whole events: do their members come from the same communities more often than by chance?

The pairs of one event are not independent, so the graph of random events looks like a graph with
communities. Here an event is one draw. Its numbers of members from each community follow a
Dirichlet-multinomial distribution, against a multinomial one for chance (Mosimann, 1962).
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import gammaln

from ... import _core
from ...data.labels import Codes
from ..groups import Groups, lists_of


def unsaturated(groups: Groups) -> Groups:
    """Return the groups that are small enough for the model.

    In a larger one, chance would draw the busiest node more than once. As it cannot come twice, such
    groups hold more of the quiet nodes, which would then seem to be a community.
    """
    activity = groups.members.T @ groups.weights
    is_kept = groups.sizes * activity.max() <= activity.sum() * (1 + 1e-9)
    return groups if is_kept.all() else groups.select(np.flatnonzero(is_kept))


def composition_gain(groups: Groups, labels: Codes) -> float:
    """Return the log-likelihood over chance, in nats, at the concentration that fits best.

    Chance has each period's own shares of the communities. This takes time in the sum of the groups'
    sizes, and never forms a pair.
    """
    if not len(groups.sizes):
        return 0.0
    k, weights = int(labels.max()) + 1, groups.weights
    weights = weights * (weights.sum() / (weights @ groups.units))
    # How often an event of each period has each number of members from each community.
    cells, table = _core.compositions(
        lists_of(groups.members),
        weights,
        groups.periods.astype(np.uint32),
        labels.astype(np.uint32),
        k,
        groups.n_jobs,
    )
    periods, communities, members = cells.T.astype(np.intp)
    places = periods * k + communities
    shares = np.bincount(places, table * members)[places] / np.bincount(periods, table * members)[periods]
    by_size = np.bincount(groups.sizes, weights)
    sizes = np.flatnonzero(by_size)

    def loss(log_concentration: float) -> float:
        concentration = math.exp(log_concentration)
        totals = by_size[sizes] @ _log_rising_ratio(concentration, sizes)
        return float(totals - table @ _log_rising_ratio(concentration * shares, members))

    # Beyond these bounds, events are as good as pure, or as good as random.
    reach = math.log(groups.members.nnz)
    return max(0.0, -float(minimize_scalar(loss, bounds=(-reach, reach), options={"xatol": 0.01}).fun))


def _log_rising_ratio(base: float | NDArray[np.float64], count: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return log of base (base + 1) ... (base + count - 1) / base^count."""
    return gammaln(base + count) - gammaln(base) - count * np.log(base)
