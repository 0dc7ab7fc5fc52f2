"""Tries a forecast on the past: how many of the sets that it would have named came true."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from ...data import Events
from ...data.internal import NEVER, count_past_with_future, find_meetings, first_events, nodes_of, times_of
from ...data.labels import Codes
from ...data.sets import SetList
from ...predict.learning.horizon import MAX_SHARE, Horizon, check_duration
from ...predict.sets import to_rows
from .activity import Counts, count_between, most_first
from .clock import EARLIER

#: A method is judged on this many picks, since the few that are shown are mostly luck.
N_PICKS = 100
#: Each rule of thumb chooses among about this many sets.
N_SETS = 20_000
#: Random picks must do as well less often than this. It is strict, since picks share members.
LEVEL = 0.001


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
    #: The new sets that were drawn at random, and those of them that came true.
    n_random: int
    random_hits: int
    #: The hits among as many sets of the busiest nodes as there are picks.
    busiest_hits: int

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
    def random_rate(self) -> float:
        return self.random_hits / max(self.n_random, 1)

    @property
    def p_value(self) -> float:
        """The binomial chance of as many hits at random, if those of one event count as one."""
        if not self.hits():
            return 1.0
        misses = (len(self.picks) - self.hits()) * self.n_events / self.hits()
        return float(betainc(self.n_events, misses + 1, (self.random_hits + 1) / (self.n_random + 1)))

    @property
    def has_skill(self) -> bool:
        return self.p_value < LEVEL and self.n_events >= self.MIN_EVENTS

    @property
    def bias(self) -> str | None:
        """Whether the chances were "high" or "low", by half again and by more than luck."""
        gap = self.expected - self.hits()
        if abs(gap) <= max(min(self.expected, self.hits()) / 2, 2 * math.sqrt(self.expected), 2):
            return None
        return "high" if gap > 0 else "low"


def try_out(
    events: Events, make: Callable[..., Any], horizon: Horizon, k: int, n_jobs: int | None
) -> Trial | None:
    """Hide the last horizon from the predictor that `make` returns. None if nothing is left to forecast."""
    cut = _cut(events, horizon)
    if not 0 < cut < len(events):
        return None
    past = first_events(events, cut)
    ahead: dict[str, Any] = {"horizon": min((len(events) - cut) / cut, MAX_SHARE)}
    if horizon.duration is not None:
        try:
            ahead = {"horizon_time": check_duration(past, None, horizon.duration)}
        except ValueError:
            # The past is too short for that horizon.
            return None
    table = make(**ahead).fit(past).top(max(k, N_PICKS))
    if table.empty:
        return None
    picks = to_rows(table, nodes_of(events))
    size, counts = picks.shape[1], count_between(events, int(EARLIER * cut), cut)
    drawn = _random_sets(nodes_of(events).positions(past.nodes), size)
    busiest = _busiest_sets(counts, drawn)
    sets = SetList.of_rows(np.concatenate([picks, busiest, drawn]))
    firsts = find_meetings(events, sets.arrays, 0, len(events), n_jobs=n_jobs)[:, 1]
    met_at, of_busiest, of_drawn = (
        own[own >= cut] for own in np.split(firsts, np.cumsum([len(picks), len(busiest)]))
    )
    return Trial(
        cut=cut,
        picks=picks,
        chances=table["score"].to_numpy(),
        met_at=met_at,
        n_random=len(of_drawn),
        random_hits=int((of_drawn != NEVER).sum()),
        busiest_hits=int((of_busiest[: len(picks)] != NEVER).sum()),
    )


def _cut(events: Events, horizon: Horizon) -> int:
    if horizon.duration is None:
        return count_past_with_future(events, 1 / (1 + horizon.share))
    times = times_of(events)
    return int(times.searchsorted(times[-1] - horizon.duration, side="right"))


def _all_sets(nodes: Counts, size: int) -> Codes:
    return np.array(list(combinations(nodes.tolist(), size)), np.uint32).reshape(-1, size)


def _busiest_sets(counts: Counts, others: Codes) -> Codes:
    """Rank sets by the product of their members' counts. `others` serve if the busiest have all met."""
    size = others.shape[1]
    n_nodes = next(n for n in range(size, N_SETS) if math.comb(n + 1, size) > N_SETS)
    busiest = np.sort(most_first(counts)[: min(n_nodes, np.count_nonzero(counts))])
    rows = np.unique(np.concatenate([_all_sets(busiest, size), np.sort(others)]), axis=0)
    return rows[most_first(counts[rows].prod(axis=1, dtype=float))]


def _random_sets(nodes: Counts, size: int) -> Codes:
    if math.comb(len(nodes), size) <= N_SETS:
        return _all_sets(nodes, size)
    rows = np.sort(np.random.default_rng(0).choice(nodes.astype(np.uint32), (N_SETS, size)))
    return rows[(rows[:, 1:] > rows[:, :-1]).all(axis=1)]
