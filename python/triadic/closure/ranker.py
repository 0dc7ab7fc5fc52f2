"""The default predictor."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from .. import _core
from .._checks import number
from .._parallel import WHOLE, Shard, blas_threads, map_shards
from ..counting import Query
from ..data import Events
from ..data.internal import nodes_of, project, project_first, times_of
from . import learning
from .calibration import calibrate
from .explanation import Explanation, pair_histories
from .learning import FEATURES, IS_VOLTERRA, Vector, Window
from .predictor import Predictor, Scores, candidate_query, to_rows
from .windows import draw_examples, sample_candidates

#: Training windows start this many horizons back, and this many of them overlap at any time.
N_HORIZONS = 3
OVERLAP = 3
#: Past this many events, thirty triangles counting as one, windows that do not overlap are enough.
MAX_OVERLAPPED_WORK = 2e6
#: The most closures, and other candidates, that are drawn from a window.
LIMITS = (3_000, 10_000)


class ClosureRanker(Predictor):
    """Gives each candidate its probability of closing within a horizon.

    It learns from cuts inside the past, over Volterra kernels and the recency and structure of
    pairs and members. Where few sets have closed so far, it stays near the label-free Volterra
    score, so that it needs no tuning and works on a few hundred events.

    Parameters
    ----------
    horizon
        How far ahead to look, as a share of the events so far: by default, after 1,000 events
        the next 250.
    size
        3 for triangles, 4 for 4-cliques.
    candidates
        "open" for sets whose pairs have all met; "wedges" adds triples with two such pairs.
    volterra
        False leaves the Volterra kernels out, to show what they add.

    Attributes
    ----------
    horizon_ : int
        The horizon, in events.
    n_candidates_ : int
    evidence_ : int
        The number of past events that closed a candidate in the training windows.
    ceiling_ : float
        The highest probability that the past supports; no candidate gets more.
    weights_ : DataFrame
        The weight of each standardised feature.

    Examples
    --------
    >>> from triadic import simulate
    >>> ranker = ClosureRanker().fit(simulate.group_events(rng=0))
    >>> list(ranker.top(3).columns), ranker.horizon_
    (['a', 'b', 'c', 'score'], 1250)
    """

    horizon_: int
    n_candidates_: int
    evidence_: int
    ceiling_: float
    weights_: pd.DataFrame
    _slopes: Vector
    _means: Vector
    _intercept: float

    def __init__(
        self,
        *,
        horizon: float = 0.25,
        size: int = 3,
        candidates: str = "open",
        volterra: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.horizon = horizon
        self.size = size
        self.candidates = candidates
        self.volterra = volterra
        self.n_jobs = n_jobs

    def fit(self, events: Any, *, client: Any = None) -> Self:
        """Learn from the events. On a cluster, each training window is one task."""
        horizon = number("horizon", self.horizon, positive=True, high=10)
        events = self._start(events)
        query = candidate_query(self.size, self.candidates)
        spans, overlap = _roll_back(events, horizon, self.n_jobs)
        prior = learning.prior_weights(self.volterra)
        n_shards = 1 if client is None else len(spans) or 1
        parts = map_shards(
            _draw_windows, events, spans, query, prior, client=client, n_jobs=self.n_jobs, n_shards=n_shards
        )
        windows = [window for part in parts for window in part]

        features = _core.features(project(events), self.n_jobs)
        rows, n_candidates = sample_candidates(project(events), query, LIMITS[1], self.n_jobs)
        sample = features.score(rows, self.n_jobs)
        with blas_threads(1):
            weights = learning.learn(windows, overlap, prior, ~IS_VOLTERRA | bool(self.volterra))
            means, deviations = learning.standardise(sample, np.ones(len(sample)))
            # A handful of candidates says little about the spread of a feature, whose unit is a factor of e.
            slopes = weights / (deviations if len(sample) >= 30 else 1)
            slope, intercept, ceiling = calibrate(windows, overlap, weights, (sample - means) @ slopes)
        slopes *= slope
        self._finish(
            events,
            features.linear(slopes.tolist(), intercept - float(slopes @ means)),
            horizon_=max(1, round(horizon * len(events))),
            n_candidates_=n_candidates,
            evidence_=sum(window.n_closing_events for window in windows[::overlap]),
            weights_=FEATURES.assign(weight=weights),
            _slopes=slopes,
            _means=means,
            _intercept=intercept,
            ceiling_=ceiling,
        )
        return self

    def _rebuild(self) -> _core.Scorer:
        features = _core.features(project(self.events_), self.n_jobs)
        return features.linear(self._slopes.tolist(), self._intercept - float(self._slopes @ self._means))

    def _link(self, scores: Scores) -> Scores:
        return np.asarray(self.ceiling_ * expit(scores))

    def explain(self, members: Iterable[Hashable]) -> Explanation:
        """Return a set's probability, its pairs' histories and each feature's contribution."""
        events = self._fitted()[0]
        row = to_rows([members], nodes_of(events))
        values = self._scorer.features().score(row, 1)[0]
        return Explanation(
            members=tuple(events.nodes[row[0]].tolist()),
            probability=float(self._link(self._score_rows(row))[0]),
            horizon=self.horizon_,
            baseline=self._intercept,
            ceiling=self.ceiling_,
            features=FEATURES.assign(value=values, contribution=self._slopes * (values - self._means)),
            meetings=pair_histories(events, row[0]),
        )


def _roll_back(events: Events, horizon: float, n_jobs: int | None) -> tuple[list[tuple[int, int]], int]:
    """Return each window's first and last event, the latest first, and how many windows overlap."""
    work = len(events) + project(events).count(WHOLE, n_jobs)[0] / 30
    overlap = OVERLAP if work <= MAX_OVERLAPPED_WORK else 1
    times = times_of(events)
    spans = []
    for step in range(overlap * N_HORIZONS + 1 if overlap > 1 else N_HORIZONS) if len(events) else ():
        # Events of one time stay together, even if that makes a window longer.
        last = times[max(int(len(events) / (1 + horizon) ** (step / overlap)), 1) - 1]
        end = int(times.searchsorted(last, side="right"))
        start = int(times.searchsorted(times[max(int(end / (1 + horizon)), 1) - 1], side="right"))
        spans.append((min(start, int(times.searchsorted(last))), end))
    return [span for span in dict.fromkeys(spans) if span[0]], overlap


def _draw_windows(
    events: Events,
    shard: Shard,
    n_jobs: int | None,
    spans: list[tuple[int, int]],
    query: Query,
    prior: Vector,
) -> list[Window]:
    windows = []
    for start, end in spans[shard[0] :: shard[1]]:
        past = project_first(events, start, n_jobs)
        examples = draw_examples(past, start, project_first(events, end, n_jobs), query, LIMITS, n_jobs)
        features = _core.features(past, n_jobs).score(examples.rows, n_jobs)
        with blas_threads(1):
            windows.append(Window.of(examples, features, prior))
    return windows
