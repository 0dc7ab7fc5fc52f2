"""The history at a cut, and the names of the features that are made from it."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ... import _core
from ...data import Events
from ...data.internal import clock_of, project_first
from ...sharded import ShardedEvents
from ...sharded.history import ShardedHistory
from ...sharded.scorer import ShardedScorer
from .horizon import Horizon
from .settings import Settings


def half_lives(settings: Settings) -> list[float]:
    return [math.inf, *(settings.half_life / settings.half_life_ratio**step for step in range(3))]


def decay(settings: Settings) -> tuple[list[float], list[float]]:
    """Return the half-lives, and the floor of each."""
    lives = half_lives(settings)
    return lives, (settings.floor * np.sqrt(np.minimum(lives, 1))).tolist()


def feature_table(names: list[tuple[str, str, int | None, str]], settings: Settings) -> pd.DataFrame:
    """Return each feature's `subject`, name, `half_life` and `statistic`, from the core's names."""
    lives = half_lives(settings)
    rows = [
        (subject, name, math.nan if lane is None else lives[lane], statistic)
        for subject, name, lane, statistic in names
    ]
    return pd.DataFrame(rows, columns=["subject", "feature", "half_life", "statistic"])


def clock_for_decay(events: Events, count: int, horizon: Horizon) -> tuple[NDArray[np.float64], float] | None:
    """Return the times of the first events and the present, if the horizon is by the calendar."""
    if horizon.duration is None:
        return None
    times = clock_of(events)[:count]
    return times, times[-1]


class Past:
    """The first `count` events. Nothing in it depends on the later ones."""

    def __init__(
        self, events: Events, count: int, horizon: Horizon, settings: Settings, n_jobs: int | None
    ) -> None:
        self.events, self.count, self.horizon = events, count, horizon
        self.settings, self.n_jobs = settings, n_jobs
        self.projection = project_first(events, count, n_jobs)

    @cached_property
    def history(self) -> _core.History:
        if isinstance(self.events, ShardedEvents):
            return self._sharded.as_core()
        clock = clock_for_decay(self.events, self.count, self.horizon)
        return _core.History(self.projection, decay(self.settings), clock, self.n_jobs)

    @cached_property
    def _sharded(self) -> ShardedHistory:
        assert isinstance(self.events, ShardedEvents)
        shards, by_clock = self.events.shards, self.horizon.duration is not None
        return ShardedHistory(shards, shards.cut(self.count, decay(self.settings), by_clock))

    def scorer(self, weights: list[float], intercept: float) -> Any:
        """Return the scorer of an enumeration's sets, by a weighted sum of their features."""
        if isinstance(self.events, ShardedEvents):
            return ShardedScorer(self._sharded, self.events, weights, intercept)
        return self.history.features(self.n_jobs).linear(weights, intercept)
