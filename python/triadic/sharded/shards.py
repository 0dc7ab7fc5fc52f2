"""Each shard owns every n-th node, and holds all events of those nodes, in the order of all events.

An event's *stamp* gives that order. Its high bits count the events that are no later, and its low
bits place it among those of its time, as `with_ties_shuffled` does.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._parallel import Shard
from ..data.internal import NEVER
from ..data.labels import Codes
from ..data.sets import SetList
from ..data.times import Times, seconds_since
from .tasks import Cluster, Task, task
from .times import Positions, SortedTimes

#: Half-lives, and the floor of each.
Decay = tuple[list[float], list[float]]
NO_DECAY: Decay = ([math.inf] * 4, [1.0] * 4)
Keys = NDArray[np.uint64]


class Part(NamedTuple):
    """Some events, in the order of time. Dask knows the size of a tuple of arrays, and so can spill it."""

    offsets: NDArray[np.uintp]
    members: Codes
    times: Times


class Held(NamedTuple):
    """What one shard holds."""

    place: Shard
    #: The distinct groups, in the order in which they first met, and the first event of each.
    offsets: NDArray[np.uintp]
    members: Codes
    firsts: Codes
    #: For each event.
    of_event: Codes
    stamps: Positions
    times: Times

    def is_home(self, groups: Any) -> NDArray[np.bool_]:
        """Of the shards that hold a group, its home is the one that owns its first member."""
        starts, ends = self.offsets[:-1][groups], self.offsets[1:][groups]
        home = np.ones(len(starts), bool)
        home[ends > starts] = self.members[starts[ends > starts]] % self.place[1] == self.place[0]
        return home


class Cut(NamedTuple):
    """The first events, which are those below a stamp, and how they are weighed."""

    n_nodes: int
    n_events: int
    stamp: int
    low_bits: int
    decay: Decay
    #: The times of the first and the last of them, if they also age by the clock.
    span: Times | None

    def open(self, held: Held) -> _core.Shard:
        end = held.stamps.searchsorted(self.stamp)
        offsets = held.offsets[: held.firsts.searchsorted(end) + 1]
        ages, clock = ages_of(held.stamps[:end] >> self.low_bits, self.n_events), None
        if self.span is not None:
            times, now = (
                seconds_since(self.span[0], own).to_numpy() for own in (held.times[:end], self.span)
            )
            clock = times, now[1]
        groups = offsets, held.members[: offsets[-1]]
        return _core.Shard(self.n_nodes, held.place, groups, held.of_event[:end], ages, self.decay, clock)


@dataclass(frozen=True)
class Shards:
    cluster: Cluster
    n_nodes: int
    times: SortedTimes
    held: list[Task]
    #: What is known of the cuts so far, by their numbers of events.
    _stamps: dict[int, int] = field(default_factory=dict)
    _keys: dict[int, Task] = field(default_factory=dict)

    def cut(self, count: int, decay: Decay = NO_DECAY, by_clock: bool = False) -> Cut:
        if count not in self._stamps:
            self._stamps[count] = self._stamp_of(count)
        span = self.times[[0, count - 1]] if by_clock else None
        return Cut(self.n_nodes, count, self._stamps[count], n_low_bits(len(self.times)), decay, span)

    def _stamp_of(self, position: int) -> int:
        bits = n_low_bits(len(self.times))
        if position == len(self.times):
            return (position + 1) << bits
        time = self.times[position]
        start, end = self.times.searchsorted(time), self.times.searchsorted(time, "right")
        if start == position:
            return end << bits
        # Within a time the low bits are uniform, so the event lies within twenty deviations of its share.
        share, margin = (position - start) / (end - start), 10 / math.sqrt(end - start)
        shares = 0, max(share - margin, 0), min(share + margin, 1)
        bounds = [(end << bits) + int(own * 2**bits) for own in shares]
        below, near = zip(
            *self.cluster.get(task(_near, held, bounds=bounds) for held in self.held), strict=True
        )
        return int(np.sort(np.concatenate(near))[position - start - sum(below)])

    def ask(self, cut: Cut, method: str, *inputs: Task, **values: Any) -> list[Task]:
        """Plan a call of one method of `_core.Shard` on each shard."""
        return [task(_call, held, *inputs, cut=cut, method=method, **values) for held in self.held]

    def sampling_keys(self, count: int) -> Task:
        """Return the keys by which a projection of the first events would sample its sets."""
        if count not in self._keys:
            self._keys[count] = node_keys(self.cluster, partial(self.ask, self.cut(count), "refine_keys"))
        return self._keys[count]

    def meetings(self, sets: SetList, start: int, end: int, alone: bool) -> Positions:
        """As `find_meetings`, but the first event is named by its stamp, and the last only by its time."""
        cuts, shared = (self.cut(start), self.cut(end)), self.cluster.share(sets)
        found: Positions = self.cluster.fold(
            [task(_meetings, held, shared, cuts=cuts, alone=alone) for held in self.held], sum
        )
        found[found[:, 0] == 0, 1:] = NEVER
        return found

    def first_events(self, count: int) -> list[Part]:
        return self.cluster.get(task(_at_home, held, stamp=self.cut(count).stamp) for held in self.held)


def n_low_bits(n_events: int) -> int:
    return 62 - n_events.bit_length()


def ages_of(ends: Positions, count: int) -> NDArray[np.float64]:
    """Return the share of the first `count` events that came later, from how many of all are no later."""
    return np.maximum(count - ends, 0) / count


def _call(held: Held, *inputs: Any, cut: Cut, method: str, **values: Any) -> Any:
    return getattr(cut.open(held), method)(*inputs, **values)


def _near(held: Held, bounds: list[int]) -> tuple[int, Positions]:
    """Count the events at home here between the first two bounds, and list those between the last two."""
    start, low, high = held.stamps.searchsorted(bounds)
    home = held.is_home(held.of_event[start:high])
    return int(home[: low - start].sum()), held.stamps[low:high][home[low - start :]]


def _meetings(held: Held, sets: SetList, cuts: tuple[Cut, Cut], alone: bool) -> Positions:
    start, (index, n_shards) = int(held.stamps.searchsorted(cuts[0].stamp)), held.place
    own = np.flatnonzero(sets.members[sets.offsets[:-1]] % n_shards == index)
    rows = cuts[1].open(held).meetings(sets.take(own).arrays, start, alone)
    met, found = rows[rows[:, 0] > 0], np.zeros((len(sets), 3), np.int64)
    first, last = held.stamps[start:][met[:, 1:].T]
    found[own[rows[:, 0] > 0]] = np.column_stack([met[:, 0], first, (last >> cuts[1].low_bits) - 1])
    return found


def _at_home(held: Held, stamp: int) -> Part:
    events = np.flatnonzero(held.is_home(held.of_event[: held.stamps.searchsorted(stamp)]))
    return Part(*SetList(held.offsets, held.members).take(held.of_event[events]).arrays, held.times[events])


def node_keys(cluster: Cluster, refine: Callable[[Task], list[Task]]) -> Task:
    """Run the two rounds of `fingerprint::of_nodes`, each as a sum."""
    first = cluster.share(cluster.fold(refine(None), sum))
    return cluster.share(_core.finish_keys(cluster.fold(refine(first), sum)))
