"""`predict` and `backtest`."""

import sys
import warnings
from argparse import Namespace
from typing import Any

import triadic as td

from ... import describe
from ..._advice import NoteWarning, Refusal
from ...data import Events
from ...data.internal import nodes_of
from ...io.attributes import read_attribute
from ...io.git import is_repository, tracked_files
from ...predict import Forecaster
from ...predict.backtesting import METHODS, make_predictor
from ..terminal import say
from .naming import find_nodes
from .output import save, show
from .reading import read_for_cluster, read_input
from .scheduler import cluster_client, stays_on_cluster


def predict(arguments: Namespace) -> None:
    predictor = predictor_of(arguments)
    if stays_on_cluster(arguments) and not isinstance(predictor, Forecaster | td.ClosureRanker):
        raise ValueError(
            "a Parquet folder stays on the cluster, where only the forecaster and the ranker run"
        )
    with cluster_client(arguments) as client:
        events = read_for_cluster(td.read_events, arguments, client)
        restriction = restriction_of(arguments, events)
        predictor.fit(events, **{} if isinstance(predictor, td.Heuristic) else {"client": client})
        top = predictor.top(
            arguments.top, **restriction, **{} if isinstance(predictor, td.Forecaster) else {"client": client}
        )
    if top.empty and restriction:
        say("No candidate fits the given nodes.")
    elif top.empty:
        say(describe.no_candidates(arguments.size, getattr(predictor, "candidates", "all")))
    else:
        if not arguments.output:
            show(describe.ranked(top))
        say(describe.meaning_of_scores(predictor), sys.stderr)
    save(top, arguments)


def backtest(arguments: Namespace) -> None:
    events = read_input(td.read_events, arguments)
    options = {name: getattr(arguments, name) for name in ("at", "size", "repeats", "k")} | horizon_of(
        arguments
    )
    options |= {"candidates": candidates_of(arguments, arguments.methods), "n_jobs": arguments.jobs}
    with warnings.catch_warnings(action="ignore", category=NoteWarning):
        result = td.backtest(events, arguments.methods, arguments.fraction or 0.8, **options)
    say(repr(result))
    save(result, arguments)


def horizon_of(arguments: Namespace) -> dict[str, Any]:
    return {
        name: value for name in ("horizon", "horizon_time") if (value := getattr(arguments, name)) is not None
    }


def candidates_of(arguments: Namespace, methods: list[str] | None) -> str:
    """All sets are candidates, unless open cliques are asked for or only their methods are named."""
    only_closure = (
        methods and set(methods) <= set(METHODS) and arguments.size not in {None, 2} and not arguments.repeats
    )
    return arguments.candidates or ("open" if only_closure else "all")


def predictor_of(arguments: Namespace) -> Any:
    candidates, horizon = (
        candidates_of(arguments, arguments.method and [arguments.method]),
        horizon_of(arguments),
    )
    method = arguments.method or ("forecaster" if candidates == "all" else "ranker")
    if method == "forecaster" and candidates == "all":
        return Forecaster(arguments.size, arguments.repeats, n_jobs=arguments.jobs, **horizon)
    if method == "forecaster" or candidates == "all" or arguments.repeats or arguments.size in {None, 2}:
        if method not in {"forecaster", *METHODS}:
            raise ValueError(f"method must be one of forecaster, {', '.join(METHODS)}; not {method!r}")
        raise Refusal(
            "the forecaster ranks all sets, and the other methods only open cliques; for the first, use",
            {"method": "forecaster", "candidates": "all"},
        )
    if horizon and method != "ranker":
        raise ValueError("only the forecaster and the ranker have a horizon")
    return make_predictor(
        method, size=arguments.size, candidates=candidates, n_jobs=arguments.jobs, **horizon
    )


def restriction_of(arguments: Namespace, events: Events) -> dict[str, Any]:
    """Return the arguments of `top` that were given."""
    found: dict[str, Any] = {
        name: find_nodes(texts, nodes_of(events))
        for name in ("containing", "among")
        if (texts := getattr(arguments, name))
    }
    if is_repository(arguments.file) and not arguments.more_files and not arguments.among:
        # Files that were deleted will not change again.
        found["among"] = nodes_of(events).index.intersection([*tracked_files(arguments.file)])
    if arguments.across:
        found["across"] = read_attribute(arguments.across, nodes_of(events), arguments.across_column)
    return found
