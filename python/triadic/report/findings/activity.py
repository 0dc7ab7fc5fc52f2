"""Plain counts for each node: how often and when it took part."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...data import Events
from ...data.internal import members_of, nodes_of
from ...predict.sets import to_allowed
from .clock import Clock

Counts = NDArray[np.intp]

#: A node has fallen silent if it has been absent this many times as long as it ever was lately,
#: and at its recent pace has missed this many events.
SILENCE = 1.5
MISSED = 5


@dataclass(frozen=True)
class Activity:
    total: Counts
    lately: Counts
    #: The positions of each node's first and last event; for a node in none, past either end.
    first: Counts
    last: Counts
    #: The longest stretch between two of its recent events.
    pause: Counts
    #: Nodes × periods.
    by_period: Counts
    #: Whether each node may be forecast or suggested.
    allowed: NDArray[np.bool_]

    @classmethod
    def of(cls, events: Events, clock: Clock, among: Iterable[Hashable] | None) -> Self:
        members, n, k = members_of(events).astype(np.intp), len(events.nodes), len(clock.starts)
        positions = np.repeat(np.arange(len(events)), events.sizes)
        first, last = np.full(n, len(events)), np.full(n, -1)
        np.minimum.at(first, members, positions)
        np.maximum.at(last, members, positions)
        by_period = np.bincount(members * k + clock.codes[positions], minlength=n * k).reshape(n, k)
        is_recent = positions >= clock.recent
        lately = np.bincount(members[is_recent], minlength=n)
        pause = _longest_pauses(members[is_recent], positions[is_recent], n)
        allowed = np.ones(n, bool) if among is None else to_allowed(among, nodes_of(events))
        return cls(by_period.sum(axis=1), lately, first, last, pause, by_period, allowed)

    def is_new(self, node: int, clock: Clock) -> bool:
        """Whether it first came in the last quarter of the recent events."""
        return bool(4 * (clock.n_events - self.first[node]) <= clock.n_events - clock.recent)

    def has_fallen_silent(self, node: int, clock: Clock) -> bool:
        """Whether it has been absent for half of the recent events, or for unusually long."""
        absent, n_recent = clock.n_events - 1 - self.last[node], clock.n_events - clock.recent
        usual = max(SILENCE * self.pause[node], MISSED * n_recent / max(self.lately[node], 1), n_recent / 20)
        return bool(absent > min(usual, n_recent / 2))


def _longest_pauses(members: Counts, positions: Counts, n_nodes: int) -> Counts:
    order, pauses = np.argsort(members, kind="stable"), np.zeros(n_nodes, np.intp)
    np.maximum.at(pauses, members[order[1:]], np.diff(positions[order]) * (np.diff(members[order]) == 0))
    return pauses


def count_between(events: Events, start: int, end: int) -> Counts:
    """Return each node's number of events among those from `start` to `end`."""
    sizes = events.sizes
    members = members_of(events)[sizes[:start].sum() : sizes[:end].sum()]
    return np.bincount(members, minlength=len(events.nodes))


def most_first(values: NDArray[np.number]) -> Counts:
    """Return the indices by falling value; equal ones keep their order."""
    return np.argsort(-values, kind="stable")
