"""A model of whole events: do their members come from the same communities more often than by chance?

The pairs of one event are not independent, so the graph of random events looks like a graph with
communities. Here an event is one draw. Its numbers of members from each community follow a
Dirichlet-multinomial distribution, against a multinomial one for chance (Mosimann, 1962).
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import gammaln

from ...data.labels import Codes
from .weights import damped


class EventCompositions:
    """Takes time in the sum of the events' sizes, and never forms a pair."""

    def __init__(self, incidence: sparse.csc_array | sparse.csr_array) -> None:
        """`incidence` is nodes × events. A group that met again counts once, with a damped weight."""
        members = incidence.T.tocsr()
        groups = np.flatnonzero(np.diff(members.indptr) > 1)
        # Equal groups, and no others, have equal sums of their members' random numbers.
        keys = members @ np.random.default_rng(0).random(members.shape[1])
        codes = pd.factorize(keys[groups].view(np.int64), size_hint=members.shape[1])[0]
        # Codes count up in the order of first appearance.
        is_first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
        self._members = members[groups[is_first]]
        weights = damped(np.bincount(codes).astype(np.float64)).astype(np.float64)
        self._weights = weights * (weights.sum() / (weights @ weights))
        self._by_size = np.bincount(np.diff(self._members.indptr), self._weights)
        #: A group of s members is s - 1 independent choices of a partner.
        self.n_choices = int(self._members.nnz) - len(weights)

    def gain(self, labels: Codes) -> float:
        """Return the log-likelihood over chance, in nats, at the concentration that fits best."""
        n, k = len(labels), int(labels.max()) + 1
        indicator = sparse.csr_array((np.ones(n, np.float32), labels, np.arange(n + 1)), shape=(n, k))
        counts = self._members @ indicator
        weights = np.repeat(self._weights, np.diff(counts.indptr))
        # How often an event has each number of members from each community.
        table = np.bincount(counts.data.astype(np.intp) * k + counts.indices, weights)
        cells, sizes = np.flatnonzero(table), np.flatnonzero(self._by_size)
        members, communities = np.divmod(cells, k)
        shares = np.bincount(communities, table[cells] * members)
        shares = shares[communities] / shares.sum()

        def loss(log_concentration: float) -> float:
            concentration = math.exp(log_concentration)
            totals = self._by_size[sizes] @ _log_rising_ratio(concentration, sizes)
            return float(totals - table[cells] @ _log_rising_ratio(concentration * shares, members))

        # Beyond these bounds, events are as good as pure, or as good as random.
        reach = math.log(self._members.nnz)
        return max(0.0, -float(minimize_scalar(loss, bounds=(-reach, reach)).fun))


def _log_rising_ratio(base: float | NDArray[np.float64], count: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return log of base (base + 1) ... (base + count - 1) / base^count."""
    return gammaln(base + count) - gammaln(base) - count * np.log(base)
