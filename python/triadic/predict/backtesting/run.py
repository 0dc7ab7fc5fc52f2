"""Runs a back-test: chooses the cuts, fits each method on each past, and joins the results."""

import time
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..._advice import NoteWarning, advise
from ..._checks import whole_number
from ..._parallel import check_jobs
from ...data import Events
from ...data.internal import count_past, count_past_with_future, first_events, times_of
from ...data.query import Query
from ...io import as_local_events
from .intervals import Replicates, resample
from .question import Question, duplicate
from .results import Backtest, Cut

COLUMNS = ["lift", "lift_low", "lift_high", "average_precision", "roc_auc", "precision_at_k", "seconds"]


def backtest(
    events: Any,
    methods: str | Iterable[str] | Mapping[str, Any] | None = None,
    fraction: float | Iterable[float] = 0.8,
    *,
    at: Any = None,
    size: int | None = 3,
    candidates: str = "open",
    repeats: bool = False,
    horizon: Any = None,
    horizon_time: float | None = None,
    k: int = 100,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Backtest:
    """Fit each method on the events up to a cut, and score it on the candidates that meet later.

    Parameters
    ----------
    methods
        Names, or a dict of name to predictor; by default, every method that suits the data. A
        predictor is copied, and sees only the past. It needs `fit(events)` and
        `decision_function(sets)`, or over all sets `top(k)` instead.
    fraction, at
        The cut, as a quantile of the times or as a time. Several cuts roll: each one's future
        ends at the next. A quantile that falls on the last time cuts just before it.
    candidates
        "open" or "wedges", as for `ClosureRanker`. "all" judges forecasts over all sets of the
        past's nodes, where a true set that a method does not list is a miss.
    size, repeats
        As for `ClosureRanker`, or over all sets as for `Forecaster`.
    horizon, horizon_time
        As for `Forecaster`. Each cut's future ends there, if the next cut is no earlier.
    k
        For `precision_at_k`.
    random_state
        Seeds the interval.
    n_jobs
        Threads; by default, all usable cores.

    Examples
    --------
    >>> from triadic import simulate
    >>> result = backtest(simulate.group_events(rng=0), ["ranker", "jaccard"])
    >>> list(result.table.index)
    ['ranker', 'jaccard']
    """
    events, question = (
        as_local_events(events),
        Question.of(size, candidates, repeats, horizon, horizon_time, check_jobs(n_jobs)),
    )
    k, seed = whole_number("k", k, 1), whole_number("random_state", random_state, 0, 2**63)
    given = fraction if at is None else at
    places = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    starts = sorted(
        {
            count_past_with_future(events, own) if at is None else count_past(events, None, own)
            for own in places
        }
    )
    if not starts or not len(events):
        raise ValueError("a back-test needs events and at least one cut")

    notes: list[str] = []
    if methods is None:
        methods, notes = question.default_methods(first_events(events, starts[-1]))
    if not isinstance(methods, Mapping):
        methods = {name: name for name in ([methods] if isinstance(methods, str) else methods)}
    predictors = {name: question.predictor(name, own) for name, own in methods.items()}

    cuts = []
    for start, following in zip(starts, [*starts[1:], len(events)], strict=True):
        end, is_short = question.end_of_horizon(events, start)
        cuts.append(_test_cut(events, (start, min(end, following)), question, predictors, k, seed))
        notes += [f"The data ends within the horizon of the cut at {cuts[-1].time}."] * is_short
    problems = [problem for cut in cuts if (problem := _problem(cut, question.query))]
    if not any(cut.n_closures for cut in cuts):
        warnings.warn(problems[0], NoteWarning, stacklevel=2)
    return Backtest(_combine(cuts), tuple(cuts), k, (*problems, *notes))


def _problem(cut: Cut, query: Query | None) -> str | None:
    if cut.fraction == 1:
        return f"No event comes after the cut at {cut.time}, so nothing could close; choose an earlier cut."
    if not cut.n_candidates:
        wider = advise("; widen the search with", {"candidates": "wedges"}) * (query == Query(3, "open"))
        return f"There were no candidates at the cut at {cut.time}{wider}."
    if not cut.n_closures:
        outcome = "No such set met" if query is None else "There were no closures"
        return f"{outcome} after the cut at {cut.time}, so the methods cannot be compared."
    return None


def _test_cut(
    events: Events, span: tuple[int, int], question: Question, predictors: dict[str, Any], k: int, seed: int
) -> Cut:
    (start, end), over_all = span, question.query is None
    task = question.task(events, start, end, k)
    columns = [*COLUMNS[:-1], *["recall"] * over_all, COLUMNS[-1]]
    table = pd.DataFrame(np.nan, pd.Index(list(predictors), name="method"), columns)
    rankings, replicates = {}, {}
    for name, predictor in predictors.items() if task.n_closures else ():
        began, fitted = time.perf_counter(), duplicate(predictor)
        fitted.fit(task.past)
        ranking = task.rank(fitted)
        seconds = time.perf_counter() - began
        rankings[name], replicates[name] = ranking, resample(ranking, seed)
        metrics = (
            ranking.average_precision,
            ranking.roc_auc,
            ranking.precision_at(k) if task.is_exact else np.nan,
        )
        interval, recall = replicates[name].interval(ranking.lift), [ranking.recall] * over_all
        table.loc[name] = [ranking.lift, *interval, *metrics, *recall, seconds]
    moment = times_of(events)[start - 1] if start else "the start"
    counts = task.n_candidates, task.n_closures, task.n_new
    return Cut(moment, start / len(events), *counts, over_all, _judged(table), rankings, replicates)


def _combine(cuts: list[Cut]) -> pd.DataFrame:
    measured = [cut for cut in cuts if cut.n_closures]
    if not measured:
        return cuts[0].table
    table = (
        pd.concat([cut.table.drop(columns="beats_chance") for cut in measured])
        .groupby(level=0, sort=False)
        .mean()
    )
    for name, lift in zip(table.index, table.lift, strict=True):
        replicates = Replicates(*np.mean([cut.replicates[name] for cut in measured], axis=0))
        table.loc[[name], ["lift_low", "lift_high"]] = replicates.interval(lift)
    return _judged(table.sort_values("lift", ascending=False, kind="stable"))


def _judged(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(beats_chance=table.lift_low > 1)
