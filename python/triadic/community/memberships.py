"""Each node's share in each community, and the nodes that join communities."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betainc

from ..data.labels import Codes
from .ties import Ties
from .tuning import TUNING


class Memberships:
    """Holds an entry for each node's own community, and then for each other one that it has ties to."""

    def __init__(self, ties: Ties, labels: Codes) -> None:
        self._k = int(labels.max()) + 1
        offsets, self._communities, values = ties.core.memberships(
            labels, self._k, ties.units.astype(np.float32), ties.n_jobs
        )
        self._own = offsets[:-1].astype(np.intp)
        self._nodes = np.repeat(np.arange(len(labels)), np.diff(offsets).astype(np.intp))
        self._shares = values[:, 0] / np.add.reduceat(values[:, 0], self._own, dtype=np.float64)[self._nodes]
        #: As shares of the node's ties.
        self._observed, self._expected = np.clip(
            values[:, 1:].T / np.maximum(ties.degrees, 1e-30)[self._nodes], 0, 1
        )
        #: Each node's number of independent observations.
        self._counts = ties.degrees / ties.units

    def shares(self, rows: NDArray[np.intp], n_rows: int) -> NDArray[np.float64]:
        """Return a matrix with the nodes' shares in these `rows`, and a column for each community."""
        shares = np.zeros((n_rows, self._k))
        shares[rows[self._nodes], self._communities] = self._shares
        return shares

    def bridges(self, k: int, fdr: float) -> pd.DataFrame:
        """Return the table of `Clusterer.bridges`, with indices for nodes."""
        counts, observed, expected = self._counts[self._nodes], self._observed, self._expected
        # With many ties, the least flaw of the model is beyond chance; so the odds must differ clearly.
        contrast = TUNING.contrast if fdr < 1 else 1
        is_more = observed * (1 - expected) > contrast * expected * (1 - observed)
        is_more[self._own] = False
        entries = np.flatnonzero(is_more)
        hits = (counts * observed)[entries]
        # The binomial distribution's upper tail, for counts that need not be whole.
        tails = betainc(hits, counts[entries] - hits + 1, expected[entries])
        if fdr < 1:
            entries = entries[_discoveries(tails, len(self._own) * (self._k - 1), fdr)]
        excess = _lower_bound(observed[entries], counts[entries]) - expected[entries]
        order = np.lexsort((-excess, self._nodes[entries]))
        entries, excess = entries[order], excess[order]
        nodes, starts = np.unique(self._nodes[entries], return_index=True)
        scores = np.add.reduceat(np.maximum(excess, 0), starts)
        best = np.lexsort((-excess[starts], -scores))[:k]
        ends, own = np.r_[starts[1:], len(entries)], self._own[nodes[best]]
        joined = [
            tuple(self._communities[[home, *entries[start:end]]].tolist())
            for home, start, end in zip(own, starts[best], ends[best], strict=True)
        ]
        return pd.DataFrame(
            {
                "node": nodes[best],
                "communities": pd.Series(joined, dtype=object),
                "share": 1 - self._shares[own],
                "activity": self._counts[nodes[best]],
                "score": scores[best],
            }
        )


def _discoveries(tails: NDArray[np.float64], n_tests: int, fdr: float) -> NDArray[np.bool_]:
    """The procedure of Benjamini and Hochberg (1995). The tests that are not listed found nothing."""
    ascending = np.sort(tails)
    return tails <= ascending[ascending * n_tests <= fdr * np.arange(1, len(tails) + 1)].max(initial=-1)


def _lower_bound(shares: NDArray[np.float64], counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """The lower end of the interval of Wilson (1927), for shares that were seen in so many trials."""
    prior = TUNING.bridge_errors**2 / counts
    return (shares + prior / 2 - np.sqrt(prior * (shares * (1 - shares) + prior / 4))) / (1 + prior)
