"""Tries a forecast on the past: how many of the sets that it would have named came true."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._advice import NoteWarning
from ...data import Events
from ...data.internal import NEVER, count_past_with_future, find_meetings, first_events, nodes_of, times_of
from ...data.labels import Codes
from ...predict import backtest
from ...predict.learning.horizon import Horizon, check_duration
from ...predict.sets import SetList, to_rows
from .activity import count_between, most_first
from .clock import EARLIER

#: A method is judged on this many picks, since the few that are shown are mostly luck.
N_PICKS = 100
#: The rule of thumb chooses among at most this many sets.
MAX_BUSY_SETS = 20_000


@dataclass(frozen=True)
class Trial:
    #: Hits from fewer events show no skill: one large event makes many sets come true at once.
    MIN_EVENTS: ClassVar[int] = 3

    #: The number of events that the method saw.
    cut: int
    #: Its picks, the likeliest first; their chances; and the event at which each came true, or NEVER.
    picks: Codes
    chances: NDArray[np.float64]
    met_at: Codes
    #: The share of all sets that came true, and whether the picks did better beyond doubt.
    random_rate: float
    beats_random: bool
    #: The hits among as many sets of the busiest nodes, if there are so many.
    busiest_hits: int | None

    def hits(self, k: int | None = None) -> int:
        return int(np.count_nonzero(self.met_at[:k] != NEVER))

    @property
    def n_events(self) -> int:
        """The number of events at which picks came true."""
        return len(np.unique(self.met_at[self.met_at != NEVER]))

    @property
    def expected(self) -> float:
        return float(self.chances.sum())

    @property
    def has_skill(self) -> bool:
        return self.beats_random and self.n_events >= self.MIN_EVENTS

    @property
    def bias(self) -> str | None:
        """Whether the chances were "high" or "low", by half again and by more than luck."""
        gap = self.expected - self.hits()
        if abs(gap) <= max(min(self.expected, self.hits()) / 2, 2 * math.sqrt(self.expected), 2):
            return None
        return "high" if gap > 0 else "low"


class _Listed:
    """Hands a finished list to the back-test."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    def fit(self, _: Events) -> Self:
        return self

    def top(self, k: int) -> pd.DataFrame:
        return self._table.head(k)


def try_out(
    events: Events, make: Callable[..., Any], horizon: Horizon, k: int, n_jobs: int | None
) -> Trial | None:
    """Hide the last horizon from the predictor that `make` returns. None if nothing is left to forecast."""
    cut = _cut(events, horizon)
    if not 0 < cut < len(events):
        return None
    past = first_events(events, cut)
    ahead: dict[str, Any] = {"horizon": min((len(events) - cut) / cut, 10)}
    if horizon.duration is not None:
        try:
            ahead = {"horizon_time": check_duration(past, None, horizon.duration)}
        except ValueError:
            return None
    table = make(**ahead).fit(past).top(max(k, N_PICKS))
    if table.empty:
        return None
    picks = to_rows(table, nodes_of(events))
    with warnings.catch_warnings(action="ignore", category=NoteWarning):
        result = backtest(
            events,
            {"picks": _Listed(table)},
            at=times_of(events)[cut - 1],
            size=picks.shape[1],
            candidates="all",
            n_jobs=n_jobs,
        )
    busiest = _busiest_sets(events, cut, picks.shape, n_jobs)
    met_at, busy_met_at = (
        find_meetings(events, SetList.of_rows(rows).arrays, cut, len(events), n_jobs=n_jobs)[:, 1]
        for rows in (picks, busiest)
    )
    return Trial(
        cut=cut,
        picks=picks,
        chances=table["score"].to_numpy(),
        met_at=met_at,
        random_rate=result.n_closures / result.n_candidates,
        beats_random=bool(result.table["beats_chance"].item()),
        busiest_hits=int((busy_met_at != NEVER).sum()) if len(busiest) == len(picks) else None,
    )


def _cut(events: Events, horizon: Horizon) -> int:
    if horizon.duration is None:
        return count_past_with_future(events, 1 / (1 + horizon.share))
    times = times_of(events)
    return int(times.searchsorted(times[-1] - horizon.duration, side="right"))


def _busiest_sets(events: Events, cut: int, shape: tuple[int, ...], n_jobs: int | None) -> Codes:
    """The rule of thumb: the sets that are new at the cut, and whose members were the busiest before it."""
    (count, size), counts = shape, count_between(events, int(EARLIER * cut), cut)
    n_nodes = next(n for n in range(size, MAX_BUSY_SETS) if math.comb(n + 1, size) > MAX_BUSY_SETS)
    busiest = most_first(counts)[: min(n_nodes, np.count_nonzero(counts))]
    rows = np.array(list(combinations(busiest.tolist(), size)), np.uint32).reshape(-1, size)
    rows = rows[find_meetings(events, SetList.of_rows(rows).arrays, 0, cut, n_jobs=n_jobs)[:, 0] == 0]
    return rows[most_first(np.log(counts[rows]).sum(axis=1))[:count]]
