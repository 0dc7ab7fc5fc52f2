# Read by type checkers, and at run time by lazy_loader.
from . import closure as closure
from . import community as community
from . import counting as counting
from . import data as data
from . import datasets, plot, simulate
from . import io as io
from . import report as report
from . import signals as signals
from .community import HigherOrderSpectral, RegularizedSpectral, SynSD, slice_sums, track
from .counting import cliques, count_triangles, triangles
from .data import Events, Graph
from .io import as_events, as_graph, read_events, read_git, read_graph, write
from .predict import (
    ClosureRanker,
    Completer,
    Forecaster,
    Heuristic,
    VolterraClosure,
    backtest,
    backtest_completion,
)
from .sharded import ShardedEvents
from .signals import GraphVolterra

__version__: str

__all__ = [
    "ClosureRanker",
    "Completer",
    "Events",
    "Forecaster",
    "Graph",
    "GraphVolterra",
    "Heuristic",
    "HigherOrderSpectral",
    "RegularizedSpectral",
    "ShardedEvents",
    "SynSD",
    "VolterraClosure",
    "as_events",
    "as_graph",
    "backtest",
    "backtest_completion",
    "cliques",
    "count_triangles",
    "datasets",
    "plot",
    "read_events",
    "read_git",
    "read_graph",
    "simulate",
    "slice_sums",
    "track",
    "triangles",
    "write",
]
