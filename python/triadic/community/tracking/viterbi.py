"""The best sequences of states, when each change of state has a price (Viterbi, 1967)."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def best_paths(
    start: NDArray[np.float64], steps: Iterable[tuple[NDArray[np.intp], NDArray[Any]]], price: float
) -> list[NDArray[np.intp]]:
    """Return the states of each step's items that maximise each item's score, less the price of changes.

    `start` is items × states, and is added to. A step holds some of the items and their scores.
    """
    trail = []
    for items, scores in steps:
        totals = start[items]
        leaders = totals.argmax(axis=1)
        changed = totals[np.arange(len(items)), leaders, None] - price
        trail.append((items, leaders, np.packbits(totals < changed, axis=1)))
        start[items] = np.maximum(totals, changed) + scores
    states, paths = start.argmax(axis=1), []
    for items, leaders, changes in reversed(trail):
        paths.append(own := states[items])
        has_changed = changes[np.arange(len(items)), own // 8] >> (7 - own % 8) & 1
        states[items] = np.where(has_changed, leaders, own)
    return paths[::-1]
