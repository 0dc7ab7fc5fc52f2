"""Forecasts which sets meet, wherever in the network they lie."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._checks import flag, whole_number
from .._parallel import check_jobs
from ..counting import MAX_SIZE
from ..data.internal import find_meetings, nodes_of
from ..data.labels import Codes
from ..data.query import Restriction
from ..data.sets import SetList
from ..io import as_events, as_local_events
from .explanation import Explanation, explain, meaning_of_scores
from .learning.candidates import Shortlist
from .learning.horizon import DEFAULT_SHARE, Horizon
from .learning.model import Model, train
from .learning.past import Past, feature_table
from .learning.settings import SETTINGS
from .predictor import Predictor, Scores
from .record import Record
from .sets import to_restriction, to_sets

#: The most rows that `top` may return.
MAX_TOP = 1_000_000
#: Given sets are scored this many at a time, which bounds the memory for their features.
CHUNK = 200_000


@dataclass(frozen=True)
class ForecasterFit:
    size: int | None
    horizon: Horizon
    #: For sets that have not happened before and then, if they are wanted, for those that have.
    models: list[Model]


class Forecaster(Predictor):
    """Gives sets of nodes their probability of meeting within a horizon, and finds the likeliest.

    A beam search proposes the most promising sets, so that the cost follows the answer and not the
    number of all sets. A logistic regression, trained on cuts inside the past, then scores them by
    the history of their members, of their pairs and of the sets themselves.

    Parameters
    ----------
    size
        2 to 6, for sets that will be together in one event, others perhaps with them. None, for
        whole groups of two or more: events with exactly these members.
    repeats
        False forecasts only what has never happened. True includes what has.
    horizon
        How far ahead to look. A number is a share of the events so far: by default, after 1,000
        events the next 250. For events with dates it may be a duration, such as "30d".
    horizon_time
        Instead, a length of time in the units of numeric times.
    n_jobs
        Threads; by default, all usable cores. The results are the same for any number.

    Attributes
    ----------
    horizon_ : int
        The horizon in events; for a length of time, those to expect at the recent pace.
    until_ : time or None
        When the horizon ends; for a share of dated events, at the recent pace.
    evidence_ : int
        The number of past events at which a proposed set met, in the training windows.

    References
    ----------
    Coutino, Karanikolas, Leus and Giannakis (2020), "Self-driven graph Volterra models for
    higher-order link prediction": this is their problem P1.

    Examples
    --------
    >>> from triadic import simulate
    >>> events = simulate.group_events(60, 1500, 3, rng=0)
    >>> list(Forecaster(size=2).fit(events).top(3).columns)
    ['a', 'b', 'score']
    >>> list(Forecaster(size=None, repeats=True).fit(events).top(3).columns)
    ['members', 'score', 'times_met', 'last_met']
    """

    _fit: ForecasterFit

    def __init__(
        self,
        size: int | None = 3,
        repeats: bool = False,
        horizon: Any = DEFAULT_SHARE,
        *,
        horizon_time: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.size = size
        self.repeats = repeats
        self.horizon = horizon
        self.horizon_time = horizon_time
        self.n_jobs = n_jobs

    def fit(self, events: Any, y: Any = None, *, client: Any = None) -> Self:
        """Learn from the events; `y` is ignored. On a cluster, each training window is one task."""
        size = None if self.size is None else whole_number("size", self.size, 2, MAX_SIZE)
        kinds = [Shortlist(size, repeated) for repeated in (False, True)[: 1 + flag("repeats", self.repeats)]]
        events = as_events(events)
        horizon = Horizon.of(events, self.horizon, self.horizon_time)
        today = Past(events, len(events), horizon, SETTINGS, check_jobs(self.n_jobs))
        models = train(today, kinds, client=client)
        self.events_, self._fit, self._cache = events, ForecasterFit(size, horizon, models), today.history
        self.horizon_, self.until_ = horizon.n_events, horizon.until
        self.evidence_ = max(model.evidence for model in models)
        return self

    def _history(self) -> _core.History:
        events = self._fitted_events()
        if self._cache is None:
            self._cache = Past(
                events, len(events), self._fit.horizon, SETTINGS, check_jobs(self.n_jobs)
            ).history
        return self._cache

    def top(
        self, k: int = 10, *, containing: Any = None, among: Any = None, across: Any = None
    ) -> pd.DataFrame:
        """Return the `k` likeliest sets that the search finds, with their probabilities as `score`.

        The members are in the columns `a`, `b`, ..., or for whole groups in `members`, as tuples.
        With `repeats`, `times_met` and `last_met` say how often and when each has happened before.

        Parameters
        ----------
        containing
            One node or several, which every set must hold.
        among
            The nodes that the other members are taken from.
        across
            A mapping from nodes to an attribute, such as their team; every set spans two values.
        """
        nodes, fit = nodes_of(self._fitted_events()), self._fit
        restriction = to_restriction(nodes, containing, among, across, fit.size)
        sets, scores = self._search(whole_number("k", k, high=2**62), restriction)
        if fit.size is None:
            frame = pd.DataFrame({"members": pd.Series(sets.to_tuples(nodes), dtype=object)})
        else:
            frame = nodes.frame(sets.members.reshape(-1, fit.size))
        frame = frame.assign(score=scores)
        if len(fit.models) == 1:
            return frame
        count, _, last = self._meetings(sets).T
        last = np.where(count > 0, last, 0).astype(np.int64)
        times = pd.Series(last if self.events_.times is None else self.events_.times[last])
        times = times.astype("Int64") if times.dtype.kind == "i" else times
        return frame.assign(times_met=count.astype(np.int64), last_met=times.where(count > 0))

    def _search(self, k: int, restriction: Restriction) -> tuple[SetList, Scores]:
        parts, scores, n_jobs = [], [], check_jobs(self.n_jobs)
        for repeated, model in enumerate(self._fit.models):
            kind = Shortlist(self._fit.size, bool(repeated))
            sets, sums = kind.search(self._history(), restriction, model.slopes, min(k, MAX_TOP + 1), n_jobs)
            if len(sums) > MAX_TOP:
                raise ValueError(
                    f"there are more than {MAX_TOP:,} sets to list, which is the limit; ask for fewer"
                )
            parts.append(sets)
            scores.append(model.probabilities(sums + model.intercept))
        best = np.argsort(-np.concatenate(scores), kind="stable")[:k]
        return SetList.concat(parts).take(best), np.concatenate(scores)[best]

    def _meetings(self, sets: SetList) -> Codes:
        alone = self._fit.size is None
        return find_meetings(self.events_, sets.arrays, 0, len(self.events_), alone, check_jobs(self.n_jobs))

    def _checked(self, sets: Any) -> SetList:
        sets, size = to_sets(sets, nodes_of(self._fitted_events())), self._fit.size
        if size is not None and (sets.sizes != size).any():
            found = sets.sizes[sets.sizes != size][0]
            raise ValueError(
                f"this forecaster is for sets of {size} nodes, not {found}; fit one with that size"
            )
        return sets

    def decision_function(self, sets: Any) -> Scores:
        """Return each set's probability. Takes tuples of known labels, or a table such as that of `top`.

        Without `repeats`, a set that has happened before gets 0: it cannot happen for the first time.
        """
        sets = self._checked(sets)
        has_met, scores = self._meetings(sets)[:, 0] > 0, np.zeros(len(sets))
        for repeated, model in enumerate(self._fit.models):
            places: NDArray[np.intp] = np.flatnonzero(has_met == repeated)
            for chunk in np.split(places, range(CHUNK, len(places), CHUNK)):
                sums = self._history().score(sets.take(chunk).arrays, model.slopes.tolist(), self.n_jobs)
                scores[chunk] = model.probabilities(sums + model.intercept)
        return scores

    def describe(self) -> str:
        """Return, in words, what the scores mean and what they rest on."""
        self._fitted_events()
        outcome = "meeting" + " as exactly this group" * (self._fit.size is None)
        return meaning_of_scores(
            outcome + " for the first time" * (len(self._fit.models) == 1), self._fit.horizon, self.evidence_
        )

    def explain(self, members: Iterable[Hashable]) -> Explanation:
        """Return a set's probability, the facts behind it in words, and each feature's contribution."""
        sets, fit, events = self._checked([members]), self._fit, as_local_events(self.events_)
        values = self._history().describe(sets.arrays, True, self.n_jobs)[0]
        record = Record.of(events, sets.members, fit.horizon, alone=fit.size is None)
        kind = int(len(record.meetings) > 0)
        probability = float(self.decision_function([record.members])[0]) if kind < len(fit.models) else np.nan
        features = feature_table(_core.feature_names(True), SETTINGS).assign(value=values.astype(np.float64))
        return explain(record, features, fit.models[min(kind, len(fit.models) - 1)], probability)
