"""Runs a back-test: chooses the cuts, fits each method on each past, and joins the results."""

import copy
import time
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..._advice import NoteWarning, advise
from ..._checks import whole_number
from ..._parallel import check_jobs
from ...counting import Query
from ...data import Events
from ...data.internal import count_past, count_past_with_future, first_events, times_of
from ...io import as_events
from ..predictor import CliquePredictor, candidate_query
from .intervals import Replicates, resample
from .methods import default_methods, make_predictor
from .results import Backtest, Cut
from .tasks import ClosureTask

COLUMNS = ["lift", "lift_low", "lift_high", "average_precision", "roc_auc", "precision_at_k", "seconds"]


def backtest(
    events: Any,
    methods: str | Iterable[str] | Mapping[str, Any] | None = None,
    fraction: float | Iterable[float] = 0.8,
    *,
    at: Any = None,
    size: int = 3,
    candidates: str = "open",
    k: int = 100,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Backtest:
    """Fit each method on the events up to a cut, and score it on the candidates that close later.

    Parameters
    ----------
    methods
        Names from `METHODS`, or a dict of name to predictor. A predictor needs `fit(events)` and
        `decision_function(sets)`; it is copied, and sees only the past. By default, every method
        that suits the size of the data.
    fraction, at
        The cut, as a quantile of the times or as a time. Several cuts roll: each one's future
        ends at the next. A quantile that falls on the last time cuts just before it.
    size, candidates
        As for `ClosureRanker`.
    k
        For `precision_at_k`.
    random_state
        Seeds the interval.

    Examples
    --------
    >>> from triadic import simulate
    >>> result = backtest(simulate.group_events(rng=0), ["ranker", "jaccard"])
    >>> list(result.table.index)
    ['ranker', 'jaccard']
    """
    events, query = as_events(events), candidate_query(size, candidates)
    k = whole_number("k", k, 1)
    seed = whole_number("random_state", random_state, 0, 2**63)
    n_jobs = check_jobs(n_jobs)
    given = fraction if at is None else at
    places = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    starts = sorted(
        {
            count_past_with_future(events, place) if at is None else count_past(events, None, place)
            for place in places
        }
    )
    if not starts or not len(events):
        raise ValueError("a back-test needs events and at least one cut")

    notes: list[str] = []
    if methods is None:
        methods, notes = default_methods(first_events(events, starts[-1]), query, n_jobs)
    if not isinstance(methods, Mapping):
        methods = {name: name for name in ([methods] if isinstance(methods, str) else methods)}
    options: dict[str, Any] = {"size": size, "candidates": candidates, "n_jobs": n_jobs}
    predictors = {
        name: make_predictor(own, **options) if isinstance(own, str) else own for name, own in methods.items()
    }
    for name, predictor in predictors.items():
        if not (hasattr(predictor, "fit") and hasattr(predictor, "decision_function")):
            raise TypeError(f"the method {name!r} needs fit(events) and decision_function(sets)")
        if isinstance(predictor, CliquePredictor) and (predictor.size, predictor.candidates) not in {
            (3, "open"),
            (size, candidates),
        }:
            raise ValueError(f"the method {name!r} has its own size or candidates; give the same to backtest")

    ends = [*starts[1:], len(events)]
    cuts = tuple(
        _test_cut(events, span, predictors, query, k, seed, n_jobs) for span in zip(starts, ends, strict=True)
    )
    problems = [problem for cut in cuts if (problem := _problem(cut, query))]
    if not any(cut.n_closures for cut in cuts):
        warnings.warn(problems[0], NoteWarning, stacklevel=2)
    return Backtest(_combine(cuts), cuts, k, (*problems, *notes))


def _problem(cut: Cut, query: Query) -> str | None:
    if cut.fraction == 1:
        return f"No event comes after the cut at {cut.time}, so nothing could close; choose an earlier cut."
    if not cut.n_candidates:
        wider = advise("; widen the search with", {"candidates": "wedges"}) * (query[:2] == (3, "open"))
        return f"There were no candidates at the cut at {cut.time}{wider}."
    if not cut.n_closures:
        return f"There were no closures after the cut at {cut.time}, so the methods cannot be compared."
    return None


def _test_cut(
    events: Events,
    span: tuple[int, int],
    predictors: dict[str, Any],
    query: Query,
    k: int,
    seed: int,
    n_jobs: int | None,
) -> Cut:
    start, end = span
    task = ClosureTask(events, start, end, query, n_jobs)
    table = pd.DataFrame(np.nan, pd.Index(list(predictors), name="method"), COLUMNS)
    rankings, replicates = {}, {}
    for name, predictor in predictors.items() if task.n_closures else ():
        began = time.perf_counter()
        fitted = clone(predictor) if hasattr(predictor, "get_params") else copy.deepcopy(predictor)
        if isinstance(fitted, CliquePredictor):
            fitted.set_params(size=query.size, candidates=query.kind)
        fitted.fit(task.past)
        ranking = task.rank(fitted)
        seconds = time.perf_counter() - began
        rankings[name], replicates[name] = ranking, resample(ranking, seed)
        metrics = (
            ranking.average_precision,
            ranking.roc_auc,
            ranking.precision_at(k) if task.is_exact else np.nan,
        )
        table.loc[name] = [ranking.lift, *replicates[name].interval(ranking.lift), *metrics, seconds]
    moment = times_of(events)[start - 1] if start else "the start"
    counts = task.n_candidates, task.n_closures, task.n_new
    return Cut(moment, start / len(events), *counts, _judged(table), rankings, replicates)


def _combine(cuts: tuple[Cut, ...]) -> pd.DataFrame:
    measured = [cut for cut in cuts if cut.n_closures]
    if not measured:
        return cuts[0].table
    table = pd.concat([cut.table[COLUMNS] for cut in measured]).groupby(level=0, sort=False).mean()
    for name, lift in zip(table.index, table.lift, strict=True):
        replicates = Replicates(*np.mean([cut.replicates[name] for cut in measured], axis=0))
        table.loc[[name], ["lift_low", "lift_high"]] = replicates.interval(lift)
    return _judged(table.sort_values("lift", ascending=False, kind="stable"))


def _judged(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(beats_chance=table.lift_low > 1)
