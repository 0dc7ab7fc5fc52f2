"""Groups of nodes in time."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._advice import Omission
from .._checks import number, plural, whole_number
from .._notebook import as_html
from .arrays import as_array
from .graph import Graph
from .labels import Codes, Labels, Nodes, as_labels, encode, flatten, join_nodes
from .times import (
    Times,
    as_last_moment,
    as_moment,
    as_times,
    join_times,
    least_gap,
    seconds_since,
    sort_keys,
    window_starts,
)


class Events:
    """Immutable groups of nodes, in time order.

    A repeated group counts each time; a node repeated within a group counts once.

    Parameters
    ----------
    groups
        Each event's nodes, under any hashable labels.
    times
        Numbers or date-times, one for each event. Without them, order is time.
    nodes
        All labels, in the order to keep. By default, the sorted labels of the groups.

    Examples
    --------
    >>> events = Events([["bo", "cy"], ["ann", "bo"]], times=[2021, 2020])
    >>> list(events)
    [('ann', 'bo'), ('bo', 'cy')]
    """

    def __init__(
        self,
        groups: Iterable[Iterable[Hashable]],
        times: Iterable[Any] | None = None,
        nodes: Iterable[Hashable] | None = None,
    ) -> None:
        members, sizes = flatten(groups, "groups")
        self._build(*encode(members, nodes), sizes, times)

    @classmethod
    def from_arrays(
        cls,
        members: Iterable[Hashable],
        sizes: ArrayLike,
        times: Iterable[Any] | None = None,
        nodes: Iterable[Hashable] | None = None,
    ) -> Self:
        """Build events in bulk: the first `sizes[0]` members are the first event, and so on.

        >>> list(Events.from_arrays([1, 2, 2, 3, 4], sizes=[2, 3]))
        [(1, 2), (2, 3, 4)]
        """
        return cls._from_codes(*encode(as_labels(members, "members"), nodes), sizes, times)

    @classmethod
    def _from_codes(
        cls,
        codes: Codes,
        nodes: Nodes,
        sizes: ArrayLike,
        times: Iterable[Any] | None,
        notes: tuple[str, ...] = (),
    ) -> Self:
        events = cls.__new__(cls)
        events._build(codes, nodes, sizes, times)
        events._notes = notes
        return events

    def _build(self, codes: Codes, nodes: Nodes, sizes: ArrayLike, times: Iterable[Any] | None) -> None:
        sizes = as_array("sizes", sizes)
        if sizes.ndim != 1 or (sizes.size and (sizes.dtype.kind not in "iu" or sizes.min() < 0)):
            raise ValueError("sizes must be a flat array of whole numbers, none negative")
        if sizes.sum(dtype=float) != len(codes):
            raise ValueError(
                f"the sizes add up to {sizes.sum(dtype=float):,.0f}, but there are {len(codes):,} members"
            )
        offsets = np.zeros(len(sizes) + 1, np.intp)
        np.cumsum(sizes.astype(np.intp, copy=False), out=offsets[1:])
        self._has_times = times is not None
        index = pd.RangeIndex(len(sizes)) if times is None else as_times(times)
        self._core, order = _core.Events.sort(
            len(nodes), offsets.view(np.uintp), codes, sort_keys(index), None
        )
        self._times: Times = index if times is None else index[order].rename(None)
        self._nodes = nodes
        self._notes: tuple[str, ...] = ()
        self._projection: _core.Projection | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_codes, (self._core.members(), self._nodes, self.sizes, self.times, self._notes)

    def __len__(self) -> int:
        return len(self._times)

    def __iter__(self) -> Iterator[tuple[Hashable, ...]]:
        members = self.nodes[self._core.members()].tolist()
        return (tuple(members[start:end]) for start, end in pairwise(self._core.offsets().tolist()))

    def __add__(self, other: "Events") -> Self:
        """Return the events of both, in time order; without times, the other's come after these.

        >>> list(Events([["ann", "bo"]], times=[2]) + Events([["bo", "cy"]], times=[1]))
        [('bo', 'cy'), ('ann', 'bo')]
        """
        if not isinstance(other, Events):
            return NotImplemented
        nodes, own, others = join_nodes(self._nodes, other._nodes)
        members = np.concatenate([own[self._core.members()], others[other._core.members()]])
        times = (
            join_times(self.times, other.times)
            if len(self) and len(other)
            else (other if len(other) else self).times
        )
        notes = tuple(dict.fromkeys([*self.notes, *other.notes]))
        return self._from_codes(members, nodes, np.concatenate([self.sizes, other.sizes]), times, notes)

    def __radd__(self, start: int) -> Self:
        """Lets `sum` add up several."""
        return self if isinstance(start, int) and start == 0 else NotImplemented

    def __repr__(self) -> str:
        span = f", {self._times[0]} to {self._times[-1]}" if self._has_times and len(self) else ""
        return f"<Events: {plural(len(self), 'event')} of {plural(len(self._nodes), 'node')}{span}>"

    def _repr_html_(self) -> str:
        return as_html([], self.summary().to_frame("Events").T, items=self.notes)

    @property
    def nodes(self) -> Labels:
        """The nodes' labels, as a read-only array."""
        return self._nodes.labels

    @property
    def times(self) -> Times | None:
        """The events' times, ascending; None if they have only an order."""
        return self._times if self._has_times else None

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The number of nodes in each event."""
        return np.diff(self._core.offsets().view(np.intp)).astype(np.int64, copy=False)

    @property
    def notes(self) -> tuple[str, ...]:
        """How the source was understood, and what was left out of it."""
        return self._notes

    def split(self, fraction: float | None = None, *, at: Any = None) -> tuple[Self, Self]:
        """Return `(past, future)`, cut at a quantile of the times (0.8 by default) or at a time.

        Events at the cut go to the past. Each part knows only the nodes of its own events.

        >>> past, future = Events([[1, 2], [2, 3], [3, 4]]).split(0.5)
        >>> len(past), past.nodes.tolist()
        (2, [1, 2, 3])
        """
        past = np.arange(len(self)) < self._count_past(fraction, at)
        return self._select(past), self._select(~past)

    def _count_past(self, fraction: float | None, at: Any = None) -> int:
        if at is not None:
            if fraction is not None:
                raise ValueError("cut at a fraction or at a time, not both")
            return int((self._times <= as_moment(at, self._times)).sum())
        fraction = 0.8 if fraction is None else number("fraction", fraction, high=1)
        # An interpolated quantile lies below the next larger time, so the lower one cuts alike.
        last = int(round(fraction * (len(self) - 1), 6))
        return int(self._times.searchsorted(self._times[last], side="right")) if len(self) else 0

    def filter(
        self,
        *,
        max_size: int | None = None,
        since: Any = None,
        until: Any = None,
        nodes: Iterable[Hashable] | None = None,
    ) -> Self:
        """Return some of the events; `notes` says how many were left out.

        Parameters
        ----------
        max_size
            Leaves out events that have more members. All nodes are kept.
        since, until
            The first and the last time to keep; a date alone means all of that day. The result knows
            only the nodes of its own events.
        nodes
            Keeps only these nodes in each event, and leaves out the events that have none of them.

        Examples
        --------
        >>> events = Events([[1, 2], [2, 3, 4], [4, 5]], times=[2019, 2020, 2021])
        >>> list(events.filter(since=2020, nodes=[2, 3]))
        [(2, 3)]
        """
        keep, notes, known = np.ones(len(self), bool), list(self._notes), self._nodes

        def restrict(passes: NDArray[np.bool_], others: str) -> None:
            notes.append(Omission(f"left out {plural(int((keep & ~passes).sum()), 'event')} {others}"))
            keep[~passes] = False

        if (since is not None or until is not None) and not self._has_times:
            raise ValueError("since and until need times, but these events have only an order")
        if max_size is not None:
            restrict(
                self.sizes <= whole_number("max_size", max_size, 1), f"of more than {max_size:,} members"
            )
        if since is not None:
            restrict(self._times >= as_moment(since, self._times), f"before {since}")
        if until is not None:
            restrict(self._times <= as_last_moment(until, self._times), f"after {until}")
        if nodes is not None:
            known = Nodes(self.nodes[np.unique(self._nodes.find(as_labels(nodes)))])
            restrict(self._count_members(known) > 0, "with none of the given nodes")
        return self._select(
            keep, tuple(notes), known if (since is None and until is None) or nodes is not None else None
        )

    def merge(self, window: Any) -> Self:
        """Return one event for each window of time, holding all nodes that were active in it.

        `window` is a number, or for dates a duration such as "1h". Windows start at its multiples.

        >>> list(Events([[1, 2], [2, 3], [4, 5]], times=[0, 9, 10]).merge(10))
        [(1, 2, 3), (4, 5)]
        """
        codes, starts = window_starts(self._times, window).factorize()
        sizes = np.bincount(codes, self.sizes, len(starts)).astype(np.int64)
        notes = (*self._notes, f"merged {plural(len(self), 'event')} into windows of {window}")
        return self._from_codes(self._core.members(), self._nodes, sizes, starts, notes)

    def _codes_among(self, nodes: Nodes) -> NDArray[np.intp]:
        """Return every member's code among other nodes, or -1."""
        codes = np.arange(len(nodes)) if nodes is self._nodes else nodes.index.get_indexer(self._nodes.index)
        return codes[self._core.members()]

    def _count_members(self, nodes: Nodes) -> NDArray[np.intp]:
        """Return how many of these nodes each event holds."""
        so_far = np.concatenate([[0], np.cumsum(self._codes_among(nodes) >= 0)])
        return np.diff(so_far[self._core.offsets()])

    def _select(
        self, keep: NDArray[np.bool_], notes: tuple[str, ...] = (), nodes: Nodes | None = None
    ) -> Self:
        """Keep some events, and of their members only `nodes`; by default, those that are left."""
        sizes, kept = self.sizes, np.repeat(keep, self.sizes)
        if nodes is None:
            codes, nodes = self._nodes.reduced_to(self._core.members()[kept])
        else:
            among = self._codes_among(nodes)
            codes, sizes = among[kept & (among >= 0)].astype(np.uint32), self._count_members(nodes)
        return self._from_codes(
            codes, nodes, sizes[keep], self._times[keep] if self._has_times else None, notes
        )

    def _project(self, n_jobs: int | None) -> _core.Projection:
        if self._projection is None:
            self._projection = self._core.project(len(self), n_jobs)
        return self._projection

    # What training asks of events. Sharded ones answer it on their cluster.

    def _project_first(self, count: int, n_jobs: int | None) -> _core.Projection:
        return self._project(n_jobs) if count == len(self) else self._core.project(count, n_jobs)

    def _meetings(self, sets: Any, start: int, end: int, alone: bool, n_jobs: int | None) -> Codes:
        return self._core.meetings(sets, (start, end), alone, n_jobs)

    def _has_ties_by_name(self) -> bool:
        return bool((self._times[1:] == self._times[:-1]).any())

    def _clock(self) -> NDArray[np.float64]:
        return seconds_since(self._times[0], self._times).to_numpy()

    def _least_gap(self) -> Any:
        return least_gap(self._times)

    def _size_counts(self) -> NDArray[np.int64]:
        return np.bincount(self.sizes)

    def to_graph(self, n_jobs: int | None = None) -> Graph:
        """Return the graph of the pairs that met, weighted by their number of events."""
        projection = self._project(n_jobs)
        graph = Graph._from_codes(projection.ends(), self._nodes, projection.edge_counts(n_jobs))
        graph._events = self
        return graph

    def to_frame(self) -> pd.DataFrame:
        """Return a long table: one row for each member, with `event`, `node` and any `time`."""
        event = np.repeat(np.arange(len(self)), self.sizes)
        frame = pd.DataFrame({"event": event, "node": self.nodes[self._core.members()]})
        return frame.assign(time=self._times[event]) if self._has_times else frame

    def summary(self) -> "pd.Series[Any]":
        """Return the numbers of events and nodes, the span of time and the sizes of the groups."""
        facts: dict[str, Any] = {"events": len(self), "nodes": len(self._nodes)}
        if len(self):
            counts = self._size_counts()
            sizes = np.flatnonzero(counts)
            if self._has_times:
                facts |= {"first time": self._times[0], "last time": self._times[-1]}
            facts |= {
                "smallest group": int(sizes.min()),
                "mean group size": round(float(sizes @ counts[sizes] / len(self)), 2),
                "largest group": int(sizes.max()),
            }
        return pd.Series(facts, dtype=object)
