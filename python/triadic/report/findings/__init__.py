"""Asks the library each question that the data can answer. Nodes are given by their codes."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from ... import describe
from ...data import Events, Graph
from ...data.internal import adjacency_of
from ...predict.learning.horizon import Horizon
from .activity import Activity, Counts
from .changes import Changes, Trends, find_changes, find_trends
from .clock import Clock
from .completion import Completion, complete
from .forecasts import Forecast, forecast
from .pairs import regulars
from .partners import neighbours, new_partners, usual_partners
from .questions import Questions
from .sharing import run_all
from .teams import Teams, find_teams

__all__ = ["Findings", "Questions", "gather"]

#: Fewer events of two or more nodes are too few to learn from and to test on.
MIN_GROUPS = 30


@dataclass
class Findings:
    """What is None or empty could not be answered, and `obstacle` says why."""

    data: Events | Graph
    questions: Questions
    #: Each node's number of events, or in a graph of neighbours.
    weights: Counts
    #: The first that applies of "no ties", "graph", "few events", "one time" and "too large".
    obstacle: str | None = None
    #: The library's words for "too large".
    refusal: str = ""
    facts: dict[str, str] = field(default_factory=dict)
    clock: Clock | None = None
    activity: Activity | None = None
    horizon: Horizon | None = None
    forecasts: list[Forecast] = field(default_factory=list)
    completion: Completion | None = None
    teams: Teams | None = None
    trends: Trends | None = None
    changes: Changes | None = None
    #: The pairs that were together most often, and how often.
    regulars: list[list[int]] = field(default_factory=list)
    #: The tables of `partners`, by their kind.
    partners: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def labels(self) -> Counts:
        """Each node's team, or -1. A single team is none."""
        if self.teams is None or self.teams.verdict == "none":
            return np.full(len(self.weights), -1)
        return self.teams.labels


def gather(data: Events | Graph, questions: Questions) -> Findings:
    return _of_graph(data, questions) if isinstance(data, Graph) else _of_events(data, questions)


def _of_graph(graph: Graph, questions: Questions) -> Findings:
    adjacency = adjacency_of(graph.to_undirected())
    found = Findings(graph, questions, np.diff(adjacency.indptr).astype(np.intp), "no ties")
    found.facts = describe.facts(graph, questions.n_jobs)
    if graph.n_edges:
        found.obstacle, found.teams = "graph", find_teams(graph, questions)
        found.partners["neighbours"] = neighbours(adjacency)
    return found


def _of_events(events: Events, questions: Questions) -> Findings:
    found = Findings(events, questions, np.zeros(len(events.nodes), np.intp), "no ties")
    together, n_groups = _count_pairs(events, found), np.count_nonzero(events.sizes > 1)
    if not len(events):
        return found
    found.horizon = Horizon.of(events, questions.horizon, questions.horizon_time)
    found.clock = clock = Clock(events)
    found.activity = activity = Activity.of(events, clock, questions.among)
    found.weights = activity.total
    if not n_groups:
        return found

    if together is not None:
        found.regulars = regulars(together)
    if n_groups < MIN_GROUPS:
        found.obstacle, found.teams = "few events", find_teams(events, questions)
        if together is not None:
            found.partners["neighbours"] = neighbours(together)
    else:
        found.obstacle = "one time" if not clock.runs else "too large" if together is None else None
        _answer(events, clock, activity, together, found)
    return found


def _answer(
    events: Events, clock: Clock, activity: Activity, together: sparse.csr_array | None, found: Findings
) -> None:
    """Add the answers to all three questions."""
    questions = found.questions

    def which_teams() -> None:
        found.teams = find_teams(events, questions)
        if clock.has_times and clock.runs:
            found.trends = find_trends(events, clock, activity, found.labels)
            if found.teams.are_distinct and len(clock.starts) > 1:
                found.changes = find_changes(events, clock, activity, found.labels, questions.n_jobs)

    def who_else() -> None:
        found.completion = complete(events, activity, questions.n_jobs)
        if together is not None:
            found.partners["usual"] = usual_partners(found.completion.completer, together, activity)

    def who_meets(size: int) -> None:
        own = forecast(events, size, questions, together, activity, clock)
        found.forecasts.append(own)
        if size == 2 and own.verdict == "sound":
            found.partners["new"] = new_partners(own, together, activity)

    sizes = [
        size for size in sorted({2, questions.size}) if size <= events.sizes.max() and not found.obstacle
    ]
    run_all([which_teams, who_else, *(partial(who_meets, size) for size in sizes)], questions.n_jobs)
    found.forecasts.sort(key=lambda own: own.size)


def _count_pairs(events: Events, found: Findings) -> sparse.csr_array | None:
    """Return how often each pair was together, and note the facts; None if an event is too large."""
    try:
        found.facts = describe.facts(events, found.questions.n_jobs)
    except ValueError as refusal:
        found.refusal = str(refusal)
        return None
    return adjacency_of(events.to_graph(found.questions.n_jobs))
