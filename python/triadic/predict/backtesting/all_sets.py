"""The back-test over all sets of the past's nodes. A true set that a method never names is a miss."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ... import _core
from ...data import Events
from ...data.internal import (
    NEVER,
    count_members,
    find_meetings,
    first_events,
    members_of,
    nodes_of,
    project,
    select_events,
)
from ...data.query import Query
from ...data.sets import SetList
from ..sets import to_sets
from .metrics import Ranking

#: Each method lists twice as many sets as met, but at least and at most this many.
MIN_LISTED = 1000
MAX_LISTED = 20_000
#: The misses count as at most this many events.
MAX_MISSED_EVENTS = 1000


class AllSetsTask:
    """The first `start` events are the past. Sets of `size`, or whole groups, meet by event `end`."""

    is_exact = True

    def __init__(
        self,
        events: Events,
        start: int,
        end: int,
        size: int | None,
        repeats: bool,
        k: int,
        n_jobs: int | None,
    ) -> None:
        self.past, self.size, self.repeats, self.n_jobs = first_events(events, start), size, repeats, n_jobs
        # Only nodes of the past count: a set may meet with newcomers, but a whole group must have none.
        n_known = count_members(events, nodes_of(self.past))
        later = (np.arange(len(events)) >= start) & (np.arange(len(events)) < end)
        wanted = n_known >= size if size else (n_known == events.sizes) & (n_known >= 2)
        self._future = select_events(events, later & wanted, nodes_of(self.past))
        self.n_closures, self.n_candidates = self._count_groups() if size is None else self._count_sets(size)
        self.n_new = self.n_closures
        self._depth = max(k, min(max(2 * self.n_closures, MIN_LISTED), MAX_LISTED))

    def _count_sets(self, size: int) -> tuple[int, int]:
        def count(events: Events) -> int:
            projection = project(events, self.n_jobs)
            return (
                projection.n_edges
                if size == 2
                else projection.count_sets(Query(size, "closed"), 2**62, self.n_jobs)
            )

        n_sets = math.comb(len(self.past.nodes), size)
        if self.repeats:
            return count(self._future), n_sets
        before = count(self.past)
        return count(self.past + self._future) - before, n_sets - before

    def _count_groups(self) -> tuple[int, int]:
        """Of all groups there are too many to matter, so chance picks the size that is easiest to guess."""
        groups = SetList.of_sizes(self._future.sizes, members_of(self._future))
        counted = self._meetings(self._future, groups)[:, 1] == np.arange(len(groups))
        if not self.repeats:
            counted &= self._meetings(self.past, groups)[:, 0] == 0
        sizes, counts = np.unique(groups.sizes[counted], return_counts=True)
        n, total = len(self.past.nodes), int(counted.sum())
        guesses = (
            total * math.comb(n, size) // count
            for size, count in zip(sizes.tolist(), counts.tolist(), strict=True)
        )
        return total, min(min(guesses, default=math.comb(n, 2)), 10**100)

    def _meetings(self, events: Events, sets: SetList) -> Any:
        return find_meetings(events, sets.arrays, 0, len(events), self.size is None, self.n_jobs)

    def rank(self, predictor: Any) -> Ranking:
        """Return where a fitted predictor's list puts the sets that met."""
        top = predictor.top(self._depth)
        scores = np.asarray(top["score"], np.float64)
        sets = to_sets(top.drop(columns="score"), nodes_of(self.past))
        if not np.isfinite(scores).all() or (self.size is not None and (sets.sizes != self.size).any()):
            raise ValueError(
                f"{type(predictor).__name__}.top must give sets of the back-test's size, with finite scores"
            )
        if len(set(map(frozenset, sets.to_tuples(nodes_of(self.past))))) < len(sets):
            raise ValueError(f"{type(predictor).__name__}.top lists a set twice")
        events = self._meetings(self._future, sets)[:, 1]
        met = (events != NEVER) & (self.repeats | (self._meetings(self.past, sets)[:, 0] == 0))

        # All sets that are not listed tie at the bottom, in events of the usual size.
        n_met, n_events = int(met.sum()), len(np.unique(events[met]))
        n_missed, event_size = self.n_closures - n_met, max(n_met, 1) / max(n_events, 1)
        missed = np.arange(min(math.ceil(n_missed / event_size), MAX_MISSED_EVENTS))
        levels, places = np.unique(np.append(scores[met], np.full(len(missed), -np.inf)), return_inverse=True)
        counts = _core.tally(scores, levels).astype(np.float64)
        counts[int(n_missed > 0)] += max(self.n_candidates - len(sets), n_missed)
        stand_for = np.append(np.ones(n_met), np.full(len(missed), n_missed / max(len(missed), 1)))
        events = np.append(events[met].astype(np.int64), -1 - missed)
        ranking = Ranking.from_tally(places, counts, events, stand_for)
        return replace(ranking, n_missed=n_missed, event_size=event_size)
