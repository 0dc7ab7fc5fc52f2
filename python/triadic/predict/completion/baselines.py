"""The usual ways to complete a group, which a back-test sets beside the completer."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from ..baselines.inverse import inverse
from ..learning.logistic import Matrix

#: Takes queries × nodes, and gives each node a score for each query.
Scorer = Callable[[sparse.csr_array], Matrix]
#: Learns from events × nodes.
Baseline = Callable[[sparse.csr_array], Scorer]

#: EASE inverts a matrix of nodes × nodes.
MAX_EASE_NODES = 6000
N_NEAREST = 100


def popularity(events: sparse.csr_array) -> Scorer:
    counts = events.sum(axis=0)
    return lambda queries: np.tile(counts, (queries.shape[0], 1))


def cooccurrence(events: sparse.csr_array, of_member: float = 0, of_node: float = 0) -> Scorer:
    """The sum over the members of the events in common, divided by these powers of each side's events."""
    counts, by_node = np.maximum(events.sum(axis=0), 1), events.T.tocsr()
    by_node = sparse.diags_array(counts**-of_member) @ by_node
    return lambda queries: (queries @ by_node @ events).toarray() * counts**-of_node


def nearest_events(events: sparse.csr_array) -> Scorer:
    """The sum of the cosines of the nearest events that hold the node. Of equals, the latest count."""
    by_node = (sparse.diags_array(np.maximum(events.sum(axis=1), 1) ** -0.5) @ events).T.tocsr()

    def score(queries: sparse.csr_array) -> Matrix:
        cosines = (queries @ by_node).tocoo()
        order = np.lexsort((-cosines.col, -cosines.data, cosines.row))
        rows = cosines.row[order]
        cosines.data[order[np.arange(len(rows)) - rows.searchsorted(rows) >= N_NEAREST]] = 0
        cosines.eliminate_zeros()
        return (cosines.tocsr() @ events).toarray()

    return score


def ease(events: sparse.csr_array, ridge: float) -> Scorer:
    """A ridge regression of each node on all others (Steck, 2019)."""
    gram = (events.T @ events).astype(np.float32).toarray(order="C")
    gram[np.diag_indices_from(gram)] += ridge
    weights = inverse(gram)
    weights /= -weights.diagonal()
    return lambda queries: queries.astype(np.float32) @ weights


BASELINES: dict[str, Baseline] = {
    "popularity": popularity,
    "cooccurrence": cooccurrence,
    "conditional_share": partial(cooccurrence, of_member=1),
    "cosine": partial(cooccurrence, of_member=0.5, of_node=0.5),
    "ease_10": partial(ease, ridge=10),
    "ease_300": partial(ease, ridge=300),
    "nearest_events": nearest_events,
}
