"""How well groups would have been completed: learn up to a cut, and hide members after it."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..._checks import one_of, plural, whole_number
from ..._notebook import as_html
from ..._parallel import blas_threads, check_jobs
from ...data import Events
from ...data.internal import (
    count_past,
    count_past_with_future,
    first_events,
    hide_members,
    members_of,
    nodes_of,
)
from ...data.labels import Codes
from ...data.sets import SetList
from ...io import as_local_events
from ..learning.logistic import Vector
from .baselines import BASELINES, MAX_EASE_NODES, Scorer
from .completer import Completer

METHODS = ("completer", *BASELINES)
#: Baselines score so many queries at a time that an array over them has about this many entries.
CHUNK = 4_000_000
SCORE_BANDS = (0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1)


@dataclass(frozen=True, repr=False, eq=False)
class CompletionBacktest:
    """The result of `backtest_completion`."""

    #: One row for each method, the best first: the mean reciprocal rank (`mrr`) and its standard
    #: `error`; how often the hidden member came `first`, and `in_top_k`; and the `seconds` in all.
    table: pd.DataFrame
    #: The completer's suggestions by `band` of score: their number, mean `score`, and the share `right`.
    calibration: pd.DataFrame
    k: int
    n_questions: int
    #: How the test was made, and what was left out, in words.
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Return `table`."""
        return self.table

    def _shown(self) -> pd.DataFrame:
        return self.table.rename(columns={"in_top_k": f"in_top_{self.k}"}).rename_axis(None).round(3)

    def __repr__(self) -> str:
        return "\n".join([*self.notes, "", self._shown().to_string()])

    def _repr_html_(self) -> str:
        return as_html(self.notes, self._shown())


@dataclass(frozen=True)
class Trial:
    """A past, and queries from the events after it, coded by the past's nodes."""

    past: Events
    queries: SetList
    hidden: Codes

    @classmethod
    def of(cls, events: Events, count: int, limit: int, seed: int) -> Self:
        (offsets, members), hidden, _ = hide_members(events, count, len(events), limit, seed=seed)
        past = first_events(events, count)
        codes = nodes_of(past).positions(events.nodes).astype(np.uint32)
        return cls(past, SetList(offsets, codes[members]), codes[hidden])

    def matrix(self, sets: SetList | None = None) -> sparse.csr_array:
        """Return sets × nodes; by default, of the past's events."""
        sets = SetList.of_sizes(self.past.sizes, members_of(self.past)) if sets is None else sets
        entries = np.ones(len(sets.members)), sets.members.astype(np.int64), sets.offsets.astype(np.int64)
        return sparse.csr_array(entries, shape=(len(sets), len(self.past.nodes)))

    def ranks_by_score(self, scorer: Scorer) -> Vector:
        """Return each hidden member's rank. Ties go to the node in more events, then to the one seen later,
        and then, as the completer's do, to the first in order.
        """
        queries, n_nodes = self.matrix(self.queries), len(self.past.nodes)
        counts, last = np.bincount(members_of(self.past), minlength=n_nodes), np.zeros(n_nodes)
        np.maximum.at(last, members_of(self.past), np.repeat(np.arange(len(self.past)), self.past.sizes))
        order, ranks = np.argsort(np.lexsort((-np.arange(n_nodes), last, counts))), []
        step = max(1, CHUNK // max(n_nodes, len(self.past)))
        for start in range(0, len(self.hidden), step):
            part, hidden = queries[start : start + step], self.hidden[start : start + step, None]
            scores = scorer(part)
            scores[part.nonzero()] = -np.inf
            own = np.take_along_axis(scores, hidden, axis=1)
            ranks.append(1 + ((scores > own) | (scores == own) & (order > order[hidden])).sum(axis=1))
        return np.concatenate(ranks, dtype=float)

    def suggestions(self, completer: Completer, k: int) -> pd.DataFrame:
        """Return a fitted completer's suggestions, with their `rank` and whether they are `right`."""
        nodes = nodes_of(self.past)
        found = completer.suggest_many(self.queries.to_tuples(nodes), k)
        codes = nodes.positions(found.node.to_numpy())
        return found.assign(
            rank=found.groupby("group").cumcount() + 1, right=codes == self.hidden[found.group]
        )

    def ranks_in(self, suggestions: pd.DataFrame) -> Vector:
        """Return each hidden member's rank among the suggestions, or infinity."""
        ranks, right = np.full(len(self.hidden), np.inf), suggestions[suggestions.right]
        ranks[right.group] = right["rank"]
        return ranks


def backtest_completion(
    events: Any,
    methods: Iterable[str] | None = None,
    fraction: float = 0.8,
    *,
    at: Any = None,
    k: int = 10,
    n_questions: int = 1000,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> CompletionBacktest:
    """Compare the completer with the usual baselines, on your own events.

    Each method learns from the events up to a cut. One member is then hidden in each of some later
    events, and each method ranks all nodes by the other members. Only nodes of the past count.

    Parameters
    ----------
    methods
        By default all: "completer", "popularity", "cooccurrence", "conditional_share", "cosine",
        "ease_10", "ease_300" and "nearest_events".
    fraction, at
        The cut: a quantile of the times, or else a time. Events at the cut are past.
    k
        A hidden member below this rank counts as not found.
    n_questions, random_state
        The most events to ask about, and the seed of that draw.
    n_jobs
        Threads; by default, all usable cores.

    Examples
    --------
    >>> from triadic import simulate
    >>> result = backtest_completion(simulate.group_events(60, 1500, 3, rng=0), ["completer", "popularity"])
    >>> list(result.table.index)
    ['completer', 'popularity']
    """
    events, k, n_jobs = as_local_events(events), whole_number("k", k, 1), check_jobs(n_jobs)
    is_one = isinstance(methods, str) or not isinstance(methods, Iterable)
    wanted: Any = METHODS if methods is None else [methods] if is_one else methods
    if not (names := list(dict.fromkeys(one_of("method", name, METHODS) for name in wanted))):
        raise ValueError("methods must name at least one")
    count = count_past_with_future(events, fraction) if at is None else count_past(events, None, at)
    limit, seed = whole_number("n_questions", n_questions, 1), whole_number("random_state", random_state)
    trial = Trial.of(events, count, limit, seed)
    if not len(trial.hidden) or not (trial.past.sizes > 1).any():
        raise ValueError(
            f"there is nothing to test: of {plural(len(events), 'event')}, {count:,} are before the cut, and "
            "a test needs a group there, and a later event with two nodes that were seen before"
        )
    notes = [
        f"Learned from the first {plural(count, 'event')}, and hid one member in each of "
        f"{plural(len(trial.hidden), 'later event')}.",
        f"mrr is the mean of 1 / rank, or 0 past rank {k}. Only nodes of the past count.",
    ]
    if len(trial.past.nodes) > MAX_EASE_NODES and any(name.startswith("ease") for name in names):
        if methods is not None:
            raise ValueError(f"EASE is for at most {MAX_EASE_NODES:,} nodes, not {len(trial.past.nodes):,}")
        names = [name for name in names if not name.startswith("ease")]
        notes.append(f"EASE is left out, since there are more than {MAX_EASE_NODES:,} nodes.")

    rows, suggestions = {}, pd.DataFrame({"score": [], "right": []})
    past = trial.matrix()
    for name in names:
        start = time.perf_counter()
        if name == "completer":
            suggestions = trial.suggestions(Completer(n_jobs=n_jobs).fit(trial.past), k)
            ranks = trial.ranks_in(suggestions)
        else:
            with blas_threads(n_jobs):
                ranks = trial.ranks_by_score(BASELINES[name](past))
        rows[name] = measure(ranks, k) | {"seconds": time.perf_counter() - start}
    table = pd.DataFrame(rows).T.rename_axis("method").sort_values("mrr", ascending=False, kind="stable")
    return CompletionBacktest(table, calibration_table(suggestions), k, len(trial.hidden), tuple(notes))


def measure(ranks: Vector, k: int) -> dict[str, float]:
    reciprocals = pd.Series(np.where(ranks <= k, 1 / ranks, 0))
    return {
        "mrr": reciprocals.mean(),
        "error": reciprocals.sem(),
        "first": float(np.mean(ranks == 1)),
        "in_top_k": float(np.mean(ranks <= k)),
    }


def calibration_table(suggestions: pd.DataFrame) -> pd.DataFrame:
    bands = pd.cut(suggestions.score, SCORE_BANDS).rename("band")
    return suggestions.groupby(bands, observed=True).agg(
        suggestions=("score", "size"), score=("score", "mean"), right=("right", "mean")
    )
