"""An interval for the lift that holds with as few as five closures.

It is a Bayesian bootstrap (Rubin, 1981) over the closing events, since each may close many
candidates. A plain bootstrap is far too sure of itself here, because the lift is mostly decided by
the best placed closures, and a few closures say little about where the next would fall. So each
bound adds one unseen event, on its own side: the device that turns the bootstrap of a proportion
into the exact interval of Clopper and Pearson (1934).
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .metrics import Ranking, Vector

N_REPLICATES = 400
#: Replicates are drawn in batches of about this many numbers, which stay in cache.
BATCH = 30_000
#: Neighbouring scores are merged into at most this many steps, finest at the top.
MAX_STEPS = 200


class Replicates(NamedTuple):
    """Draws of the lift: with the unseen event at the bottom of the ranking, and at its top."""

    low: Vector
    high: Vector

    def interval(self, lift: float) -> tuple[float, float]:
        """Return the 95% interval."""
        return min(lift, float(np.quantile(self.low, 0.025))), max(lift, float(np.quantile(self.high, 0.975)))


def resample(ranking: Ranking, seed: int) -> Replicates:
    n_steps, n_events = len(ranking.closures), int(ranking.events.max()) + 1
    ends = np.arange(n_steps)
    if n_steps > MAX_STEPS:
        ends = np.unique(np.geomspace(1, n_steps, MAX_STEPS).round().astype(int)) - 1
    event_size = ranking.event_size or ranking.n_closures / n_events
    entries = ranking.stand_for, (np.searchsorted(ends, ranking.steps), ranking.events)
    closed_by = sparse.csr_array(entries, shape=(len(ends), n_events))
    squares = closed_by.power(2)
    if ranking.n_missed:
        # The misses are lumped into few events, whose size would outweigh all the hits of a short list.
        squares.data[squares.indptr[-2] :] *= min(event_size / ranking.stand_for[-1], 1)
    others_reached = np.append(np.maximum.accumulate(ranking.others_reached[ends]), ranking.n_others)
    gaps = np.maximum(np.diff(others_reached, prepend=0), 0)[:, None]

    rng, low, high = np.random.default_rng(seed), [], []
    n_batches = min(1 + N_REPLICATES * (n_events + len(ends)) // BATCH, N_REPLICATES // 10)
    for size in map(len, np.array_split(range(N_REPLICATES), n_batches)):
        weights, unseen = rng.standard_exponential((n_events, size)), rng.exponential(event_size, (1, size))
        closures, others = (
            closed_by @ weights,
            np.cumsum(rng.standard_gamma(gaps, (len(gaps), size)), axis=0),
        )
        # An event stands for a stretch of the ranking, half of which lies below any point in it.
        own = np.vstack([squares @ weights**2, unseen**2]) / 2
        low.append(_lifts(np.vstack([closures, unseen]), others, others[-1], own))
        # Above the best closure, the share of closures is taken to rise as the root of the rank.
        top = others[:1] * rng.random(size) ** 2
        high.append(_lifts(np.vstack([unseen, closures]), np.vstack([top, others[:-1]]), others[-1]))
    # Merging steps changes the lift a little.
    merged = _lifts(closed_by @ np.ones((n_events, 1)), others_reached[:-1, None], ranking.n_others)
    return Replicates(*(np.concatenate(draws) * ranking.lift / merged for draws in (low, high)))


def _lifts(closures: Vector, others: Vector, n_others: Vector | float, own: Vector | float = 0) -> Vector:
    """Steps are rows, and replicates are columns."""
    found = np.cumsum(closures, axis=0)
    average_precision = ((closures * found - own) / (found + others)).sum(axis=0) / found[-1]
    return np.asarray(average_precision * (found[-1] + n_others) / found[-1])
