"""What a back-test asks: which sets are candidates, over what horizon, and of which methods."""

import copy
from dataclasses import dataclass
from typing import Any, Self

from ..._advice import Refusal
from ..._checks import flag, one_of, whole_number
from ..._estimator import Estimator
from ...counting import MAX_SIZE
from ...data import Events
from ...data.internal import first_events, times_of
from ...data.query import Query
from ..forecaster import Forecaster
from ..learning.horizon import DEFAULT_SHARE, Horizon
from ..predictor import CliquePredictor, candidate_query
from ..ranker import ClosureRanker
from .all_sets import AllSetsTask
from .methods import closure_methods, forecast_methods, make_forecaster, make_predictor
from .open_cliques import OpenCliquesTask


@dataclass(frozen=True)
class Question:
    size: int | None
    repeats: bool
    #: The open cliques that are candidates; None if all sets are.
    query: Query | None
    #: The keywords of the horizon; none if each cut's future runs to the next cut.
    horizon: dict[str, Any]
    n_jobs: int | None

    @classmethod
    def of(
        cls, size: Any, candidates: Any, repeats: Any, horizon: Any, horizon_time: Any, n_jobs: int | None
    ) -> Self:
        given = {"horizon": DEFAULT_SHARE if horizon is None else horizon, "horizon_time": horizon_time}
        given = {} if horizon is None and horizon_time is None else given
        if one_of("candidates", candidates, ("open", "wedges", "all")) == "all":
            size = None if size is None else whole_number("size", size, 2, MAX_SIZE)
            return cls(size, flag("repeats", repeats), None, given, n_jobs)
        if flag("repeats", repeats) or size is None or whole_number("size", size) == 2:
            raise Refusal(
                "pairs, whole groups and repeats are no open cliques; test them with", {"candidates": "all"}
            )
        return cls(size, False, candidate_query(size, candidates), given, n_jobs)

    def default_methods(self, past: Events) -> tuple[list[str], list[str]]:
        """Return the names of the methods that suit the data, and notes on those left out."""
        if self.query is None:
            return forecast_methods(past, self.size, self.repeats, self.n_jobs)
        return closure_methods(past, self.query, self.n_jobs)

    def predictor(self, name: str, method: Any) -> Any:
        """Return the predictor that a name stands for, or a checked copy of a user's own."""
        if isinstance(method, str) and self.query is None:
            method = make_forecaster(method, self.size, self.repeats, self.n_jobs)
        elif isinstance(method, str):
            method = make_predictor(method, n_jobs=self.n_jobs)
        needed = "top(k)" if self.query is None else "decision_function(sets)"
        if not (hasattr(method, "fit") and hasattr(method, needed.partition("(")[0])):
            raise TypeError(f"the method {name!r} needs fit(events) and {needed}")
        method = duplicate(method)
        if isinstance(method, Forecaster):
            self._impose(name, method, {"size": (3, self.size), "repeats": (False, self.repeats)})
        elif isinstance(method, CliquePredictor):
            kind = {} if self.query is None else {"candidates": ("open", self.query.kind)}
            self._impose(name, method, {"size": (3, self.size)} | kind)
        if isinstance(method, Forecaster | ClosureRanker):
            method.set_params(**self.horizon)
        return method

    @staticmethod
    def _impose(name: str, method: Any, settings: dict[str, tuple[Any, Any]]) -> None:
        """Each setting has its default, and its value in this back-test."""
        for setting, (default, value) in settings.items():
            if getattr(method, setting) not in (default, value):
                raise ValueError(f"the method {name!r} has its own {setting}; give the same to backtest")
            method.set_params(**{setting: value})

    def end_of_horizon(self, events: Events, start: int) -> tuple[int, bool]:
        """Return where the future of the first `start` events ends, and whether the data ends before."""
        if not self.horizon or not start:
            return len(events), False
        horizon, times = Horizon.of(first_events(events, start), **self.horizon), times_of(events)
        if horizon.duration is not None:
            return int(times.searchsorted(horizon.until, side="right")), bool(horizon.until > times[-1])
        # Events of one time stay together.
        end = start + horizon.n_events
        return int(times.searchsorted(times[min(end, len(events)) - 1], side="right")), end > len(events)

    def task(self, events: Events, start: int, end: int, k: int) -> AllSetsTask | OpenCliquesTask:
        if self.query is None:
            return AllSetsTask(events, start, end, self.size, self.repeats, k, self.n_jobs)
        return OpenCliquesTask(events, start, end, self.query, self.n_jobs)


def duplicate(method: Any) -> Any:
    """Return a copy that no earlier fit has touched."""
    if isinstance(method, Estimator):
        return type(method)(**copy.deepcopy(method.get_params()))
    if not hasattr(method, "get_params"):
        return copy.deepcopy(method)
    from sklearn.base import clone

    return clone(method)
