"""Turns the arguments of `predict` and `backtest` into those of the library."""

from argparse import Namespace
from collections.abc import Hashable
from typing import Any

from .._advice import Refusal
from ..data import Events
from ..data.internal import nodes_of
from ..io.attributes import read_attribute
from ..predict import Forecaster
from ..predict.backtesting import METHODS, make_predictor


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
        name: [node for text in texts for node in _named(text, events)]
        for name in ("containing", "among")
        if (texts := getattr(arguments, name))
    }
    if arguments.across:
        found["across"] = read_attribute(arguments.across, nodes_of(events), arguments.across_column)
    return found


def _named(text: str, events: Events) -> list[Hashable]:
    """One node, or several between commas. A name may hold a comma itself."""
    nodes = nodes_of(events)
    texts = [text] if nodes.match(text) is not None else [part.strip() for part in text.split(",")]
    return [nodes.find_text(part) for part in texts]
