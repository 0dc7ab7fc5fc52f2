"""Groups of nodes in time."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._checks import number, plural, whole_number
from .graph import Graph
from .labels import Codes, Labels, Nodes, as_labels, encode, flatten
from .times import Times, as_moment, as_times, sort_keys, window_starts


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
        sizes = np.asarray(sizes)
        if sizes.ndim != 1 or (sizes.size and (sizes.dtype.kind not in "iu" or sizes.min() < 0)):
            raise ValueError("sizes must be a flat array of whole numbers, none negative")
        if sizes.sum(dtype=float) != len(codes):
            raise ValueError(
                f"the sizes add up to {sizes.sum(dtype=float):,.0f}, but there are {len(codes):,} members"
            )
        offsets = np.zeros(len(sizes) + 1, np.uintp)
        np.cumsum(sizes, dtype=np.uintp, out=offsets[1:])
        self._has_times = times is not None
        index = pd.RangeIndex(len(sizes)) if times is None else as_times(times)
        self._core, order = _core.Events.sort(len(nodes), offsets, codes, sort_keys(index))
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

    def __repr__(self) -> str:
        span = f", {self._times[0]} to {self._times[-1]}" if self._has_times and len(self) else ""
        return f"<Events: {plural(len(self), 'event')} of {plural(len(self._nodes), 'node')}{span}>"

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
        return np.diff(self._core.offsets()).astype(np.int64)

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

    def filter(self, *, max_size: int) -> Self:
        """Return the events of at most `max_size` members; `notes` says how many were left out."""
        keep = self.sizes <= whole_number("max_size", max_size, 1)
        note = f"left out {plural(int((~keep).sum()), 'event')} of more than {max_size:,} members"
        return self._select(keep, (*self._notes, note), all_nodes=True)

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

    def _select(self, keep: NDArray[np.bool_], notes: tuple[str, ...] = (), all_nodes: bool = False) -> Self:
        sizes, nodes = self.sizes, self._nodes
        codes = self._core.members()[np.repeat(keep, sizes)]
        if not all_nodes:
            seen = np.zeros(len(nodes), bool)
            seen[codes] = True
            codes = (np.cumsum(seen) - 1).astype(np.uint32)[codes]
            nodes = Nodes(nodes.labels[seen])
        return self._from_codes(
            codes, nodes, sizes[keep], self._times[keep] if self._has_times else None, notes
        )

    def _project(self, n_jobs: int | None) -> _core.Projection:
        if self._projection is None:
            self._projection = self._core.project(len(self), n_jobs)
        return self._projection

    def to_graph(self, n_jobs: int | None = None) -> Graph:
        """Return the graph of the pairs that met, weighted by their number of events."""
        projection = self._project(n_jobs)
        return Graph._from_codes(projection.ends(), self._nodes, projection.edge_counts(n_jobs))

    def to_frame(self) -> pd.DataFrame:
        """Return a long table: one row for each member, with `event`, `node` and any `time`."""
        event = np.repeat(np.arange(len(self)), self.sizes)
        frame = pd.DataFrame({"event": event, "node": self.nodes[self._core.members()]})
        return frame.assign(time=self._times[event]) if self._has_times else frame

    def summary(self) -> "pd.Series[Any]":
        """Return the numbers of events and nodes, the span of time and the sizes of the groups."""
        facts: dict[str, Any] = {"events": len(self), "nodes": len(self._nodes)}
        if len(self):
            sizes = self.sizes
            if self._has_times:
                facts |= {"first time": self._times[0], "last time": self._times[-1]}
            facts |= {
                "smallest group": int(sizes.min()),
                "mean group size": round(float(sizes.mean()), 2),
                "largest group": int(sizes.max()),
            }
        return pd.Series(facts, dtype=object)
