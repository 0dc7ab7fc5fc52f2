"""Counts and lists triangles and 4-cliques, open or closed."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._checks import one_of, plural, whole_number
from ._notebook import as_html
from ._parallel import Shard, check_jobs, map_shards
from .data import Events, Graph
from .data.internal import nodes_of, project
from .data.labels import Codes, Labels, Nodes
from .data.query import Query
from .io import as_data, as_events
from .io.sharded import is_dask_frame
from .sharded import ShardedEvents

#: The largest sets that can be enumerated, or scored as such.
MAX_SIZE = 6


class TriangleCounts(NamedTuple):
    """A triangle is closed if one event holds all three nodes, and otherwise open."""

    total: int
    open: int
    closed: int


class Cliques:
    """Sets of nodes of one size, as returned by `triangles` and `cliques`."""

    def __init__(self, rows: Codes, nodes: Nodes) -> None:
        self._rows, self._nodes = rows, nodes
        rows.flags.writeable = False

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[tuple[Hashable, ...]]:
        return map(tuple, self.nodes[self._rows].tolist())

    def __repr__(self) -> str:
        size = self._rows.shape[1]
        return f"<Cliques: {plural(len(self), 'triangle' if size == 3 else f'{size}-clique')}>"

    def _repr_html_(self) -> str:
        return as_html([repr(self)[1:-1]], self._nodes.frame(self._rows[:10]))

    @property
    def nodes(self) -> Labels:
        """The labels that `indices` refer to."""
        return self._nodes.labels

    @property
    def indices(self) -> NDArray[np.int32]:
        """One row for each set, ascending within the row."""
        return self._rows.view(np.int32)

    def to_frame(self) -> pd.DataFrame:
        """Return the sets by label, in the columns `a`, `b`, `c`, ..."""
        return self._nodes.frame(self._rows)


def _count(data: Events | Graph, shard: Shard, n_jobs: int | None) -> tuple[int, int]:
    return project(data, n_jobs).count(shard, n_jobs)


def count_triangles(data: Any, *, n_jobs: int | None = None, client: Any = None) -> TriangleCounts:
    """Count the triangles of events or of a graph, without holding them.

    In a plain graph every triangle is open, and an arc in either direction is an edge.

    >>> count_triangles([[1, 2, 3], [1, 4], [2, 4]])
    TriangleCounts(total=2, open=1, closed=1)
    """
    data = as_events(data) if is_dask_frame(data) else as_data(data)
    if isinstance(data, ShardedEvents):
        parts = [data.projection(len(data)).count()]
    else:
        parts = map_shards(_count, data, client=client, n_jobs=n_jobs)
    total, closed = map(sum, zip(*parts, strict=True))
    return TriangleCounts(total, total - closed, closed)


def cliques(data: Any, size: int = 4, kind: str = "all", *, n_jobs: int | None = None) -> Cliques:
    """List the sets of 3 to 6 nodes whose pairs have all met: "all", "open" or "closed" ones.

    >>> list(cliques([[1, 2, 3], [1, 2, 4], [3, 4]], kind="open"))
    [(1, 2, 3, 4)]
    """
    query = Query(whole_number("size", size, 3, MAX_SIZE), one_of("kind", kind, ("all", "open", "closed")))
    data, n_jobs = as_data(data), check_jobs(n_jobs)
    return Cliques(project(data, n_jobs).list(query, n_jobs), nodes_of(data))


def triangles(data: Any, kind: str = "all", *, n_jobs: int | None = None) -> Cliques:
    """List the triangles of events or of a graph: "all", "open" or "closed" ones.

    >>> list(triangles([[1, 2, 3], [1, 4], [2, 4]], kind="open"))
    [(1, 2, 4)]
    """
    return cliques(data, 3, kind, n_jobs=n_jobs)
