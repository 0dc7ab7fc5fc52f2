"""Which nodes move from one group to another, and when."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import rel_entr

from ..tuning import TUNING
from .layers import Layers
from .viterbi import best_paths


def moved(layers: Layers, labels: NDArray[np.intp], roots: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return each visit's group, given those of its partners. `roots` is the result of `merged`.

    A tie stays inside its community with one probability, and else goes anywhere. Each node takes
    its likeliest path under that model, and keeps the moves that are beyond doubt.
    """
    k, communities = len(roots), roots[labels, layers.periods]
    ties, volumes = layers.by_group(communities), layers.volumes(communities, k)
    ties.resize(len(labels), k)
    shares = volumes / np.maximum(volumes.sum(axis=0), 1e-12)
    total, by_chance = volumes.sum(), (volumes * shares).sum()
    excess = ties[np.arange(len(labels)), communities].sum() - by_chance
    if excess <= 1e-9 * total:
        return labels
    odds = excess / max(total - by_chance - excess, layers.unit)
    bonus = np.log1p(odds / np.maximum(shares, 1e-12))
    steps = (
        (
            layers.nodes[visits],
            (ties[visits].toarray() * bonus[:, period] / layers.units[visits, None])[:, roots[:, period]],
        )
        for period, visits in enumerate(layers.by_period)
    )
    # All nodes choose at once. Unless they lean to their groups, two partners could just swap places.
    start, firsts = np.zeros((layers.n_nodes, k)), np.flatnonzero(np.diff(layers.nodes, prepend=-1))
    start[layers.nodes[firsts], labels[firsts]] = TUNING.change_margin
    paths = np.empty_like(labels)
    price = math.log(k * layers.n_periods) + TUNING.change_margin
    paths[np.concatenate(layers.by_period)] = np.concatenate(best_paths(start, steps, price))
    while _undo_doubtful(layers, paths, roots, ties):
        pass
    return paths


def _undo_doubtful(
    layers: Layers, paths: NDArray[np.intp], roots: NDArray[np.intp], ties: sparse.csr_array
) -> bool:
    """Undo each node's most doubtful move, and return whether there was any.

    A node that is in both communities all along would seem to go back and forth. So its ties must
    favour the old one before and the new one after, and differ by more than the luckiest visit's would.
    """
    is_first = np.diff(layers.nodes, prepend=-1) > 0
    is_start = is_first | (np.diff(paths, prepend=-1) != 0)
    stays, starts = np.cumsum(is_start) - 1, np.flatnonzero(is_start)
    after = np.flatnonzero(~is_first[starts])
    if not len(after):
        return False
    groups = paths[starts]

    def count(own: NDArray[np.intp], other: NDArray[np.intp]) -> NDArray[np.float64]:
        """For these stays, the observed ties to their own community and to the other stays'."""
        rivals = np.full(len(starts), -1)
        rivals[own] = groups[other]
        visits = np.flatnonzero(rivals[stays] >= 0)
        ends = roots[np.stack([paths[visits], rivals[stays[visits]]]), layers.periods[visits]]
        scales = (ends[0] != ends[1]) / layers.units[visits]
        return np.array(
            [np.bincount(stays[visits], ties[visits, end] * scales, len(starts))[own] for end in ends]
        )

    table = np.stack([count(after - 1, after), count(after, after - 1)[::-1]])
    sides = table.sum(axis=1, keepdims=True)
    gains = rel_entr(table, sides * table.sum(axis=0) / np.maximum(sides.sum(axis=0), 1e-12)).sum(axis=(0, 1))
    # A node that takes up with a second community, and keeps its first, has not moved.
    is_clear = (table[0, 0] > TUNING.contrast * table[0, 1]) & (table[1, 1] > TUNING.contrast * table[1, 0])
    doubtful = np.flatnonzero(~is_clear | (gains < math.log(len(paths)) + TUNING.change_margin))
    doubtful = doubtful[np.argsort(gains[doubtful], kind="stable")]
    doubtful = doubtful[np.unique(layers.nodes[starts[after[doubtful]]], return_index=True)[1]]
    later, (old, new) = after[doubtful], table.sum(axis=0)[:, doubtful]
    groups[later] = groups[later - 1] = np.where(old >= new, groups[later - 1], groups[later])
    paths[:] = groups[stays]
    return bool(len(doubtful))
