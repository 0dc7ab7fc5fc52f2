"""The learned predictor of closures."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .. import _core
from .._checks import flag
from .._parallel import check_jobs
from ..data import Events
from ..data.internal import nodes_of
from ..data.query import Query
from ..io import as_events, as_local_events
from ..sharded import ShardedEvents
from .explanation import Explanation, explain, meaning_of_scores
from .learning.candidates import OpenCliques
from .learning.horizon import DEFAULT_SHARE, Horizon
from .learning.model import Model, train
from .learning.past import Past, feature_table
from .learning.settings import SETTINGS
from .predictor import CliquePredictor, Scores, candidate_query
from .record import Record
from .sets import to_rows


@dataclass(frozen=True)
class RankerFit:
    query: Query
    horizon: Horizon
    model: Model

    def scorer(self, events: Events, n_jobs: int | None) -> _core.Scorer:
        return self.scorer_of(Past(events, len(events), self.horizon, SETTINGS, n_jobs))

    def scorer_of(self, today: Past) -> _core.Scorer:
        return today.scorer(self.model.slopes.tolist(), self.model.intercept)


class ClosureRanker(CliquePredictor[RankerFit]):
    """Gives each open triangle, or larger open clique, its probability of closing within a horizon.

    It is a logistic regression on Volterra kernels and on the recency and structure of pairs and
    members, trained on cuts inside the past. Where few sets have closed so far, it stays near
    weights pooled from public logs, so that it needs no tuning.

    Parameters
    ----------
    horizon
        How far ahead to look. A number is a share of the events so far: by default, after 1,000
        events the next 250. For events with dates it may be a duration, such as "30d".
    horizon_time
        Instead, a length of time in the units of numeric times.
    size
        3 for triangles, or up to 6 for larger cliques.
    candidates
        "open" for sets whose pairs have all met; "wedges" adds triples with two such pairs.
    volterra
        False leaves the Volterra kernels out, to show what they add.
    n_jobs
        Threads; by default, all usable cores.

    Attributes
    ----------
    horizon_ : int
        The horizon in events; for a length of time, those to expect at the recent pace.
    until_ : time or None
        When the horizon ends; for a share of dated events, at the recent pace.
    n_candidates_ : int
    evidence_ : int
        The number of past events that closed a candidate in the training windows.
    ceiling_ : float
        The highest probability that the past supports; no candidate gets more.
    weights_ : DataFrame
        The weight of each standardised feature.

    References
    ----------
    Benson, Abebe, Schaub, Jadbabaie and Kleinberg (2018), "Simplicial closure and higher-order link
    prediction", for the task. Coutino, Karanikolas, Leus and Giannakis (2020), for the kernels.

    Examples
    --------
    >>> from triadic import simulate
    >>> ranker = ClosureRanker().fit(simulate.group_events(rng=0))
    >>> list(ranker.top(3).columns), ranker.horizon_
    (['a', 'b', 'c', 'score'], 1250)
    """

    def __init__(
        self,
        *,
        horizon: Any = DEFAULT_SHARE,
        horizon_time: float | None = None,
        size: int = 3,
        candidates: str = "open",
        volterra: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.horizon = horizon
        self.horizon_time = horizon_time
        self.size = size
        self.candidates = candidates
        self.volterra = volterra
        self.n_jobs = n_jobs

    def fit(self, events: Any, y: Any = None, *, client: Any = None) -> Self:
        """Learn from the events; `y` is ignored. On a cluster, each training window is one task."""
        query, events = candidate_query(self.size, self.candidates), as_events(events)
        if isinstance(events, ShardedEvents) and query.size > 3:
            raise ValueError("on a cluster the ranker takes only triples; Forecaster takes sets of any size")
        horizon = Horizon.of(events, self.horizon, self.horizon_time)
        today, names = (
            Past(events, len(events), horizon, SETTINGS, check_jobs(self.n_jobs)),
            feature_table(_core.feature_names(False), SETTINGS),
        )
        unused = (names.feature == "Volterra kernels").to_numpy() & (not flag("volterra", self.volterra))
        (model,) = train(today, [OpenCliques(query)], unused=unused, client=client)
        fit = RankerFit(query, horizon, model)
        self._keep(events, fit, fit.scorer_of(today))
        self.horizon_, self.until_ = horizon.n_events, horizon.until
        self.n_candidates_, self.evidence_, self.ceiling_ = model.n_candidates, model.evidence, model.ceiling
        self.weights_ = names.assign(weight=model.weights)
        return self

    def _link(self, scores: Scores) -> Scores:
        return self._fit.model.probabilities(scores)

    def describe(self) -> str:
        """Return, in words, what the scores mean and what they rest on."""
        fit = self._fitted()
        return meaning_of_scores("meeting", fit.horizon, fit.model.evidence)

    def explain(self, members: Iterable[Hashable]) -> Explanation:
        """Return what is known of a set and of its pairs, and for a candidate its probability."""
        fit, events = self._fitted(), as_local_events(self.events_)
        row = to_rows([members], nodes_of(events))
        probability = float(self._link(self._score_rows(row))[0])
        record = Record.of(events, row[0], fit.horizon, alone=False)
        allowed = int(fit.query.kind == "wedges")
        is_candidate = (
            not len(record.together) and len(row[0]) == fit.query.size and record.n_unmet_pairs <= allowed
        )
        features = feature_table(_core.feature_names(False), SETTINGS).assign(
            value=self._scorer().inputs().score(row, 1)[0]
        )
        return explain(record, features, fit.model, probability if is_candidate else np.nan)
