"""Why the ranker gave a set its probability."""

from collections.abc import Hashable
from dataclasses import dataclass
from html import escape
from itertools import combinations

import numpy as np
import pandas as pd

from ..data import Events
from ..data.internal import members_of, nodes_of, times_of
from ..data.labels import Codes


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """The probability is `ceiling * sigmoid(baseline + the sum of the contributions)`."""

    members: tuple[Hashable, ...]
    probability: float
    #: The number of further events within which the probability holds.
    horizon: int
    #: The log-odds of a candidate whose features are all average.
    baseline: float
    ceiling: float
    #: Every feature's value, on a log scale, and contribution.
    features: pd.DataFrame
    #: Every event of every pair: `a`, `b`, `time` and the event's `size`.
    meetings: pd.DataFrame

    @property
    def pairs(self) -> pd.DataFrame:
        """For each pair, its number of events and the times of the first and the last."""
        rows = []
        for pair, (a, b) in enumerate(combinations(self.members, 2)):
            times = self.meetings.time[self.meetings.index == pair]
            rows.append((a, b, len(times), times.min(), times.max()))
        return pd.DataFrame(rows, columns=["a", "b", "events", "first", "last"])

    @property
    def contributions(self) -> "pd.Series[float]":
        """The contributions summed over half-lives and statistics, the most favourable first."""
        names = (self.features.subject + "' " + self.features.feature).str.removeprefix("set' ")
        return self.features.contribution.groupby(names.rename("feature")).sum().sort_values(ascending=False)

    def main_reasons(self, count: int = 6) -> pd.DataFrame:
        """Return the contributions of largest magnitude, rounded for display."""
        largest = self.contributions[
            lambda values: values.abs().rank(ascending=False, method="first") <= count
        ]
        return largest.round(2).rename("log-odds").reset_index()

    def _headline(self) -> str:
        names = ", ".join(map(str, self.members))
        return f"{names}: {self.probability:.1%} to meet within the next {self.horizon:,} events"

    def __repr__(self) -> str:
        return "\n\n".join(
            [self._headline(), *(table.to_string(index=False) for table in (self.pairs, self.main_reasons()))]
        )

    def _repr_html_(self) -> str:
        tables = "".join(table.to_html(index=False) for table in (self.pairs, self.main_reasons()))
        return f"<p>{escape(self._headline())}</p>{tables}"


def pair_histories(events: Events, nodes: Codes) -> pd.DataFrame:
    """Return each pair's events, indexed by the pair's position among the combinations."""
    members = members_of(events)
    offsets = np.concatenate([[0], np.cumsum(events.sizes)])
    attended = [np.searchsorted(offsets, np.flatnonzero(members == node), side="right") - 1 for node in nodes]
    shared = [
        np.intersect1d(first, second, assume_unique=True) for first, second in combinations(attended, 2)
    ]
    pair = np.repeat(np.arange(len(shared)), list(map(len, shared)))
    event = np.concatenate(shared)
    frame = nodes_of(events).frame(np.array(list(combinations(nodes, 2)))[pair])
    return frame.assign(time=times_of(events)[event], size=offsets[event + 1] - offsets[event]).set_axis(pair)
