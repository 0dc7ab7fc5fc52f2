"""When two groups are one community, and when they are apart.

Their *closeness* in a period is the weight of the ties between them, over what it would be if they
were one. It is 1 for two random halves of a community. Two groups merge or split only if two levels
of closeness explain their ties far better than a single one does. Too few events are no change.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import entr, xlogy

from ..tuning import TUNING
from .layers import Layers
from .viterbi import best_paths

Series = NDArray[np.float64]


def _series(
    rows: NDArray[np.intp], periods: NDArray[np.intp], weights: Series, shape: tuple[int, int]
) -> Series:
    return np.asarray(np.bincount(rows * shape[1] + periods, weights, math.prod(shape)), float).reshape(shape)


def _if_one(within: Series, first: Series, second: Series) -> Series:
    """Return the ties expected between two parts of one community, given their volumes and all its ties."""
    return within * first * second / np.maximum(first + second, 1e-12) ** 2


def _together(observed: Series, expected: Series, costs: Series | float) -> NDArray[np.bool_]:
    """Pairs × periods: whether each pair is one community. Never, for a pair that does not change.

    Both series are in observations. A change must also pay for the pair's `costs`, in nats.
    """
    n, n_periods = observed.shape
    price, pairs = math.log(max(n, 1) * n_periods) + TUNING.change_margin, np.arange(n)

    def level(mask: NDArray[np.bool_] | bool) -> Series:
        return ((observed * mask).sum(axis=1, keepdims=True) + 0.5) / (
            (expected * mask).sum(axis=1, keepdims=True) + 1
        )

    def likelihood(closeness: Series) -> Series:
        return np.asarray(xlogy(observed, closeness) - expected * closeness)

    high, low, dispersion = np.ones((n, 1)), np.minimum(level(True), 1) / 2, np.ones((n, 1))
    for _ in range(TUNING.closeness_rounds):
        scores = np.stack([likelihood(low) / dispersion, likelihood(high) / dispersion], axis=2)
        steps = ((pairs, scores[:, period]) for period in range(n_periods))
        states = np.column_stack(best_paths(np.zeros((n, 2)), steps, price)) == 1
        high, low = level(states), level(~states)
        fitted = np.where(states, high, low)
        # Events come in bursts, so that real counts vary more than Poisson's.
        pearson = ((observed - expected * fitted) ** 2 / np.maximum(expected * fitted, 1)).sum(
            axis=1, keepdims=True
        )
        dispersion = np.maximum(pearson / np.maximum((expected > 0).sum(axis=1, keepdims=True) - 2, 1), 1)
    gains = ((likelihood(fitted) - likelihood(level(True))) / dispersion).sum(axis=1)
    n_changes = np.diff(states).sum(axis=1)
    is_clear = (high >= TUNING.together) & (high >= TUNING.contrast * low)
    return states & is_clear & ((n_changes > 0) & (gains > n_changes * price + costs))[:, None]


def apart(k: int, n_periods: int) -> NDArray[np.intp]:
    """Return what `merged` does if no groups are ever together."""
    return np.tile(np.arange(k)[:, None], n_periods)


def merged(layers: Layers, labels: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return groups × periods: the group that stands for the community which each group is part of.

    A group joins the closest of the larger groups that it is together with, and only that one. So
    a few nodes between two communities cannot chain them.
    """
    k, n_periods = int(labels.max()) + 1, layers.n_periods
    first, second, periods, weights = layers.between(labels)
    volumes, is_inside = layers.volumes(labels, k), first == second
    inside = _series(first[is_inside], periods[is_inside], weights[is_inside], (k, n_periods))
    ranks = np.argsort(np.argsort(volumes.sum(axis=1), kind="stable"))
    keys, codes = np.unique(first * k + second, return_inverse=True)
    # Pairs with next to no ties were never one.
    kept = (ranks[keys // k] < ranks[keys % k]) & (
        np.bincount(codes, weights) > TUNING.change_margin * layers.unit
    )
    small, large, rows = keys[kept] // k, keys[kept] % k, kept[codes]
    observed = _series(
        (np.cumsum(kept) - 1)[codes[rows]], periods[rows], weights[rows], (len(small), n_periods)
    )
    expected = _if_one(inside[small] + inside[large] + 2 * observed, volumes[small], volumes[large])
    pairs, periods = np.nonzero(_together(observed / layers.unit, expected / layers.unit, 0))
    order = np.argsort(-(observed / (expected + layers.unit))[pairs, periods], kind="stable")
    pairs, periods = pairs[order], periods[order]
    cells, closest = np.unique(small[pairs] * n_periods + periods, return_index=True)
    roots = apart(k, n_periods)
    roots.flat[cells] = large[pairs[closest]]
    while not np.array_equal(higher := np.take_along_axis(roots, roots, axis=0), roots):
        roots = higher
    return roots


def divided(layers: Layers, labels: NDArray[np.intp], proposal: NDArray[np.integer]) -> NDArray[np.intp]:
    """Return each visit's group, after cutting off the pieces that are apart only some of the time.

    `proposal` is another partition of the nodes, with -1 for none. It cuts each group into pieces.
    """
    width = int(proposal.max()) + 2
    keys, pieces = np.unique(labels * width + proposal[layers.nodes] + 1, return_inverse=True)
    owners, k, shape = keys // width, int(labels.max()) + 1, (len(keys), layers.n_periods)
    sizes = np.bincount(pd.unique(layers.nodes * len(keys) + pieces) % len(keys))
    # The largest piece of a group stays, and with it the nodes of which the proposal says nothing.
    order = np.lexsort((-sizes * (keys % width > 0), owners))
    is_tested = (keys % width > 0) & (sizes >= TUNING.min_piece)
    is_tested[order[np.unique(owners[order], return_index=True)[1]]] = False
    if not is_tested.any():
        return labels
    tested, inside = np.flatnonzero(is_tested), layers.inside(labels)
    observed = _series(pieces, layers.periods, inside - layers.inside(pieces), shape)[tested]
    within = _series(labels, layers.periods, inside, (k, layers.n_periods))[owners[tested]]
    volumes = layers.volumes(pieces, len(keys))[tested]
    expected = _if_one(within, volumes, layers.volumes(labels, k)[owners[tested]] - volumes)
    # The proposal was fitted to these very ties, so its labels must be paid for.
    totals = np.bincount(owners, sizes)[owners[tested]]
    costs = totals * (entr(sizes[tested] / totals) + entr(1 - sizes[tested] / totals))
    cut = tested[_together(observed, expected, costs).any(axis=1)]
    owners[cut] = k + np.arange(len(cut))
    return owners[pieces]
