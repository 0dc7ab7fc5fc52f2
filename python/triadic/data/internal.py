"""How the rest of the package reaches inside `Events` and `Graph`. Not for users.

Users see labels, and the core sees codes: indices into the nodes. These functions are the only
door between the two. None of them changes its argument.
"""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .. import _core
from .events import Events
from .graph import Graph
from .labels import Codes, Nodes
from .times import Times

Data = TypeVar("Data", bound=Events | Graph)
#: Sets of any sizes: where each starts, and the codes of all members.
Sets = tuple[NDArray[np.uintp], Codes]
#: The core's mark for no event, node or label.
NEVER = 2**32 - 1

events_from_codes = Events._from_codes
graph_from_codes = Graph._from_codes
graph_from_matrix = Graph._from_matrix


def project(data: Events | Graph, n_jobs: int | None = None) -> _core.Projection:
    """Return the graph of the pairs that met. It is built once, and kept with the data."""
    return data._project(n_jobs)


def project_first(events: Events, count: int, n_jobs: int | None = None) -> _core.Projection:
    """Return the projection of the first `count` events, on all the nodes."""
    return events._project_first(count, n_jobs)


def nodes_of(data: Events | Graph) -> Nodes:
    return data._nodes


def adjacency_of(graph: Graph) -> sparse.csr_array:
    """Return the graph's own matrix, which must not be written to."""
    return graph._adjacency


def events_of(graph: Graph) -> Events | None:
    """Return the events whose pairs the graph holds, if it was made from events."""
    return graph._events


def members_of(events: Events) -> Codes:
    """Return the members of all events, one event after the other."""
    return events._core.members()


def times_of(events: Events) -> Times:
    """Return the events' times, or their positions if they have only an order."""
    return events._times


def clock_of(events: Events) -> NDArray[np.float64]:
    """Return the time since the first event: in seconds, or in the units of numeric times."""
    return events._clock()


def least_gap_of(events: Events) -> Any:
    """Return the least difference between two of the events' times."""
    return events._least_gap()


def count_past(events: Events, fraction: Any, at: Any = None) -> int:
    """Return the number of events up to a quantile of the times, or up to a time."""
    return events._count_past(fraction, at)


def count_past_with_future(events: Events, fraction: Any) -> int:
    """As `count_past`, but a quantile below 1 that falls on the last time cuts just before that time."""
    count, times = events._count_past(fraction), events._times
    if count and count == len(times) and fraction != 1:
        return int(times.searchsorted(times[-1])) or count
    return count


def first_events(events: Events, count: int) -> Events:
    """Return the first `count` events, which know only their own nodes."""
    keep: NDArray[np.bool_] = np.arange(len(events)) < count
    return events._select(keep)


def count_members(events: Events, nodes: Nodes) -> NDArray[np.intp]:
    """Return how many of these nodes each event holds."""
    return events._count_members(nodes)


def select_events(events: Events, keep: NDArray[np.bool_], nodes: Nodes) -> Events:
    """Return some events, cut down to these nodes and coded by them."""
    return events._select(keep, nodes=nodes)


def with_ties_shuffled(events: Events, n_jobs: int | None = None) -> Events:
    """Return the events in an order in which any first part is a fair past.

    Events of one time are stored by their members, so a cut among them would split them by name.
    """
    if not events._has_ties_by_name():
        return events
    return _replaced(events, _core=events._core.shuffled(n_jobs), _projection=None)


def find_meetings(
    events: Events, sets: Sets, start: int, end: int, alone: bool = False, n_jobs: int | None = None
) -> Codes:
    """For each set: how many events from `start` to `end` hold it, and the first and last, or NEVER.

    If a set must meet `alone`, only events with no other member count.
    """
    return events._meetings(sets, start, end, alone, n_jobs)


def index_first(
    events: Events, count: int, decay: tuple[list[float], list[float]], n_jobs: int | None = None
) -> _core.Completion:
    """Return the history of the first `count` events, in the form that completes groups."""
    return _core.Completion(events._core, count, decay, n_jobs)


def hide_members(
    events: Events, start: int, end: int, limit: int, repeat: bool = False, seed: int = 0
) -> tuple[Sets, Codes, int]:
    """Draw events from `start` to `end`, and hide a member of each; only nodes of earlier events count.

    Returns the other members, the hidden ones and the number of events. With `repeat`, a few more
    members of each are hidden in turn, if there are fewer events than `limit`.
    """
    return _core.Completion.questions(events._core, (start, end), limit, repeat, seed)


def with_notes(data: Data, *notes: str, first: bool = False) -> Data:
    """Return the same data with further notes, after its own unless they come `first`."""
    return _replaced(data, _notes=(*notes, *data.notes) if first else (*data.notes, *notes))


def with_nodes(data: Data, nodes: Nodes) -> Data:
    """Return the same data under other labels."""
    return _replaced(data, _nodes=nodes)


def _replaced(data: Data, **fields: Any) -> Data:
    twin = object.__new__(type(data))
    vars(twin).update(vars(data), **fields)
    return twin
