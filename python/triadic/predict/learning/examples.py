"""Labelled examples from inside the past: the candidates at earlier cuts, and which of them met."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..._parallel import Shard, blas_threads
from ...data import Events
from ...data.internal import with_ties_shuffled
from .candidates import Candidates
from .horizon import Horizon
from .logistic import Matrix, Standardizer, Vector
from .past import Past
from .settings import Settings
from .windows import Window


@dataclass(frozen=True)
class Examples:
    """A weighted sample of one window's candidates, those that met first."""

    window: Window
    #: Standardised within the window, so that a growing network does not shift them.
    features: Matrix
    met: NDArray[np.bool_]
    #: How many candidates each example stands for.
    weights: Vector
    #: The number of events that made any candidate meet.
    n_events: float

    @classmethod
    def of(cls, candidates: Candidates, past: Past, window: Window) -> Self:
        outcome = candidates.follow(past, window.end)
        sets, weights, met = outcome.joined()
        features = past.history.describe(sets.arrays, candidates.full, past.n_jobs)
        with blas_threads(1):
            features = Standardizer.of(features, weights, past.settings.min_deviation).apply(features)
        return cls(window, features, met, weights, outcome.n_events)

    @property
    def n_met(self) -> float:
        return float(self.weights[self.met].sum())

    @property
    def n_candidates(self) -> float:
        return float(self.weights.sum())

    @property
    def has_both_outcomes(self) -> bool:
        return bool(self.met.any() and not self.met.all())

    @property
    def log_odds(self) -> float:
        return float(np.log(self.n_met / self.weights[~self.met].sum()))

    @property
    def evidence(self) -> Vector:
        """Each example's weight in a fit. Sets that met in one event are not independent, so all
        that met weigh together as much as the number of their events.
        """
        return self.weights * (self.n_events / self.n_met)


def draw_examples(
    events: Events,
    shard: Shard,
    n_jobs: int | None,
    kinds: Sequence[Candidates],
    windows: list[Window],
    horizon: Horizon,
    settings: Settings,
) -> list[list[Examples]]:
    """Return, for each of a shard's windows, the examples of each kind of candidate."""
    windows = windows[shard[0] :: shard[1]]
    events = with_ties_shuffled(events, n_jobs)
    pasts = (Past(events, window.start, horizon, settings, n_jobs) for window in windows)
    return [
        [Examples.of(kind, past, window) for kind in kinds]
        for past, window in zip(pasts, windows, strict=True)
    ]
