"""How well each method would have done, had it been run at a cut in the past."""

import copy
import time
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .. import _core
from .._checks import one_of, whole_number
from .._parallel import check_jobs
from ..counting import Cliques, Query
from ..data import Events
from ..data.internal import count_past, first_events, nodes_of, project, project_first, times_of
from ..data.labels import Codes
from ..io import as_events
from .heuristic import HEURISTICS, Heuristic
from .metrics import Ranking, Vector
from .predictor import Predictor, candidate_query
from .ranker import ClosureRanker
from .results import Backtest, Cut
from .volterra import VolterraClosure
from .walks import MAX_DENSE, WALKS

METHODS = ("ranker", "volterra", "volterra_paper", *HEURISTICS)
COLUMNS = ["lift", "lift_low", "lift_high", "average_precision", "roc_auc", "precision_at_k", "seconds"]
#: A user's predictor is given about this many candidates at a time.
CHUNK = 2_000_000
#: By default, methods are left out where their work is past these: about half a minute each.
MAX_PAPER_ENTRIES = 1e8
MAX_WALK_WORK = 5e10


def make_predictor(name: str, **options: Any) -> Predictor:
    """Return the predictor with one of the names in `METHODS`."""
    makers: dict[str, Any] = {
        "ranker": ClosureRanker,
        "volterra": VolterraClosure,
        "volterra_paper": VolterraClosure.paper,
    }
    return (
        makers[name](**options) if one_of("method", name, METHODS) in makers else Heuristic(name, **options)
    )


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
        ends at the next.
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
        {count_past(events, place) if at is None else count_past(events, None, place) for place in places}
    )
    if not starts or not len(events):
        raise ValueError("a back-test needs events and at least one cut")

    notes: list[str] = []
    if methods is None:
        methods = _affordable(first_events(events, starts[-1]), query, notes, n_jobs)
    if not isinstance(methods, Mapping):
        methods = {name: name for name in ([methods] if isinstance(methods, str) else methods)}
    options: dict[str, Any] = {"size": size, "candidates": candidates, "n_jobs": n_jobs}
    predictors = {
        name: make_predictor(own, **options) if isinstance(own, str) else own for name, own in methods.items()
    }
    for name, predictor in predictors.items():
        if not (hasattr(predictor, "fit") and hasattr(predictor, "decision_function")):
            raise TypeError(f"the method {name!r} needs fit(events) and decision_function(sets)")
        if isinstance(predictor, Predictor) and (predictor.size, predictor.candidates) not in {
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
        warnings.warn(problems[0], stacklevel=2)
    return Backtest(_combine(cuts), cuts, k, (*problems, *notes))


def _affordable(past: Events, query: Query, notes: list[str], n_jobs: int | None) -> list[str]:
    projection, left_out = project(past, n_jobs), []
    if _core.design_entries(projection, query.size - 1) > MAX_PAPER_ENTRIES:
        left_out.append("volterra_paper")
    n_nodes = len(past.nodes)
    if n_nodes >= MAX_DENSE and (query.kind == "wedges" or n_nodes * projection.n_edges > MAX_WALK_WORK):
        left_out += WALKS
    if left_out:
        notes.append(f"Left out as too slow for data of this size, unless named: {', '.join(left_out)}.")
    return [name for name in METHODS if name not in left_out]


def _problem(cut: Cut, query: Query) -> str | None:
    if cut.fraction == 1:
        return f"No event comes after the cut at {cut.time}, so nothing could close; choose an earlier cut."
    if not cut.n_candidates:
        wider = (
            "; candidates='wedges' (--candidates wedges) widens the search"
            if query == Query(3, "open")
            else ""
        )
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
    past = first_events(events, start)
    whole = project_first(events, end, n_jobs)
    closures, groups, n_new = whole.closures(start, query, n_jobs)
    closures = np.searchsorted(nodes_of(events).find(past.nodes), closures).astype(np.uint32)
    closing_events = np.unique(groups, return_inverse=True)[1]
    n_candidates = project(past, n_jobs).count_sets(query, n_jobs)

    table = pd.DataFrame(np.nan, pd.Index(list(predictors), name="method"), COLUMNS)
    rankings, replicates = {}, {}
    for name, predictor in predictors.items() if len(closures) else ():
        began = time.perf_counter()
        fitted = clone(predictor) if hasattr(predictor, "get_params") else copy.deepcopy(predictor)
        if isinstance(fitted, Predictor):
            fitted.set_params(size=query.size, candidates=query.kind)
        fitted.fit(past)
        rankings[name] = ranking = _rank(fitted, past, closures, query, n_candidates, n_jobs)
        seconds = time.perf_counter() - began
        replicates[name] = ranking.resampled_lifts(closing_events, seed)
        metrics = ranking.average_precision, ranking.roc_auc, ranking.precision_at(k)
        table.loc[name] = [ranking.lift, *_interval(ranking.lift, replicates[name]), *metrics, seconds]
    moment = times_of(events)[start - 1] if start else "the start"
    return Cut(moment, start / len(events), n_candidates, len(closures), n_new, table, rankings, replicates)


def _rank(
    predictor: Any, past: Events, closures: Codes, query: Query, n_candidates: int, n_jobs: int | None
) -> Ranking:
    if getattr(type(predictor), "decision_function", None) is Predictor.decision_function:
        levels, positions = np.unique(predictor._score_rows(closures), return_inverse=True)
        return Ranking.from_tally(positions, predictor._scorer.tally(query, levels, n_jobs))

    # Others' scores may depend on the batch, or be random: each candidate is scored exactly once.
    n_shards = -(-n_candidates // CHUNK)
    scores, closure_scores = [], np.empty(len(closures))
    wanted = pd.MultiIndex.from_arrays(list(closures.T))
    for shard in range(n_shards):
        rows = project(past).list(query._replace(shard=(shard, n_shards)), n_jobs)
        part = (
            np.asarray(predictor.decision_function(Cliques(rows, nodes_of(past))), dtype=np.float64)
            if len(rows)
            else np.empty(0)
        )
        if part.shape != (len(rows),) or np.isnan(part).any():
            raise ValueError(
                f"{type(predictor).__name__}.decision_function must give one number for each set, and no NaN"
            )
        found = wanted.get_indexer(pd.MultiIndex.from_arrays(list(rows.T)))
        closure_scores[found[found >= 0]] = part[found >= 0]
        scores.append(part)
    levels, positions = np.unique(closure_scores, return_inverse=True)
    return Ranking.from_tally(positions, np.sum([_core.tally(part, levels) for part in scores], axis=0))


def _interval(lift: float, replicates: Vector) -> tuple[float, float]:
    low, high = np.quantile(replicates, [0.025, 0.975])
    return float(np.minimum(low, lift)), float(np.maximum(high, lift))


def _combine(cuts: tuple[Cut, ...]) -> pd.DataFrame:
    measured = [cut for cut in cuts if cut.n_closures]
    if not measured:
        return cuts[0].table
    table = pd.concat([cut.table for cut in measured]).groupby(level=0, sort=False).mean()
    for name, lift in table.lift.items():
        replicates = np.mean([cut._replicates[str(name)] for cut in measured], axis=0)
        table.loc[[name], ["lift_low", "lift_high"]] = _interval(lift, replicates)
    return table.sort_values("lift", ascending=False, kind="stable")
