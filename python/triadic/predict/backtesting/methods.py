"""The methods that a back-test knows by name."""

from typing import Any

from ... import _core
from ..._checks import one_of
from ...counting import Query
from ...data import Events
from ...data.internal import project
from ..baselines import HEURISTICS, Heuristic
from ..baselines.walks import MAX_DENSE, WALKS
from ..predictor import Predictor
from ..ranker import ClosureRanker
from ..volterra import MAX_SIZE, VolterraClosure

METHODS = ("ranker", "volterra", "volterra_paper", *HEURISTICS)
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


def default_methods(past: Events, query: Query, n_jobs: int | None) -> tuple[list[str], list[str]]:
    """Return the methods that suit this task and this size of data, and notes on those left out."""
    projection, slow = project(past, n_jobs), []
    names = [name for name in METHODS if query.size <= MAX_SIZE or not name.startswith("volterra")]
    if "volterra_paper" in names and _core.design_entries(projection, query.size - 1) > MAX_PAPER_ENTRIES:
        slow.append("volterra_paper")
    n_nodes = len(past.nodes)
    if n_nodes >= MAX_DENSE and (query.kind == "wedges" or n_nodes * projection.n_edges > MAX_WALK_WORK):
        slow += WALKS
    note = f"Left out as too slow for data of this size, unless named: {', '.join(slow)}."
    return [name for name in names if name not in slow], [note] * bool(slow)
