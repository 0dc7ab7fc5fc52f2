"""The events themselves, and what they refuse to do."""

from functools import partial
from typing import Any, NoReturn

from .._checks import plural, whole_number
from ..data import Events
from ..data.internal import Sets, events_from_codes
from ..data.labels import Nodes
from ..data.sets import SetList
from ..data.times import seconds_since
from .colours import Colouring
from .history import ShardedHistory
from .projection import ShardedProjection
from .shards import Shards
from .times import Positions


def refuse(*_: Any, **__: Any) -> NoReturn:
    raise ValueError(
        "events on a Dask cluster can only be counted, and forecast or ranked by "
        "Forecaster and ClosureRanker; for anything else, read them without it, or call compute()"
    )


class ShardedEvents(Events):
    """Events that stay on the workers of a Dask cluster, as `read_events(folder, client=client)` gives.

    They serve `count_triangles`, `summary`, and `fit`, `top` and `decision_function` of `Forecaster`
    and `ClosureRanker`, with the results that one process would give. All else is refused; `compute`
    brings them into this process. They last as long as their client.
    """

    def __init__(
        self, shards: Shards, nodes: Nodes, sizes: Positions, has_times: bool, notes: tuple[str, ...]
    ) -> None:
        self.shards, self._nodes, self._n_of_size, self._notes = shards, nodes, sizes, notes
        self._times, self._has_times = shards.times, has_times
        self._colouring: Colouring | None = None

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, in {plural(len(self.shards.held), 'shard')} on a Dask cluster>"

    def head(self, count: int = 5) -> Events:
        """Return the first events, in this process."""
        parts = self.shards.first_events(min(whole_number("count", count, high=2**62), len(self)))
        groups = SetList.concat([SetList(part.offsets, part.members) for part in parts])
        times = parts[0].times.append([part.times for part in parts[1:]])
        if not self._has_times:
            groups, times = groups.take(times.argsort()), None
        return events_from_codes(groups.members, self._nodes, groups.sizes, times, self._notes)

    def compute(self) -> Events:
        """Return all the events in this process, which must have the memory for them."""
        return self.head(len(self))

    def colouring(self) -> Colouring:
        """Return the pieces, which are cut when they are first needed."""
        if self._colouring is None:
            n_pairs = ShardedHistory(self.shards, self.shards.cut(len(self))).n_pairs
            self._colouring = Colouring(self.shards, n_pairs)
        return self._colouring

    def projection(self, count: int) -> ShardedProjection:
        return ShardedProjection(self.colouring, count)

    def _size_counts(self) -> Positions:
        return self._n_of_size

    def _clock(self) -> Any:
        return self.shards.times.seen_through(partial(seconds_since, self._times[0]))

    def _least_gap(self) -> Any:
        return self.shards.times.least_gap()

    def _project_first(self, count: int, n_jobs: int | None) -> Any:
        return self.projection(count)

    def _meetings(self, sets: Sets, start: int, end: int, alone: bool, n_jobs: int | None) -> Any:
        return self.shards.meetings(SetList(*sets), start, end, alone)

    def _has_ties_by_name(self) -> bool:
        return False

    _core = property(refuse)
    split = filter = merge = _count_past = _project = _select = refuse


def client_for(events: Events, client: Any) -> Any:
    """Return the client to send whole events to. Sharded ones are on their own cluster already."""
    return None if isinstance(events, ShardedEvents) else client
