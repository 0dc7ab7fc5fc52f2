"""The methods that a back-test knows by name."""

from typing import Any

from ... import _core
from ..._checks import one_of
from ...data import Events
from ...data.internal import project
from ...data.query import Query
from ..baselines import HEURISTICS, Heuristic
from ..baselines.forecasts import FREQUENCIES, LINK_PREDICTORS, Frequency, LinkPredictor
from ..baselines.walks import MAX_DENSE, WALKS
from ..forecaster import Forecaster
from ..predictor import Predictor
from ..ranker import ClosureRanker
from ..volterra import MAX_SIZE, VolterraClosure

METHODS = ("ranker", "volterra", "volterra_paper", *HEURISTICS)
#: By default, methods are left out where their work is past these: about half a minute each.
MAX_PAPER_ENTRIES = 1e8
MAX_WALK_WORK = 5e10
MAX_RANKED = 100_000_000
#: Each method scores every candidate. Past this many, only the ranker and one baseline run by default.
MAX_COMPARED = 200_000_000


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


def closure_methods(past: Events, query: Query, n_jobs: int | None) -> tuple[list[str], list[str]]:
    """Return the methods that suit this task and this size of data, and notes on those left out."""
    projection, slow = project(past, n_jobs), []
    names = [name for name in METHODS if query.size <= MAX_SIZE or not name.startswith("volterra")]
    if "volterra_paper" in names and _core.design_entries(projection, query.size - 1) > MAX_PAPER_ENTRIES:
        slow.append("volterra_paper")
    n_nodes = len(past.nodes)
    if n_nodes >= MAX_DENSE and (query.kind == "wedges" or n_nodes * projection.n_edges > MAX_WALK_WORK):
        slow += WALKS
    if projection.count_sets(query, MAX_COMPARED, n_jobs) > MAX_COMPARED:
        slow = [name for name in names if name not in {"ranker", "geometric_mean"}]
    return _without(names, slow)


def forecast_baselines(size: int | None, repeats: bool) -> list[str]:
    """Return the names of the baselines for one kind of forecast."""
    if repeats or size is None:
        return list(FREQUENCIES)
    return list(LINK_PREDICTORS) if size == 2 else ["ranker", "ranker_wedges"][: 1 + (size == 3)]


def forecast_methods(
    past: Events, size: int | None, repeats: bool, n_jobs: int | None
) -> tuple[list[str], list[str]]:
    """As `closure_methods`, for a back-test over all sets."""
    names, slow = ["forecaster", *forecast_baselines(size, repeats)], []
    for name, kind in (("ranker", "open"), ("ranker_wedges", "wedges")):
        try:
            if (
                size
                and name in names
                and project(past, n_jobs).count_sets(Query(size, kind), MAX_RANKED, n_jobs) > MAX_RANKED
            ):
                slow.append(name)
        except ValueError:
            # Too many even to count.
            slow.append(name)
    return _without(names, slow)


def make_forecaster(name: str, size: int | None, repeats: bool, n_jobs: int | None) -> Any:
    """Return the method of this name, for a back-test over all sets."""
    baselines = forecast_baselines(size, repeats)
    of_cliques = METHODS if "ranker" in baselines else ()
    if one_of("method", name, dict.fromkeys(["forecaster", *baselines, *of_cliques])) == "forecaster":
        return Forecaster(size, repeats, n_jobs=n_jobs)
    if name in FREQUENCIES:
        return Frequency(name, size, not repeats, n_jobs)
    if size == 2:
        return LinkPredictor(name, n_jobs)
    if name == "ranker_wedges":
        return ClosureRanker(candidates="wedges", n_jobs=n_jobs)
    return make_predictor(name, size=size, n_jobs=n_jobs)


def _without(names: list[str], slow: list[str]) -> tuple[list[str], list[str]]:
    note = f"Left out as too slow for data of this size, unless named: {', '.join(slow)}."
    return [name for name in names if name not in slow], [note] * bool(slow)
