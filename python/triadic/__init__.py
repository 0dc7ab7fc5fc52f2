"""Predict which groups form next, and find the communities and roles that triangles reveal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import datasets, plot, simulate
    from .closure import ClosureRanker, Heuristic, VolterraClosure, backtest
    from .community import HigherOrderSpectral, RegularizedSpectral, SynSD, slice_sums
    from .counting import cliques, count_triangles, triangles
    from .data import Events, Graph
    from .io import as_events, as_graph, read_events, read_graph, write
    from .signals import GraphVolterra

    __version__: str

__all__ = [
    "ClosureRanker",
    "Events",
    "Graph",
    "GraphVolterra",
    "Heuristic",
    "HigherOrderSpectral",
    "RegularizedSpectral",
    "SynSD",
    "VolterraClosure",
    "as_events",
    "as_graph",
    "backtest",
    "cliques",
    "count_triangles",
    "datasets",
    "plot",
    "read_events",
    "read_graph",
    "simulate",
    "slice_sums",
    "triangles",
    "write",
]

# Names are imported on first use, so that the command starts at once.
_HOMES = {
    "closure": ("ClosureRanker", "Heuristic", "VolterraClosure", "backtest"),
    "community": ("HigherOrderSpectral", "RegularizedSpectral", "SynSD", "slice_sums"),
    "counting": ("cliques", "count_triangles", "triangles"),
    "data": ("Events", "Graph"),
    "io": ("as_events", "as_graph", "read_events", "read_graph", "write"),
    "signals": ("GraphVolterra",),
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in {*_HOMES, "datasets", "plot", "io", "report", "simulate"}:
        return import_module(f".{name}", __name__)
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f".{home}", __name__), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
